/* What transpose.c and its twins share. */
#ifndef BENCH_WORKLOADS_TRANSPOSE_H
#define BENCH_WORKLOADS_TRANSPOSE_H

enum { IN, OUT };

/* A tile of SIDE x ROWS cells moves a block of SIDE x SIDE elements. The matrix is made of whole blocks. */
enum { SIDE = 32, ROWS = 8 };

#endif
