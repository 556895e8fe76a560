# bench/bin holds the program and its peers/, and runs as it is on another machine. The target `bench` builds the
# program, `bench_peers` the peers that this machine has a compiler for, and `bench_scale` the load tests of scale.c.
# Likewise `suite` and `suite_peers` build the program `suite` and its suite-peers/, and openmp/Openmp.cmake has the
# OpenMP programs.
set(kernels triad chain stencil transpose reduce histogram spmv nbody sgemm black_scholes mandelbrot raymarch hash)
set(fast_kernels nbody sgemm black_scholes mandelbrot raymarch)
set(bin ${CMAKE_CURRENT_BINARY_DIR}/bin)
set(include_paths ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)

set(table "")
foreach(name ${kernels} triad_tuned matvec_cell_fast matvec_tile_fast
             library_reduce library_scan library_sort library_sort_pairs
             dependent replayed independent round_trip four_arguments four_globals allocate own_memory)
  string(APPEND table "X(${name})\n")
  if(name IN_LIST fast_kernels)
    string(APPEND table "X(${name}_fast)\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT workloads.inc CONTENT "${table}")

set(NAM_BENCH_OPTIONS "" CACHE STRING "More namcc flags for the benchmark's nams, such as --checked")

function(add_workloads target)
  list(TRANSFORM ARGN REPLACE ".+" "workloads/\\0.c" OUTPUT_VARIABLE sources)
  target_compile_options(${target} PRIVATE ${NAM_WARNINGS})
  target_include_directories(${target} PRIVATE ${include_paths})
  nam_add_sources(${target} ${sources} OPTIONS ${NAM_BENCH_OPTIONS})
endfunction()

add_library(bench_fast STATIC)
target_compile_definitions(bench_fast PRIVATE BENCH_FAST)
add_workloads(bench_fast ${fast_kernels} matvec)

set(harness command.c measure.c problem.c report.c roster.c support.c trial.c peers/direct.c peers/nam.c)
add_executable(bench main.c ${harness})
set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${bin})
target_compile_definitions(bench PRIVATE _GNU_SOURCE)
target_include_directories(bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench PRIVATE bench_fast ${CMAKE_DL_LIBS})
add_workloads(bench ${kernels} dispatch globals library memory)

include(suite/Suite.cmake)

add_custom_target(bench_peers)
add_custom_target(suite_peers)
include(peers/Cuda.cmake)
include(peers/Cpu.cmake)
include(openmp/Openmp.cmake)
include(matmul/Matmul.cmake)

add_executable(bench_scale support.c)
set_target_properties(bench_scale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${bin} OUTPUT_NAME scale)
target_compile_definitions(bench_scale PRIVATE _GNU_SOURCE)
target_compile_options(bench_scale PRIVATE ${NAM_WARNINGS})
nam_add_sources(bench_scale scale.c)
