/* What lets one file of the suite build as nams, as CUDA and as OpenMP loops.
 *
 * The file FIELD/NAME.c is written as for Nam, in C that is also C++. It has:
 *
 *     KERNEL void f(const nam_space *s, ...)    a nam; HELPER marks each function that a nam calls
 *     static void pose(problem *task)           sets the sizes, and adds the buffers
 *     static void solve(const job *work)        launches the nams; doing so again must give the same outputs
 *     BENCHMARK(NAME, tolerance, loose, set)    see below
 *
 * `solve` uses RUN and RUN_UNCHECKED as it would nam_run and nam_run_unchecked, but with no flow. Their arguments for
 * buffers are CELLS, SLICE, SLICE_MUT, SLICE_ATOMIC and ATOMIC, each of a type and a buffer. CLEAR(buffer) and
 * COPY(to, from) act on whole buffers. atomic_add, which returns the old value, and atomic_min are relaxed.
 *
 * CUDA_ALIGNED(bytes) marks a struct for which a CUDA programmer would take a vector type, such as float2.
 *
 * The tolerances are as a workload's. The first holds where the arithmetic is exact, so it is 0 unless the C library or
 * the order of a sum has a say. `loose` holds for fused multiply-adds and fast maths. `set` is TUNING or HELD_OUT.
 *
 * Direct calls give the reference, except for nams with collectives. Their spaces are whole tiles, their file ends with
 * COLLECTIVE_BENCHMARK and has no OpenMP twin, and its `static void reference(const job *work)` is a serial version. */
#ifndef BENCH_SUITE_KERNEL_H
#define BENCH_SUITE_KERNEL_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__CUDACC__)
#include "as_cuda.cuh"
#elif defined(OPENMP_TWIN)
#include "as_openmp.h"
#else
#include "as_nam.h"
#endif

/* For `pose`. INPUT returns room for the contents. */
#define INPUT(T, buffer, count) ((T *)add_buffer(task, buffer, ROLE_INPUT, ELEMENT_BYTE, sizeof(T) * (count)))
#define SCRATCH(T, buffer, count) add_buffer(task, buffer, ROLE_SCRATCH, ELEMENT_BYTE, sizeof(T) * (count))
#define OUTPUT(ELEMENT, buffer, count) add_buffer(task, buffer, ROLE_OUTPUT, ELEMENT_##ELEMENT, count)

HELPER int imin(int a, int b) { return a < b ? a : b; }
HELPER int imax(int a, int b) { return a > b ? a : b; }

#endif
