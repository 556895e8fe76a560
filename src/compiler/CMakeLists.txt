find_library(NAM_SPIRV_TOOLS NAMES SPIRV-Tools REQUIRED)
find_path(NAM_SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/src/spirv/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(nam_compiler OBJECT ${sources} ${NAM_FINGERPRINT_SOURCE})
target_compile_options(nam_compiler PUBLIC ${NAM_WARNINGS})
target_compile_definitions(nam_compiler PUBLIC _GNU_SOURCE NAM_CLANG="${NAM_CLANG}" NAM_TRIPLE="${NAM_TRIPLE}")
target_include_directories(nam_compiler PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(nam_compiler SYSTEM PUBLIC ${NAM_LLVM_INCLUDEDIR} ${NAM_SPIRV_HEADERS})
target_link_libraries(nam_compiler PUBLIC ${NAM_LIBCLANG} ${NAM_LIBLLVM} ${NAM_SPIRV_TOOLS} stdc++ m)

add_executable(namcc driver/main.c)
add_executable(nam-opt opt/main.c) # for tests and contributors; it is not installed
target_compile_definitions(nam-opt PRIVATE NAM_DEVICE_LIBRARY="${NAM_LIB_DIR}/nam/device.bc")
foreach(program namcc nam-opt)
  target_link_libraries(${program} PRIVATE nam_compiler)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_BIN_DIR})
endforeach()

# namcc finds the headers beside its own folder, in the build tree as in an installation.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()
