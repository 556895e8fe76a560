/* Nam's own algorithms, whose twins are CUB's: a sum of floats, and a scan and two sorts of 32-bit integers. */
#include "library.h"
#include "support.h"
#include "workload.h"

#include <stdlib.h>

static size_t pose_length(problem *task) { return task->width = by_scale(task, 10007, 1 << 22, 1 << 28); }

static void pose_sum(problem *task) {
    add_random_floats(task, IN, pose_length(task), 0, 1);
    add_buffer(task, OUT, ROLE_OUTPUT, ELEMENT_FLOAT, 1);
}

static void pose_integers(problem *task) {
    add_random_integers(task, IN, ELEMENT_UINT32, pose_length(task));
    add_buffer(task, OUT, ROLE_OUTPUT, ELEMENT_UINT32, task->width);
}

static void pose_pairs(problem *task) {
    pose_integers(task);
    add_random_integers(task, VALUES_IN, ELEMENT_UINT32, task->width);
    add_buffer(task, VALUES_OUT, ROLE_OUTPUT, ELEMENT_UINT32, task->width);
}

static void record_sum(const job *work) { nam_reduce(work->queue, SLICE_MUT(float, OUT), NAM_SUM, SLICE(float, IN)); }

static void record_scan(const job *work) {
    nam_exclusive_scan(work->queue, SLICE_MUT(uint32_t, OUT), NAM_SUM, SLICE(uint32_t, IN));
}

static void record_sort(const job *work) { nam_sort(work->queue, SLICE_MUT(uint32_t, OUT), SLICE(uint32_t, IN)); }

static void record_pairs(const job *work) {
    nam_sort_pairs(work->queue, SLICE_MUT(uint32_t, OUT), SLICE_MUT(uint32_t, VALUES_OUT), SLICE(uint32_t, IN),
                   SLICE(uint32_t, VALUES_IN));
}

static void direct_sum(const job *work) {
    double sum = 0;
    for (size_t i = 0; i < work->width; i++) sum += DATA(float, IN)[i];
    *DATA(float, OUT) = (float)sum;
}

static void direct_scan(const job *work) {
    uint32_t sum = 0;
    for (size_t i = 0; i < work->width; sum += DATA(uint32_t, IN)[i++]) DATA(uint32_t, OUT)[i] = sum;
}

static int rising(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Sorts the keys with their places below them, which is stable. */
static void direct_sort(const job *work) {
    uint64_t *order = must_allocate(work->width * sizeof *order);
    for (size_t i = 0; i < work->width; i++) order[i] = (uint64_t)DATA(uint32_t, IN)[i] << 32 | i;
    qsort(order, work->width, sizeof *order, rising);
    for (size_t i = 0; i < work->width; i++) {
        DATA(uint32_t, OUT)[i] = (uint32_t)(order[i] >> 32);
        if (work->bytes[VALUES_IN]) DATA(uint32_t, VALUES_OUT)[i] = DATA(uint32_t, VALUES_IN)[(uint32_t)order[i]];
    }
    free(order);
}

#define LIBRARY_WORKLOAD(id, ...) WORKLOAD(id, .has_tuned_twin = true, __VA_ARGS__)

LIBRARY_WORKLOAD(library_reduce, .pose = pose_sum, .record = record_sum, .direct = direct_sum, .tolerance = 1e-5);
LIBRARY_WORKLOAD(library_scan, .pose = pose_integers, .record = record_scan, .direct = direct_scan);
LIBRARY_WORKLOAD(library_sort, .pose = pose_integers, .record = record_sort, .direct = direct_sort);
LIBRARY_WORKLOAD(library_sort_pairs, .pose = pose_pairs, .record = record_pairs, .direct = direct_sort);
