/* The exact decimal digits of a binary number, for converting floats to text and back. */
#ifndef NAM_DEVICE_DECIMAL_H
#define NAM_DEVICE_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* The midpoint between two doubles has at most 768 digits. */
enum { LIMB_DIGITS = 9, LIMB_BASE = 1000000000, MOST_LIMBS = 87 };

/* A digit's place is the power of ten that it counts. */
typedef struct {
    uint32_t limbs[MOST_LIMBS]; /* least significant first */
    int count;
    int lowest_place; /* that of the first limb's last digit */
} decimal;

static inline void append_carry(decimal *number, uint64_t carry) {
    for (; carry; carry /= LIMB_BASE) number->limbs[number->count++] = (uint32_t)(carry % LIMB_BASE);
}

static inline uint32_t small_power(uint32_t base, int exponent) {
    uint32_t power = 1;
    while (exponent--) power *= base;
    return power;
}

/* Sets it to mantissa × 2^exponent. Halving is multiplying by five, one place further down. */
static inline void expand(decimal *number, uint64_t mantissa, int exponent) {
    number->count = 0;
    number->lowest_place = exponent < 0 ? exponent : 0;
    append_carry(number, mantissa);
    int most = exponent < 0 ? 13 : 31; /* the largest powers that fit 32 bits */
    for (int left = exponent < 0 ? -exponent : exponent; left > 0 && mantissa; left -= most) {
        uint64_t factor = small_power(exponent < 0 ? 5 : 2, left < most ? left : most), carry = 0;
        for (int i = 0; i < number->count; i++) {
            carry += number->limbs[i] * factor;
            number->limbs[i] = (uint32_t)(carry % LIMB_BASE);
            carry /= LIMB_BASE;
        }
        append_carry(number, carry);
    }
}

static inline int digit_at(const decimal *number, int64_t place) {
    int64_t index = place - number->lowest_place;
    if (index < 0 || index >= (int64_t)number->count * LIMB_DIGITS) return 0;
    return (int)(number->limbs[(int)index / LIMB_DIGITS] / small_power(10, (int)index % LIMB_DIGITS) % 10);
}

/* The places of the first and the last digit that is not zero. For zero itself both are 0. */
static inline int first_place(const decimal *number) {
    if (!number->count) return 0;
    int place = number->lowest_place + (number->count - 1) * LIMB_DIGITS;
    for (uint32_t top = number->limbs[number->count - 1]; top >= 10; top /= 10) place++;
    return place;
}

static inline int last_place(const decimal *number) {
    if (!number->count) return 0;
    int limb = 0;
    while (!number->limbs[limb]) limb++;
    int place = number->lowest_place + limb * LIMB_DIGITS;
    for (uint32_t low = number->limbs[limb]; low % 10 == 0; low /= 10) place++;
    return place;
}

/* Keeps the digits from this place up, rounding to nearest and ties to even. */
static inline void round_to_place(decimal *number, int64_t place) {
    int last = last_place(number), dropped = digit_at(number, place - 1);
    if (!number->count || place <= last) return;
    bool goes_up = dropped > 5 || (dropped == 5 && (last < place - 1 || digit_at(number, place) % 2));
    int index = (int)place - number->lowest_place, limb = index / LIMB_DIGITS;
    while (number->count <= limb && goes_up) number->limbs[number->count++] = 0;
    uint32_t unit = small_power(10, index % LIMB_DIGITS), carry = goes_up ? unit : 0;
    for (int i = 0; i < number->count; i++) {
        uint32_t value = i < limb ? 0 : number->limbs[i] - (i == limb ? number->limbs[i] % unit : 0) + carry;
        if (i >= limb) carry = value / LIMB_BASE;
        number->limbs[i] = value % LIMB_BASE;
    }
    append_carry(number, carry);
    while (number->count && !number->limbs[number->count - 1]) number->count--;
}

#endif
