/* What a kernel's two builds as C share. Each declares `cell_` around a launch's arguments: the index of the cell in a
 * direct call, and 0 in a dispatch. */
#ifndef BENCH_SUITE_ARGUMENTS_H
#define BENCH_SUITE_ARGUMENTS_H

#include "workload.h"

#define HELPER static inline
#define CUDA_ALIGNED(bytes)

#define CELLS(T, buffer) (DATA(T, buffer) + cell_)
#define ATOMIC(T, buffer) DATA(_Atomic T, buffer)
#define SLICE_ATOMIC(T, buffer) ((nam_slice_atomic(T)){ATOMIC(T, buffer), COUNT(T, buffer)})

#endif
