# Tests of OpenMP's device constructs: openmp_test(<name> SOURCES ... [OPTIONS ...]) is a device test that offloads.
set(offload_flags -fopenmp -fopenmp-targets=nam)

function(openmp_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  add_executable(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NAM_TEST_BIN} BUILD_RPATH $ORIGIN)
  target_compile_options(${name} PRIVATE ${NAM_TEST_FLAGS})
  target_link_libraries(${name} PRIVATE nam_test_harness)
  nam_add_sources(${name} ${arg_SOURCES} OPTIONS ${offload_flags} ${arg_OPTIONS})
  nam_test_on_devices(${name} ${name})
endfunction()

set(data_sources main.c regions.c map_types.c pointers.c routines.c order.c)
openmp_test(openmp_data SOURCES ${data_sources})

# As on a discrete GPU, whose memory the host cannot reach, and with regions fused from the first flow.
function(test_as_discrete)
  set(NAM_TEST_DEVICES lavapipe)
  list(APPEND NAM_TEST_ENV_lavapipe NAM_DISABLE=unified-memory,coherent-memory,fusion-thresholds)
  nam_test_on_devices(openmp_data_discrete openmp_data)
endfunction()
test_as_discrete()

# The same tests, with clang's own offload to the host.
list(TRANSFORM data_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_test(NAME openmp_clang_build
         COMMAND ${NAM_CLANG} -O1 -fopenmp -fopenmp-targets=${NAM_TRIPLE} -I${NAM_TEST_SUPPORT}
                 -I${PROJECT_SOURCE_DIR}/include ${data_sources} ${CMOCKA_LINK_LIBRARIES}
                 -Wl,-rpath,${NAM_LLVM_LIBDIR} -o with_clang)
add_test(NAME openmp_clang COMMAND ${CMAKE_CURRENT_BINARY_DIR}/with_clang)
set_tests_properties(openmp_clang_build PROPERTIES FIXTURES_SETUP openmp_clang LABELS slow TIMEOUT 300)
set_tests_properties(openmp_clang PROPERTIES FIXTURES_REQUIRED openmp_clang LABELS slow TIMEOUT 300)

add_executable(openmp_misuse)
set_target_properties(openmp_misuse PROPERTIES OUTPUT_NAME misuse)
target_compile_options(openmp_misuse PRIVATE ${NAM_TEST_FLAGS})
nam_add_sources(openmp_misuse misuse.c OPTIONS ${offload_flags})
nam_test_on_devices(openmp_programs ${CMAKE_CURRENT_SOURCE_DIR}/programs.sh $<TARGET_FILE:namcc> ${NAM_CLANG}
                    ${CMAKE_COMMAND})

add_subdirectory(device)
