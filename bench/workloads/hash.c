/* Stretches each key through many rounds of an integer hash: shifts, rotations and multiplications. */
#include "hash.h"
#include "workload.h"

static NAM void hash(const nam_space *space, const uint32_t *key, uint32_t *digest, uint32_t seed) {
    (void)space;
    *digest = stretch(*key, seed);
}

static void pose(problem *task) {
    task->width = by_scale(task, 10007, 1 << 21, 1 << 26);
    add_random_integers(task, KEYS, ELEMENT_UINT32, task->width);
    add_buffer(task, DIGESTS, ROLE_OUTPUT, ELEMENT_UINT32, task->width);
}

static void record(const job *work) {
    nam_run(work->queue, hash, nam_gpu_x(work->width), DATA(uint32_t, KEYS), DATA(uint32_t, DIGESTS), SEED);
}

static void direct(const job *work) {
    for (size_t i = 0; i < work->width; i++)
        hash(POINT(i), DATA(uint32_t, KEYS) + i, DATA(uint32_t, DIGESTS) + i, SEED);
}

WORKLOAD(hash, .pose = pose, .record = record, .direct = direct);
