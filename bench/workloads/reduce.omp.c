/* The OpenMP twin of reduce.c. It adds in the same order, with the cells in the inner loop. */
#include "reduce.h"
#include "peers/twin.h"

static void sum_tiles(const float *values, size_t count, float *totals, size_t tiles) {
#pragma omp parallel for
    for (size_t tile = 0; tile < tiles; tile++) {
        float sums[TILE] = {0};
        for (size_t first = tile * TILE; first < count; first += tiles * TILE) {
            size_t cells = count - first < TILE ? count - first : TILE;
            for (size_t cell = 0; cell < cells; cell++) sums[cell] += values[first + cell];
        }
        for (size_t half = TILE / 2; half > 0; half /= 2)
            for (size_t cell = 0; cell < half; cell++) sums[cell] += sums[cell + half];
        totals[tile] = sums[0];
    }
}

TWIN(reduce) {
    sum_tiles(DATA(float, VALUES), COUNT(float, VALUES), DATA(float, PARTIALS), COUNT(float, PARTIALS));
    sum_tiles(DATA(float, PARTIALS), COUNT(float, PARTIALS), DATA(float, TOTAL), 1);
}
