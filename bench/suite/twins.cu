/* All the suite's kernels as CUDA, each in a namespace. One file spares nvcc from reading its headers for each. */
#include "suite/graph.h"
#include "suite/kernel.h"
#include "suite/random.h"

#include "suite_twins.inc"
