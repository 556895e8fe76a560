/* Every shape of control flow that C allows. write_programs.c adds random ones. */
#include "oracle.h"

AGREES(short_circuits) {
    uint64_t h = 1;
    if ((x & 1 && (h = mix(h, x)) & 2) || (x & 4 && (h = mix(h, 3)) & 8))
        h = mix(h, x % 7);
    else
        h = mix(h, x / 3);
    return h;
}

AGREES(inner_loop_exits_to_outer_latch) {
    uint64_t h = x;
    for (unsigned i = 0; i < x % 7; i++) {
        for (unsigned j = 0; j < h % 5; j++) {
            h = mix(h, j);
            if (h % 3 == 0) goto next;
            if (h % 17 == 0) return ~h;
            if (h % 13 == 0) goto done;
        }
        h += i;
    next:;
    }
    h *= 3;
done:
    return h;
}

AGREES(irreducible_loop) {
    uint64_t h = x;
    int steps = 0;
    if (x & 1) goto middle;
    while (steps++ < 9) {
        h = mix(h, 1);
    middle:
        h = mix(h, 2);
        if (h % 5 == 0) break;
    }
    return h + (uint64_t)steps;
}

AGREES(duffs_device) {
    uint64_t h = x;
    unsigned count = x % 23 + 1, rounds = (count + 3) / 4;
    switch (count % 4) {
    default:
        do {
            h = mix(h, 0);
            __attribute__((fallthrough));
        case 3: h = mix(h, 3); __attribute__((fallthrough));
        case 2: h = mix(h, 2); __attribute__((fallthrough));
        case 1: h = mix(h, 1);
        } while (--rounds);
    }
    return h;
}

AGREES(switch_in_loop) {
    uint64_t h = x;
    for (int i = 0; i < 20; i++) {
        switch (h % 9) {
        case 0: h += 5; continue;
        case 1: return h;
        case 2: goto out;
        case 3:
        case 4: h = mix(h, 4); __attribute__((fallthrough));
        case 5: h ^= 0x55; break;
        default: h = mix(h, x);
        }
        h = mix(h, (uint64_t)i);
    }
out:
    return ~h;
}

AGREES(switch_on_masked_and_wide_values) {
    uint64_t h = 0;
    switch (x & 3) {
    case 0: h = x / 5; break;
    case 1: h = x % 11; break;
    case 2: h = x * x; break;
    default: h = mix(x, 9);
    }
    switch (x) {
    case UINT64_MAX: return h + 1;
    case 1ull << 32: return h / 3;
    case 1ull << 63: return h % 7;
    case 0: return mix(h, h);
    default: return h;
    }
}

AGREES(computed_goto) {
    static const void *const steps[] = {&&add, &&scramble, &&shift, &&stop};
    uint64_t h = 1, program = x | 3ull << 62;
#define NEXT goto *steps[(program >>= 2) & 3]
    NEXT;
add:
    h += x;
    NEXT;
scramble:
    h = mix(h, x);
    NEXT;
shift:
    h = h << 3 | h >> 61;
    NEXT;
stop:
    return h;
}

AGREES(label_differences) {
    static const int offsets[] = {&&first - &&first, &&second - &&first};
    goto *(&&first + offsets[x & 1]);
first:
    return x * 3;
second:
    return x / 3;
}

AGREES(swapping_loop_variables) {
    uint64_t a = x, b = ~x, c = 5;
    for (unsigned i = 0; i < x % 11; i++) {
        uint64_t t = a;
        a = b, b = c, c = t;
    }
    return mix(a, mix(b, c));
}

#define TEST_ONCE(n) \
    if ((h = mix(h, n)) % 997 == 0) goto failed;
#define TEN(step, n) \
    step(n##0) step(n##1) step(n##2) step(n##3) step(n##4) step(n##5) step(n##6) step(n##7) step(n##8) step(n##9)
#define TEST_TEN(n) TEN(TEST_ONCE, n)
#define TEST_HUNDRED(n) \
    TEST_TEN(n##0)      \
    TEST_TEN(n##1)      \
    TEST_TEN(n##2)      \
    TEST_TEN(n##3) TEST_TEN(n##4) TEST_TEN(n##5) TEST_TEN(n##6) TEST_TEN(n##7) TEST_TEN(n##8) TEST_TEN(n##9)

AGREES(long_chain_of_early_exits) {
    uint64_t h = x;
    TEST_HUNDRED(1) TEST_HUNDRED(2) TEST_HUNDRED(3) return h;
failed:
    return h / 3;
}

/* Cells leave the inner loop at different times, with a result that comes from memory. */
AGREES(results_of_an_inner_loop) {
    static const uint32_t table[16] = {3, 141, 59, 26, 535, 89, 79, 323, 84, 62, 643, 383, 27, 950, 288, 419};
    uint64_t sum = 0;
    for (uint64_t rounds = x % 3 + 1; rounds--;) {
        uint64_t at = x + sum, found = 0;
        do {
            found = found * 5 + table[at++ % 16];
        } while (at % 7);
        sum = mix(sum, found);
    }
    return sum;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_of_an_inner_loop),
        cmocka_unit_test(short_circuits),
        cmocka_unit_test(inner_loop_exits_to_outer_latch),
        cmocka_unit_test(irreducible_loop),
        cmocka_unit_test(duffs_device),
        cmocka_unit_test(switch_in_loop),
        cmocka_unit_test(switch_on_masked_and_wide_values),
        cmocka_unit_test(computed_goto),
        cmocka_unit_test(label_differences),
        cmocka_unit_test(swapping_loop_variables),
        cmocka_unit_test(long_chain_of_early_exits),
    };
    return RUN_DEVICE_TESTS(tests);
}
