/* Pictures for the image coders. */
#ifndef NAM_TEST_LIBRARIES_PICTURE_H
#define NAM_TEST_LIBRARIES_PICTURE_H

#include "harness.h"

/* Mixes runs, small steps and jumps, so that a coder takes all of its paths. */
static inline void make_picture(rng *random, uint8_t *bytes, size_t pixels, size_t channels) {
    static const unsigned steps[] = {1, 1, 2, 8, 256};
    uint8_t color[4] = {(uint8_t)rng_next(random), (uint8_t)rng_next(random), (uint8_t)rng_next(random), 255};
    for (size_t i = 0; i < pixels; i++) {
        unsigned step = steps[rng_below(random, sizeof steps / sizeof *steps)];
        size_t changing = rng_below(random, 8) == 0 ? 4 : 3;
        for (size_t c = 0; c < changing; c++) color[c] += (uint8_t)rng_below(random, step);
        for (size_t c = 0; c < channels; c++) bytes[i * channels + c] = color[c];
    }
}

#endif
