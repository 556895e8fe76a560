/* What reduce.c and its twins share. */
#ifndef BENCH_WORKLOADS_REDUCE_H
#define BENCH_WORKLOADS_REDUCE_H

enum { VALUES, PARTIALS, TOTAL };
enum { TILE = 256 };

#endif
