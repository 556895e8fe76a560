/* The OpenMP twin of hash.c. */
#include "hash.h"
#include "peers/twin.h"

TWIN(hash) {
    const uint32_t *keys = DATA(uint32_t, KEYS);
    uint32_t *digests = DATA(uint32_t, DIGESTS);
#pragma omp parallel for simd
    for (size_t i = 0; i < work->width; i++) digests[i] = stretch(keys[i], SEED);
}
