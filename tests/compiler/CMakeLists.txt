foreach(topic arguments control_flow long_jumps calls pointers shared_writes types tiles atomics locks faults globals)
  nam_device_test(compiler_${topic} SOURCES ${topic}.c)
endforeach()
nam_device_test(compiler_contraction SOURCES contraction.c OPTIONS -ffp-contract=on)
nam_device_test(compiler_checked_globals SOURCES globals.c OPTIONS --checked -g)
nam_device_test(compiler_callbacks SOURCES callbacks.c callbacks_elsewhere.c)
nam_device_test(compiler_checked_callbacks SOURCES callbacks.c callbacks_elsewhere.c OPTIONS --checked)
nam_device_test(compiler_private_globals SOURCES private_globals.c OPTIONS --private-globals)

add_executable(write_programs write_programs.c)
target_include_directories(write_programs PRIVATE ${NAM_TEST_SUPPORT} ${PROJECT_SOURCE_DIR}/include)
add_custom_command(OUTPUT generated.c COMMAND write_programs tests generated.c DEPENDS write_programs)
nam_device_test(compiler_generated SOURCES ${CMAKE_CURRENT_BINARY_DIR}/generated.c OPTIONS -I${CMAKE_CURRENT_SOURCE_DIR})

add_custom_command(OUTPUT sums.c COMMAND write_programs sums sums.c DEPENDS write_programs)
nam_device_test(compiler_sums SOURCES ${CMAKE_CURRENT_BINARY_DIR}/sums.c LIBRARIES m
                OPTIONS -I${CMAKE_CURRENT_SOURCE_DIR} -ffp-contract=on -Wno-self-assign
                        $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mfma>)

nam_refusal_tests(refusals)
