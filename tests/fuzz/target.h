/* What a fuzz target is: a function that libFuzzer or seeded.c calls with bytes, and that aborts at a finding. */
#ifndef NAM_TEST_FUZZ_TARGET_H
#define NAM_TEST_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition, ...)                                             \
    do {                                                                    \
        if (condition) break;                                               \
        fprintf(stderr, "%s:%d: not %s: ", __FILE__, __LINE__, #condition); \
        fprintf(stderr, __VA_ARGS__);                                       \
        fputc('\n', stderr);                                                \
        abort();                                                            \
    } while (0)

/* The bytes that are left. After the last, every choice is the first. */
typedef struct {
    const uint8_t *at, *end;
} Input;

/* A number below `bound`, or 0. */
static inline size_t choose(Input *input, size_t bound) {
    size_t number = 0;
    for (size_t range = bound ? bound - 1 : 0; range && input->at < input->end; range >>= 8)
        number = number << 8 | *input->at++;
    return bound ? number % bound : 0;
}

static inline bool one_in(Input *input, size_t count) { return choose(input, count) == count - 1; }

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

#endif
