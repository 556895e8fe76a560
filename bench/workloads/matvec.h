/* The buffers of matvec.c and its twin. The job's width is the side of the matrix. */
#ifndef BENCH_WORKLOADS_MATVEC_H
#define BENCH_WORKLOADS_MATVEC_H

enum { MATRIX, X, Y };

#endif
