foreach(name bounds heap races random_races)
  nam_device_test(checked_${name} SOURCES ${name}.c OPTIONS --checked)
endforeach()

# No false alarms: the examples that need neither a window nor MPI, built again with the checks.
function(checked_example source)
  cmake_path(GET source STEM name)
  add_executable(checked_${name})
  nam_add_sources(checked_${name} ${PROJECT_SOURCE_DIR}/examples/${source} OPTIONS --checked)
  nam_test_on_devices(checked_${name} sh -c "\"$0\" \"$@\" <\"$0\"" $<TARGET_FILE:checked_${name}> ${ARGN})
endfunction()

checked_example(hello.c)
checked_example(block_hashes.c)
checked_example(clouds.c /dev/null)
checked_example(raymarch/raymarch.c /dev/null 160)
checked_example(filter.c ${PROJECT_SOURCE_DIR}/docs/images/noisy.png /dev/null 2)
checked_example(pathtrace/pathtrace.c /dev/null 48 3)
checked_example(cg/cg.c ${PROJECT_SOURCE_DIR}/examples/cg/membrane.mtx)
checked_example(nbody.c /dev/null 300 20)

# And other tests. Every device has the same checks, and drivers are slow to compile these.
set(NAM_TEST_DEVICES cpu)
foreach(source compiler/arguments compiler/calls compiler/long_jumps compiler/pointers compiler/tiles collectives/per_tile libraries/jsmn libraries/uthash
               library/text)
  cmake_path(GET source STEM name)
  nam_device_test(checked_${name} SOURCES ../${source}.c OPTIONS --checked -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/tests)
endforeach()
