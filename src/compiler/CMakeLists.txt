find_library(NAM_SPIRV_TOOLS NAMES SPIRV-Tools REQUIRED)
find_path(NAM_SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)

find_package(ZLIB REQUIRED)

# What namcc needs for a command without nams. It has none of LLVM; see driver/main.c.
set(driver commands dependencies flags help includes installation link link_inputs macros object_files objects options
           response_files snapshot sources system pragmas/last_values pragmas/lines pragmas/reading pragmas/updates)
set(support diagnostic map pool records text)
list(TRANSFORM driver REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/driver/\\0.c)
list(TRANSFORM support REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/support/\\0.c)
add_library(nam_driver STATIC ${driver} ${support} ${NAM_FINGERPRINT_SOURCE})
target_compile_options(nam_driver PUBLIC ${NAM_WARNINGS})
target_compile_definitions(nam_driver PUBLIC _GNU_SOURCE NAM_CLANG="${NAM_CLANG}" NAM_TRIPLE="${NAM_TRIPLE}")
execute_process(COMMAND ${NAM_CLANG} -dM -E -x c /dev/null OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "define __(OPTIMIZE|NO_INLINE|EXCEPTIONS|SSP)[A-Z_]* [0-9]+" macros "${macros}")
list(JOIN macros , macros)
set_source_files_properties(driver/macros.c PROPERTIES COMPILE_DEFINITIONS "NAM_DEFAULT_MACROS=\"${macros}\"")
target_include_directories(nam_driver PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(nam_driver SYSTEM PUBLIC ${NAM_LLVM_INCLUDEDIR} ${NAM_SPIRV_HEADERS})
target_link_libraries(nam_driver PUBLIC ZLIB::ZLIB ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/src/spirv/*.c ${PROJECT_SOURCE_DIR}/src/cache/*.c)
list(FILTER sources EXCLUDE REGEX "/(device_)?main\\.c$")
list(REMOVE_ITEM sources ${driver} ${support})
add_library(nam_compiler OBJECT ${sources})
target_link_libraries(nam_compiler PUBLIC nam_driver ${NAM_LIBCLANG} ${NAM_LIBLLVM} ${NAM_SPIRV_TOOLS} ${CMAKE_DL_LIBS}
                                          stdc++ m)

add_executable(namcc driver/main.c)
target_compile_definitions(namcc PRIVATE NAM_LLVM_MAJOR=${NAM_LLVM_MAJOR})
add_executable(namcc-device driver/device_main.c)
add_executable(nam-opt opt/main.c) # for tests and contributors; it is not installed
target_compile_definitions(nam-opt PRIVATE NAM_DEVICE_LIBRARY="${NAM_LIB_DIR}/nam/device.bc"
                                           NAM_OPENMP_LIBRARY="${NAM_LIB_DIR}/nam/openmp.bc")
target_link_libraries(namcc PRIVATE nam_driver)
target_link_libraries(namcc-device PRIVATE nam_compiler)
target_link_libraries(nam-opt PRIVATE nam_compiler)
set_target_properties(namcc nam-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_BIN_DIR})
set_target_properties(namcc-device PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_LIB_DIR}/nam)

# Whatever depends on namcc's file, as a rule of make or as ccache does, must see that the other half has changed.
add_dependencies(namcc namcc-device)
set_property(TARGET namcc APPEND PROPERTY LINK_DEPENDS ${NAM_LIB_DIR}/nam/namcc-device)

# namcc finds the headers beside its own folder, in the build tree as in an installation.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()
