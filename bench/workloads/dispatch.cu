/* The CUDA twin of dispatch.c. */
#include "dispatch.h"
#include "peers/cuda.cuh"

static __global__ void step(const uint32_t *__restrict__ from, uint32_t *__restrict__ to) {
    to[threadIdx.x] = from[(threadIdx.x + 1) % CELLS] + 1;
}

static void launch_step(const job *, const uint32_t *from, uint32_t *to) { step<<<1, CELLS>>>(from, to); }

TWIN(dependent) { fill_rows(work, launch_step, true); }
TWIN(independent) { fill_rows(work, launch_step, false); }
TWIN(round_trip) { fill_rows(work, launch_step, false); }
