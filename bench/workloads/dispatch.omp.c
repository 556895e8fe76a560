/* The OpenMP twin of dispatch.c. */
#include "dispatch.h"
#include "peers/twin.h"

static void step(const job *work, const uint32_t *from, uint32_t *to) {
    (void)work;
#pragma omp parallel for
    for (size_t i = 0; i < CELLS; i++) to[i] = from[(i + 1) % CELLS] + 1;
}

TWIN(dependent) { fill_rows(work, step, true); }
TWIN(independent) { fill_rows(work, step, false); }
TWIN(round_trip) { fill_rows(work, step, false); }
