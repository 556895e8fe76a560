# The examples and the benchmark check their own results against direct calls.
nam_test_on_devices(example_hello sh -c "test \"$(\"$0\")\" = 10" $<TARGET_FILE:example_hello>)
nam_test_on_devices(example_block_hashes sh -c "\"$0\" <\"$0\"" $<TARGET_FILE:example_block_hashes>)
nam_test_on_devices(example_clouds example_clouds /dev/null)
nam_test_on_devices(example_raymarch example_raymarch /dev/null 160)
nam_test_on_devices(example_filter example_filter ${PROJECT_SOURCE_DIR}/docs/images/noisy.png /dev/null 2)
nam_test_on_devices(example_pathtrace example_pathtrace /dev/null 48 3)
nam_test_on_devices(example_cg example_cg ${PROJECT_SOURCE_DIR}/examples/cg/membrane.mtx)
nam_test_on_devices(example_nbody sh -c "out=$(\"$0\" /dev/null 300 20) && echo \"$out\" | grep 'moved by 0[.]0'"
                    $<TARGET_FILE:example_nbody>)
nam_test_on_devices(example_poisson example_poisson 20)
nam_test_on_devices(bench bench --tiny)

# `all` leaves the suite out, so a fixture builds it.
add_test(NAME suite_build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target suite)
set_tests_properties(suite_build PROPERTIES FIXTURES_SETUP suite LABELS slow RUN_SERIAL ON TIMEOUT 1200)
nam_test_on_devices(suite suite --tiny)
list(TRANSFORM NAM_TEST_DEVICES PREPEND suite. OUTPUT_VARIABLE suite_tests)
set_tests_properties(${suite_tests} PROPERTIES FIXTURES_REQUIRED suite LABELS slow)

add_test(NAME bench_openmp_build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target openmp)
set_tests_properties(bench_openmp_build PROPERTIES FIXTURES_SETUP bench_openmp LABELS slow RUN_SERIAL ON TIMEOUT 600)
nam_test_on_devices(bench_openmp ${PROJECT_SOURCE_DIR}/bench/openmp/run.sh $<TARGET_FILE_DIR:openmp> --tiny)
list(TRANSFORM NAM_TEST_DEVICES PREPEND bench_openmp. OUTPUT_VARIABLE openmp_tests)
set_tests_properties(${openmp_tests} PROPERTIES FIXTURES_REQUIRED bench_openmp LABELS slow)

set(NAM_TEST_DEVICES cpu) # what these test does not depend on the device
nam_test_on_devices(bench_scale bench_scale)
foreach(script inputs progress)
  nam_test_on_devices(example_${script} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:namcc> ${NAM_CLANG}
                      ${CMAKE_COMMAND})
endforeach()
set_tests_properties(example_progress.cpu PROPERTIES SKIP_RETURN_CODE 77)
