# Three versions of one library. They travel with the prebuilt programs, beside the libnam.so that they need.
set(folder ${NAM_TEST_BIN}/modules)
add_custom_command(OUTPUT ${folder}/libnam.stamp DEPENDS nam_shared
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:nam_shared>
                           ${folder}/$<TARGET_SONAME_FILE_NAME:nam_shared>
                   COMMAND ${CMAKE_COMMAND} -E touch ${folder}/libnam.stamp VERBATIM)
add_custom_target(modules_effects DEPENDS ${folder}/libnam.stamp)
foreach(version 1 2 3)
  set(library modules_effects_${version})
  add_library(${library} MODULE)
  set_target_properties(${library} PROPERTIES PREFIX "" OUTPUT_NAME effects_${version}
                                              LIBRARY_OUTPUT_DIRECTORY ${folder}
                                              BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  nam_add_sources(${library} effects.c OPTIONS -UNDEBUG -DVERSION=${version})
  add_dependencies(modules_effects ${library})
endforeach()

nam_device_test(modules_libraries SOURCES libraries.c OPTIONS -DBUILT_IN="${folder}" THREADED)
add_dependencies(modules_libraries modules_effects)

# This one runs namcc, and little of it depends on the device.
add_executable(modules_sources)
target_compile_options(modules_sources PRIVATE ${NAM_TEST_FLAGS})
target_link_libraries(modules_sources PRIVATE nam_test_runtime nam_test_harness)
nam_add_sources(modules_sources sources.c)
set(NAM_TEST_DEVICES cpu)
nam_test_on_devices(modules_sources modules_sources)
