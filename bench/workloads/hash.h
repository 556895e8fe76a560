/* What hash.c and its twins share. */
#ifndef BENCH_WORKLOADS_HASH_H
#define BENCH_WORKLOADS_HASH_H

#include "job.h"

enum { KEYS, DIGESTS };
enum { SEED = 2024, HASH_ROUNDS = 32 };

/* The multipliers are those of MurmurHash3's finaliser. */
SHARED uint32_t stretch(uint32_t key, uint32_t seed) {
    uint32_t state = seed;
    for (int round = 0; round < HASH_ROUNDS; round++) {
        state = (state << 13 | state >> 19) + key;
        state = (state ^ state >> 16) * 0x85EBCA6Bu;
        state = (state ^ state >> 13) * 0xC2B2AE35u;
    }
    return state;
}

#endif
