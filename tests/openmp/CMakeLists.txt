# Tests of OpenMP's device constructs: openmp_test(<name> SOURCES ... [OPTIONS ...]) is a device test that offloads.
if(NOT NAM_LIBOMP)
  message(FATAL_ERROR "The tests need LLVM's libomp: run scripts/setup.sh build")
endif()

# libomp travels with the programs, as cmocka does.
file(REAL_PATH ${NAM_LIBOMP} libomp_file)
file(COPY_FILE ${libomp_file} ${NAM_TEST_BIN}/libomp.so.5 ONLY_IF_DIFFERENT)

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
add_subdirectory(device)
