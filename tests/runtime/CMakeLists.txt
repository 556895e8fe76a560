# The runtime's layers, from the lowest up. docs/internals/runtime.md says what each is for.
add_test(NAME runtime_layers
         COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-layers.sh ${PROJECT_SOURCE_DIR}/src/runtime
                 support backend,reports cpu,vulkan adapter device memory kernel,window graph fusion flow,module api)
set_tests_properties(runtime_layers PROPERTIES LABELS host)

# Parts of the runtime that need no device.
foreach(part disk_cache float_modes grid handle heap memory_types print schedule trace)
  nam_host_test(runtime_${part} SOURCES unit/${part}.c LIBRARIES nam_test_objects)
endforeach()

foreach(part float_traps flows handles launches lesser processes vectors)
  nam_device_test(runtime_${part} SOURCES ${part}.c)
endforeach()
nam_device_test(runtime_threads SOURCES threads.c THREADED)
nam_device_test(runtime_wrapping SOURCES wrapping.c THREADED)
nam_device_test(runtime_wrapped_globals SOURCES wrapped_globals.c)
nam_device_test(runtime_checked_wrapped_globals SOURCES wrapped_globals.c OPTIONS --checked -g)
nam_device_test(runtime_stored_globals SOURCES stored_globals.c)
nam_device_test(runtime_checked_stored_globals SOURCES stored_globals.c OPTIONS --checked)
nam_device_test(runtime_faults SOURCES faults.c LIBRARIES nam_test_spy)
nam_slow_on_lavapipe(runtime_faults)

# These watch the calls of Vulkan, which the cpu device does not make.
function(add_vulkan_tests)
  list(REMOVE_ITEM NAM_TEST_DEVICES cpu)
  nam_device_test(runtime_queue SOURCES queue.c LIBRARIES nam_test_spy THREADED)
  nam_device_test(runtime_vendors SOURCES vendors.c LIBRARIES nam_test_spy)
endfunction()
add_vulkan_tests()
nam_device_test(runtime_pacing SOURCES pacing.c LIBRARIES nam_test_spy)

# Scripts, with the tools of the driver's tests.
foreach(script check_layers compilers releases)
  add_test(NAME runtime_${script}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:namcc> ${NAM_CLANG} ${CMAKE_COMMAND})
  set_tests_properties(runtime_${script} PROPERTIES LABELS host TIMEOUT 300 ENVIRONMENT NAM_DEVICE=cpu)
endforeach()

# This one needs its libraries where they were built, so it stays out of the folder of prebuilt programs.
add_executable(runtime_unloading unloading.c)
target_compile_options(runtime_unloading PRIVATE ${NAM_TEST_FLAGS})
target_link_libraries(runtime_unloading PRIVATE nam_test_harness nam_test_shared ${CMAKE_DL_LIBS})
foreach(amount 1 20)
  set(plugin runtime_plugin_${amount})
  add_library(${plugin} MODULE)
  nam_add_sources(${plugin} plugin.c OPTIONS -UNDEBUG -DAMOUNT=${amount})
  target_compile_definitions(runtime_unloading PRIVATE PLUGIN_${amount}="$<TARGET_FILE:${plugin}>")
  add_dependencies(runtime_unloading ${plugin})
endforeach()
nam_test_on_devices(runtime_unloading runtime_unloading)
