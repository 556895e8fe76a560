find_library(NAM_SPIRV_TOOLS NAMES SPIRV-Tools REQUIRED)
find_path(NAM_SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(namcc ${sources})
set_target_properties(namcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_BIN_DIR})
target_compile_options(namcc PRIVATE ${NAM_WARNINGS})
target_compile_definitions(namcc PRIVATE _GNU_SOURCE NAM_CLANG="${NAM_CLANG}" NAM_TRIPLE="${NAM_TRIPLE}")
target_include_directories(namcc PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(namcc SYSTEM PRIVATE ${NAM_LLVM_INCLUDEDIR} ${NAM_SPIRV_HEADERS})
target_link_libraries(namcc PRIVATE ${NAM_LIBCLANG} ${NAM_LIBLLVM} ${NAM_SPIRV_TOOLS} stdc++ m)

# namcc finds the headers beside its own folder, in the build tree as in an installation.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()
