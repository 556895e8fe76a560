/* The random numbers whose state the caller holds, in glibc's sequences. rand and drand48 share theirs among all
 * callers, so a device lacks them. */
#include <stdint.h>
#include <stdlib.h>

static int take_bits(unsigned *state, int count) {
    *state = *state * 1103515245 + 12345;
    return (int)(*state >> 16 & ((1u << count) - 1));
}

int rand_r(unsigned *state) {
    int high = take_bits(state, 11), middle = take_bits(state, 10);
    return high << 20 | middle << 10 | take_bits(state, 10);
}

static uint64_t next_48_bits(unsigned short state[3]) {
    uint64_t bits = ((uint64_t)state[2] << 32 | (uint64_t)state[1] << 16 | state[0]) * 0x5DEECE66D + 11;
    for (int i = 0; i < 3; i++) state[i] = (unsigned short)(bits >> 16 * i);
    return bits & ((UINT64_C(1) << 48) - 1);
}

double erand48(unsigned short state[3]) { return (double)next_48_bits(state) * 0x1p-48; }
long nrand48(unsigned short state[3]) { return (long)(next_48_bits(state) >> 17); }
long jrand48(unsigned short state[3]) { return (int32_t)(next_48_bits(state) >> 16); }
