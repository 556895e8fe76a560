/* The OpenMP twin of transpose.c. */
#include "transpose.h"
#include "peers/twin.h"

TWIN(transpose) {
    size_t n = work->width;
    const float *in = DATA(float, IN);
    float *out = DATA(float, OUT);
#pragma omp parallel for collapse(2)
    for (size_t top = 0; top < n; top += SIDE) {
        for (size_t left = 0; left < n; left += SIDE) {
            float block[SIDE][SIDE + 1];
            for (size_t y = 0; y < SIDE; y++)
                for (size_t x = 0; x < SIDE; x++) block[y][x] = in[(top + y) * n + left + x];
            for (size_t y = 0; y < SIDE; y++)
                for (size_t x = 0; x < SIDE; x++) out[(left + y) * n + top + x] = block[x][y];
        }
    }
}
