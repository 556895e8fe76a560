/* The OpenMP twin of histogram.c. Each thread counts one stretch of the bytes in bins of its own. */
#include "histogram.h"
#include "peers/twin.h"

#include <string.h>

TWIN(histogram) {
    const uint8_t *bytes = DATA(uint8_t, BYTES);
    uint32_t *bins = memset(DATA(uint32_t, BINS), 0, work->bytes[BINS]);
    size_t count = work->width;
#pragma omp parallel for reduction(+ : bins[ : BIN_COUNT])
    for (size_t i = 0; i < count; i++) bins[bytes[i]]++;
}
