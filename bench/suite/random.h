/* Random numbers for the Monte Carlo kernels: O'Neill's PCG32, with a stream for each cell. */
#ifndef BENCH_SUITE_RANDOM_H
#define BENCH_SUITE_RANDOM_H

#include "kernel.h"

typedef struct {
    uint64_t state, increment;
} generator;

HELPER uint32_t next_bits(generator *g) {
    uint64_t old = g->state;
    g->state = old * 6364136223846793005u + g->increment;
    uint32_t mixed = (uint32_t)(((old >> 18) ^ old) >> 27), turn = (uint32_t)(old >> 59);
    return mixed >> turn | mixed << (-turn & 31);
}

HELPER generator seeded(uint64_t seed, int stream) {
    generator g = {seed + (uint64_t)stream * 0x9E3779B97F4A7C15u, 2 * (uint64_t)stream + 1};
    next_bits(&g);
    return g;
}

/* Above 0, and at most 1. */
HELPER float next_uniform(generator *g) { return (float)((next_bits(g) >> 8) + 1) * (1.0f / 16777216); }

#endif
