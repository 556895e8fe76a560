/* Csmith's own header with a cheaper checksum, for the host and the device alike. A program ends in hundreds of calls
 * to its CRC, each with eight table look-ups, and a software driver takes minutes to compile them. */
#ifndef NAM_TEST_CSMITH_H
#define NAM_TEST_CSMITH_H

#include_next <csmith.h>

/* Each step can be undone, so a change in any one word changes the result. */
static inline uint32_t mix_word(uint32_t sum, uint32_t word) {
    sum = (sum ^ word) * 0x9E3779B1u;
    return sum ^ sum >> 15;
}

static inline void mix_value(uint64_t value) {
    crc32_context = mix_word(mix_word(crc32_context, (uint32_t)value), (uint32_t)(value >> 32));
}

#define crc32_gentab() ((void)0)
#define transparent_crc(value, name, print) mix_value(value)

#endif
