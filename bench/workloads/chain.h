/* What chain.c and its twins share. */
#ifndef BENCH_WORKLOADS_CHAIN_H
#define BENCH_WORKLOADS_CHAIN_H

enum { X, BIAS, Y };

#define FACTOR 1.7f

#endif
