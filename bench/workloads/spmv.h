/* What spmv.c and its twins share. */
#ifndef BENCH_WORKLOADS_SPMV_H
#define BENCH_WORKLOADS_SPMV_H

enum { STARTS, COLUMNS, VALUES, X, Y };

#endif
