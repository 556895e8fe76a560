/* What triad.c and its twins share. */
#ifndef BENCH_WORKLOADS_TRIAD_H
#define BENCH_WORKLOADS_TRIAD_H

enum { B, C, A };

#define FACTOR 1.7f

#endif
