/* bfloat16: the upper half of a float, with a float's range and 8 bits of precision. It is a struct, so that any C or
 * C++ compiler can hold it, and so that arithmetic on its bits by mistake does not compile. */
#ifndef NAM_BF16_H
#define NAM_BF16_H

#include "types.h"

typedef struct nam_bf16 {
    uint16_t bits;
} nam_bf16;

NAM_TYPE(nam_bf16);

/* The compiler's own type, which has the same bits. */
#if defined(__BFLT16_MAX__) || \
    (defined(__clang__) && __clang_major__ >= 17 && (defined(__x86_64__) || defined(__aarch64__)))
#define NAM_HAS_OWN_BF16_
NAM_TYPE(__bf16);
#endif

/* Rounds to nearest even. A NaN stays a NaN. */
NAM_INLINE_ nam_bf16 nam_bf16_from(float value) {
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    bool is_nan = (bits & 0x7FFFFFFFu) > 0x7F800000u;
    nam_bf16 rounded = {(uint16_t)((is_nan ? bits | 0x400000u : bits + 0x7FFFu + (bits >> 16 & 1u)) >> 16)};
    return rounded;
}

/* Exact. */
NAM_INLINE_ float nam_bf16_to(nam_bf16 narrow) {
    uint32_t bits = (uint32_t)narrow.bits << 16;
    float value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
