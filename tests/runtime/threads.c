/* Many threads on one device, and on two. */
#include "common.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 6, ROUNDS = 40, LEN = 300, LARGE = 300000 };

NAM void add(const nam_space *s, uint32_t *cell, uint32_t amount) { *cell += amount; }

typedef struct {
    nam_device *device;
    nam_vec(uint32_t) shared;
    uint32_t id;
    bool right;
} worker;

static atomic_uint errors;

static void count_error(const nam_error *error, void *user) { errors++; }

static bool all_equal(nam_vec(uint32_t) v, uint32_t *host, uint32_t expected) {
    bool equal = nam_read(v, host) == NAM_OK;
    for (size_t i = 0; equal && i < v.len; i++) equal = host[i] == expected;
    return equal;
}

/* Threads race to fuse the same two dispatches. */
static bool replay_and_add_up(nam_device *device, nam_vec(uint32_t) v) {
    nam_vec(uint32_t) sum = nam_vec_new(device, uint32_t, 1);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, add, nam_gpu_x(v.len), v.cells, 0);
    nam_step step = nam_flow_step(flow);
    nam_run(flow, add, nam_gpu_x(v.len), v.cells, 1);
    nam_reduce(flow, sum, NAM_SUM, v);
    nam_replay *replay = nam_flow_keep(flow);
    uint32_t first = 0, second = 0;
    bool right = !nam_replay_run(replay) && !nam_read(sum, &first) &&
                 !nam_replay_update(replay, step, add, v.cells, 2) && !nam_replay_run(replay) &&
                 !nam_read(sum, &second);
    nam_replay_free(replay);
    nam_vec_free(&sum);
    return right && second - first == 3 * v.len;
}

static bool one_round(const worker *w, uint32_t round, uint32_t *host) {
    size_t len = round % 10 ? LEN : LARGE;
    for (size_t i = 0; i < len; i++) host[i] = w->id;
    nam_vec(uint32_t) own = nam_vec_from(w->device, uint32_t, host, len), doomed = nam_vec_clone(own);
    nam_flow *flow = nam_flow_begin(w->device);
    nam_mark start = nam_flow_mark(flow);
    nam_run(flow, add, nam_gpu_x(len), doomed.cells, round);
    nam_run(flow, add, nam_gpu_x(LEN), w->shared.cells, 1);
    nam_copy(flow, own, doomed);
    nam_vec_free(&doomed);
    nam_mark end = nam_flow_mark(flow);
    bool right = !nam_flow_end(flow) && all_equal(own, host, w->id + round) && nam_elapsed(start, end) >= 0;
    if (round % 8 == 0) right = right && !nam_vec_resize(&own, 2 * len) && !nam_wait(w->device);
    if (round % 4 == 1) right = right && replay_and_add_up(w->device, own);
    nam_vec_free(&own);
    /* Each thread has its own last error. */
    nam_read(nam_sub(w->shared.slice, w->id + 1, 0), host);
    char range[32];
    snprintf(range, sizeof range, "[%u, 0)", w->id + 1);
    return right && strstr(nam_last_error()->message, range);
}

static void *work(void *argument) {
    worker *w = argument;
    uint32_t *host = malloc(LARGE * sizeof *host);
    nam_device *own = nam_open(&(nam_options){.on_error = count_error}); /* takes the errors that name no device */
    w->right = host && own;
    for (uint32_t round = 0; w->right && round < ROUNDS; round++) w->right = one_round(w, round, host);
    nam_close(own);
    free(host);
    return NULL;
}

static void threads_share_devices(void **state) {
    nam_device *devices[] = {test_device, open_lesser(STAGED_MEMORY, (nam_options){0})};
    nam_vec(uint32_t) shared[] = {nam_vec_new(devices[0], uint32_t, LEN), nam_vec_new(devices[1], uint32_t, LEN)};
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){devices[i % 2], shared[i % 2], 1000 * i, false};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < THREADS; i++) assert_true(workers[i].right);
    for (int i = 0; i < 2; i++) assert_true(all_equal(shared[i], (uint32_t[LEN]){0}, THREADS / 2 * ROUNDS));
    assert_true(errors == THREADS * ROUNDS && test_errors.count == 0);
    nam_close(devices[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_devices)};
    return RUN_DEVICE_TESTS(tests);
}
