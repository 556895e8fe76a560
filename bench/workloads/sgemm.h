/* What sgemm.c and its twins share. */
#ifndef BENCH_WORKLOADS_SGEMM_H
#define BENCH_WORKLOADS_SGEMM_H

enum { A, B, C };

/* A tile of TILE x TILE cells makes a block of SIDE x SIDE elements, PATCH x PATCH to a cell. It takes A and B in
 * panels DEPTH thick, of which each cell loads LOADS elements. The matrices are made of whole blocks. */
enum { TILE = 16, PATCH = 8, SIDE = TILE * PATCH, DEPTH = 8, LOADS = SIDE * DEPTH / (TILE * TILE) };

#endif
