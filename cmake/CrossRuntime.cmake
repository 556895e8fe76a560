# The runtime alone, for another machine: lib/libnam.a and lib/libnam.so. NAM_NAMCC compiles its nams.
file(REAL_PATH ${NAM_NAMCC} compiler)
cmake_path(GET compiler PARENT_PATH bin)
_nam_cross_flags(C flags)

# The rules that run namcc need no change, since this stands for it and names the target.
file(CONFIGURE OUTPUT ${NAM_BIN_DIR}/flags.txt CONTENT "@flags@" @ONLY)
set(wrapper ${NAM_BIN_DIR}/cross-namcc)
file(MAKE_DIRECTORY ${NAM_LIB_DIR})
file(CREATE_LINK ${compiler} ${NAM_BIN_DIR}/host-namcc SYMBOLIC)
file(CREATE_LINK ${bin}/../lib/nam ${NAM_LIB_DIR}/nam SYMBOLIC)
add_custom_command(OUTPUT ${wrapper} DEPENDS ${compiler} ${NAM_BIN_DIR}/flags.txt cmake/cross-namcc.sh
                   COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/cmake/cross-namcc.sh ${wrapper}
                   VERBATIM)
add_executable(namcc IMPORTED GLOBAL)
set_target_properties(namcc PROPERTIES IMPORTED_LOCATION ${wrapper} RUNTIME_OUTPUT_DIRECTORY ${NAM_BIN_DIR})
add_custom_target(nam_device_library DEPENDS ${wrapper})

add_subdirectory(src/runtime)
add_subdirectory(src/algorithms)
set_target_properties(nam_shared PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_custom_target(nam_product)
add_dependencies(nam_product nam nam_shared)

if(NAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
