/* What stencil.c and its twins share. */
#ifndef BENCH_WORKLOADS_STENCIL_H
#define BENCH_WORKLOADS_STENCIL_H

enum { IN, OUT };

#define RATE 0.2f

#endif
