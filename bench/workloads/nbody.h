/* What nbody.c and its twins share. */
#ifndef BENCH_WORKLOADS_NBODY_H
#define BENCH_WORKLOADS_NBODY_H

enum { BODIES, PULLS };

/* The bodies fill whole tiles. */
enum { TILE = 256 };

#define SOFTENING 1e-3f

#endif
