/* Counts bytes. Each tile counts its share with atomics in tile memory, and then adds that to the shared bins. */
#include "histogram.h"
#include "workload.h"

#include <stdatomic.h>
#include <string.h>

static NAM void count_bytes(const nam_space *space, nam_slice(uint8_t) bytes, nam_slice_atomic(uint32_t) bins,
                            NAM_TILE _Atomic uint32_t counts[BIN_COUNT]) {
    size_t bin = space->cell_x;
    atomic_store_explicit(&counts[bin], 0, memory_order_relaxed);
    nam_sync(space);
    for (size_t i = space->x; i < bytes.len; i += space->size_x)
        atomic_fetch_add_explicit(&counts[bytes.ptr[i]], 1, memory_order_relaxed);
    nam_sync(space);
    uint32_t count = atomic_load_explicit(&counts[bin], memory_order_relaxed);
    atomic_fetch_add_explicit(&bins.ptr[bin], count, memory_order_relaxed);
}

static void pose(problem *task) {
    task->width = by_scale(task, 100003, 1 << 24, 1 << 28);
    add_random_integers(task, BYTES, ELEMENT_BYTE, task->width);
    add_buffer(task, BINS, ROLE_OUTPUT, ELEMENT_UINT32, BIN_COUNT);
}

static void record(const job *work) {
    nam_slice_atomic(uint32_t) bins = {DATA(_Atomic uint32_t, BINS), BIN_COUNT};
    nam_space space = nam_tiled(nam_gpu_x(tiles_for(work->width) * BIN_COUNT), BIN_COUNT);
    nam_fill(work->queue, SLICE_MUT(uint32_t, BINS), 0);
    nam_run(work->queue, count_bytes, space, SLICE(uint8_t, BYTES), bins, NAM_TILE_MEM);
}

static void direct(const job *work) {
    memset(work->data[BINS], 0, work->bytes[BINS]);
    for (size_t i = 0; i < work->width; i++) DATA(uint32_t, BINS)[DATA(uint8_t, BYTES)[i]]++;
}

WORKLOAD(histogram, .pose = pose, .record = record, .direct = direct);
