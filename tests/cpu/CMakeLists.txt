nam_device_test(cpu_lanes SOURCES lanes.c)
nam_device_test(cpu_blocks SOURCES blocks.c)
nam_host_test(cpu_host SOURCES host.c LIBRARIES nam_test_objects)
nam_host_test(cpu_contest SOURCES contest.c LIBRARIES nam_test_objects)
nam_host_test(cpu_facts LIBRARIES nam_test_objects)
nam_add_sources(cpu_facts facts.c)

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME cpu_debugger COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/debugger.sh $<TARGET_FILE:namcc>)
  set_tests_properties(cpu_debugger PROPERTIES LABELS host SKIP_RETURN_CODE 77 TIMEOUT 120)
endif()

set(NAM_TEST_DEVICES cpu)
nam_device_test(cpu_device SOURCES device.c LIBRARIES m)
nam_device_test(cpu_chains SOURCES chains.c LIBRARIES nam_test_fusion THREADED)

# A test of so many random nams, which write_TOPIC.c writes. Further arguments are options for namcc.
function(nam_generated_test name topic count)
  add_executable(write_${topic} write_${topic}.c)
  target_include_directories(write_${topic} PRIVATE ${NAM_TEST_SUPPORT} ${PROJECT_SOURCE_DIR}/include)
  add_custom_command(OUTPUT ${topic}.c COMMAND write_${topic} 1 ${count} ${topic}.c DEPENDS write_${topic})
  nam_device_test(${name} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${topic}.c
                  OPTIONS -I${CMAKE_CURRENT_SOURCE_DIR} -fno-strict-aliasing ${ARGN})
endfunction()

nam_generated_test(cpu_generated rows 60)
nam_generated_test(cpu_loops loops 20 --disable-passes=weigh_vectorization)
nam_generated_test(cpu_tiles tiles 12 --disable-passes=weigh_vectorization)
nam_device_test(cpu_streams SOURCES streams.c OPTIONS --disable-passes=weigh_vectorization)
nam_device_test(cpu_reductions SOURCES reductions.c)
nam_device_test(cpu_updates SOURCES updates.c THREADED)
nam_device_test(cpu_recursion SOURCES recursion.c OPTIONS -fno-strict-aliasing --disable-passes=weigh_vectorization)
nam_device_test(cpu_corners SOURCES corners.c OPTIONS -fno-strict-aliasing)

# With no cache, every store that can be non-temporal is.
set(NAM_TEST_DEVICES cpu_streaming cpu_streaming_avx2)
set(NAM_TEST_ENV_cpu_streaming ${NAM_TEST_ENV_cpu} NAM_CACHE_MIB=0)
set(NAM_TEST_ENV_cpu_streaming_avx2 ${NAM_TEST_ENV_cpu_streaming} NAM_CPU=avx2)
foreach(test cpu_generated cpu_corners)
  nam_test_on_devices(${test} ${test})
endforeach()

# The suite runs on the best instruction set. These run on the others too, with more threads than cores.
set(NAM_TEST_DEVICES cpu_baseline cpu_avx2)
set(NAM_TEST_ENV_cpu_baseline ${NAM_TEST_ENV_cpu} NAM_CPU=baseline NAM_THREADS=7)
set(NAM_TEST_ENV_cpu_avx2 ${NAM_TEST_ENV_cpu} NAM_CPU=avx2 NAM_THREADS=7)
foreach(test cpu_lanes cpu_blocks cpu_chains cpu_generated cpu_loops cpu_recursion cpu_corners cpu_streams
             cpu_tiles algorithms matmul compiler_tiles compiler_atomics compiler_types library_exact32 library_approximate32)
  nam_test_on_devices(${test} ${test})
endforeach()
