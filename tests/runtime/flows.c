/* Work behaves as if run in order: random flows against direct calls, stored pointers, stacks, faults and printing. */
#include "common.h"

#include <assert.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    uint32_t *target;
} hop;
NAM_TYPE(hop);

NAM void mix(const nam_space *s, const uint32_t *in, uint32_t *out, uint32_t key) {
    *out = (*out ^ key) * 2654435761u + *in;
}
NAM void reverse(const nam_space *s, nam_slice(uint32_t) in, uint32_t *out) { *out = in.ptr[in.len - 1 - s->x] + 1; }
NAM void total(const nam_space *s, const uint32_t *in, _Atomic uint32_t *sum) { atomic_fetch_add(sum, *in); }
NAM void point_at(const nam_space *s, hop *from, uint32_t *to) { from->target = to; }
NAM void load(const nam_space *s, const hop *from, uint32_t *out) { *out = *from->target; }
NAM void store(const nam_space *s, const hop *to, uint32_t value) { *to->target += value; }

#define CALL_DIRECTLY(nam, count, ...)         \
    for (size_t i = 0; i < (count); i++) {     \
        nam_space point = nam_cpu_x(i, count); \
        nam(&point, __VA_ARGS__);              \
    }

enum { VECTORS = 4, LEN = 512 };

typedef struct {
    nam_vec(uint32_t) v[VECTORS];
    nam_vec(hop) links; /* to the elements of v[0] */
    uint32_t model[VECTORS][LEN];
} world;

static void record_random(nam_flow *flow, world *w, rng *r) {
    size_t from = rng_below(r, VECTORS), to = 1 + rng_below(r, VECTORS - 1), len = 33 + rng_below(r, 100);
    size_t source = rng_below(r, LEN / 2 - len), target = LEN / 2 + rng_below(r, LEN / 2 - len);
    if (rng_below(r, 2)) source += LEN / 2, target -= LEN / 2;
    nam_slice(uint32_t) in = nam_sub(w->v[from].slice, source, source + len);
    nam_slice_mut(uint32_t) out = nam_sub(w->v[to].slice_mut, target, target + len);
    uint32_t *model_in = w->model[from] + source, *model_out = w->model[to] + target, key = (uint32_t)rng_next(r);
    switch (rng_below(r, 8)) {
    case 0:
        nam_copy(flow, out, in);
        memcpy(model_out, model_in, len * sizeof key);
        break;
    case 1:
        nam_fill(flow, out, key);
        for (size_t i = 0; i < len; i++) model_out[i] = key;
        break;
    case 2:
        nam_run(flow, reverse, nam_gpu_x(len), in, out.ptr);
        CALL_DIRECTLY(reverse, len, (nam_slice(uint32_t)){model_in, len}, model_out + i);
        break;
    case 3:
        nam_run(flow, total, nam_gpu_x(len), in.ptr, w->v[to].atomic + target);
        CALL_DIRECTLY(total, len, model_in + i, (_Atomic uint32_t *)model_out);
        break;
    case 4:
        nam_run(flow, load, nam_gpu_x(len), w->links.cells + source, out.ptr);
        memcpy(model_out, w->model[0] + source, len * sizeof key);
        break;
    case 5:
        nam_run_unchecked(flow, store, nam_gpu_x(len), w->links.cells + target, key);
        CALL_DIRECTLY(store, len, &(hop){w->model[0] + target + i}, key);
        break;
    default:
        nam_run(flow, mix, nam_gpu_x(len), in.ptr, out.ptr, key);
        CALL_DIRECTLY(mix, len, model_in + i, model_out + i, key);
    }
}

static void random_flows_match_direct_calls(void **state) {
    world w = {.links = nam_vec_new(test_device, hop, LEN)};
    for (int i = 0; i < VECTORS; i++) w.v[i] = nam_vec_new(test_device, uint32_t, LEN);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, point_at, nam_gpu_x(LEN), w.links.cells, w.v[0].cells)));
    rng r = {3};
    for (int round = 0; round < 80; round++) {
        nam_flow *flow = nam_flow_begin(test_device);
        for (uint64_t n = rng_below(&r, 90); n; n--) record_random(flow, &w, &r);
        assert_ok(nam_flow_end(flow));
        uint32_t got[LEN];
        size_t which = rng_below(&r, VECTORS);
        if (round % 4 == 1) {
            for (int i = 0; i < LEN; i++) w.model[which][i] = (uint32_t)rng_next(&r);
            assert_ok(nam_write(w.v[which], w.model[which]));
        } else if (round % 4 > 1) {
            assert_ok(nam_read(w.v[which], got));
            assert_memory_equal(got, w.model[which], sizeof got);
        }
    }
}

static void a_freed_vector_outlasts_flows_that_may_point_at_it(void **state) {
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, 1),
                      target = nam_vec_from(test_device, uint32_t, (uint32_t[]){6}, 1);
    nam_vec(hop) links = nam_vec_from(test_device, hop, &(hop){nam_address(target.ptr)}, 1);
    assert_ok(nam_wait(test_device));
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, load, nam_gpu_x(1), links.cells, out.cells);
    nam_vec_free(&target);
    assert_non_null(nam_vec_new(test_device, uint32_t, 1).ptr);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(element(out, 0), 6);
}

NAM void shuffle(const nam_space *s, uint32_t *cell, uint32_t count) {
    uint32_t values[count];
    for (uint32_t i = 0; i < count; i++) values[i * 7 % count] = (uint32_t)nam_index(s) + i;
    *cell += values[nam_index(s) % count];
}

static void stacks_are_reused_in_batches(void **state) {
    enum { W = 150, H = 70, CELLS = W * H };
    static uint32_t got[2 * CELLS];
    nam_device *device = open_lesser("large-limits", (nam_options){0}); /* room for a thousand stacks */
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 2 * CELLS);
    assert_ok(RUN_FLOW(device, nam_run(flow, shuffle, nam_gpu_xy(W, H), v.cells, 10);
                       nam_run(flow, shuffle, nam_gpu_xy(W, H), v.cells + CELLS, 11)));
    assert_ok(nam_read(v, got));
    for (size_t i = 0; i < COUNT_OF(got); i++) {
        nam_space point = nam_cpu_xy(i % W, i / W % H, W, H);
        uint32_t expected = 0;
        shuffle(&point, &expected, 10 + (i >= CELLS));
        assert_int_equal(got[i], expected);
    }
    nam_close(device);
}

NAM void tabulate(const nam_space *s, uint32_t *cell) {
    uint32_t table[3000];
    for (uint32_t i = 0; i < 3000; i++) table[i] = i * *cell;
    *cell = table[*cell];
}

static void a_stack_that_is_too_small_is_an_error(void **state) {
    nam_device *device = open_lesser("", (nam_options){.stack_bytes = 1024});
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 1);
    assert_int_equal(RUN_FLOW(device, nam_run(flow, tabulate, nam_gpu_x(1), v.cells)), NAM_ERROR_STACK_OVERFLOW);
    assert_non_null(strstr(test_errors.message, "nam_options.stack_bytes is 1024"));
    assert_ok(RUN_FLOW(device, nam_run(flow, shuffle, nam_gpu_x(1), v.cells, 1000)));
    assert_int_equal(nam_wait(device), NAM_ERROR_STACK_OVERFLOW);
    assert_non_null(strstr(test_errors.message, "in `shuffle`, in cell (0, 0, 0), which has 1024 bytes"));
    nam_close(device);
}

enum { ASSERT_LINE = __LINE__ + 3 };
NAM void insist(const nam_space *s, uint32_t *cell) {
    *cell = 1;
    assert(s->x != 3 || s->y != 2);
}

static void a_fault_lasts_until_a_wait_returns_it(void **state) {
    uint32_t got[20];
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 20), other = nam_vec_clone(v);
    unsigned before = test_errors.count;
    assert_ok(RUN_FLOW(test_device, nam_run(flow, insist, nam_gpu_xy(5, 4), v.cells)));
    assert_int_equal(nam_read(v, got), NAM_ERROR_ABORTED);
    assert_int_equal(nam_read(other, got), NAM_ERROR_ABORTED);
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    check_error(before, NAM_ERROR_ABORTED, ASSERT_LINE, "in `insist`, in cell (3, 2, 0)");
    assert_true(strstr(nam_last_error()->file, "flows.c") && strstr(test_errors.message, "flows.c:"));
    assert_int_equal(element(v, 13), 1);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, insist, nam_gpu_xy(5, 2), v.cells)));
    assert_ok(nam_wait(test_device));
}

NAM void say(const nam_space *s, int number) { printf("%s %d\n", "line", number); }

/* What the wait writes to stdout and stderr. */
static void capture_wait(nam_device *device, char *text, size_t size) {
    FILE *file = tmpfile();
    fflush(stdout);
    int saved[] = {dup(1), dup(2)};
    for (int i = 0; i < 2; i++) dup2(fileno(file), i + 1);
    nam_status status = nam_wait(device);
    for (int i = 0; i < 2; i++) {
        dup2(saved[i], i + 1);
        close(saved[i]);
    }
    fseek(file, 0, SEEK_SET);
    text[fread(text, 1, size - 1, file)] = 0;
    fclose(file);
    assert_ok(status);
}

static void output_comes_in_order_at_the_next_wait(void **state) {
    char text[1024];
    nam_device *device = open_lesser(STAGED_MEMORY, (nam_options){.print_bytes = 100}); /* three records */
    assert_ok(RUN_FLOW(device, nam_run(flow, say, nam_gpu_x(1), 1); nam_run(flow, say, nam_gpu_x(2), 2)));
    assert_ok(RUN_FLOW(device, nam_run(flow, say, nam_gpu_x(1), 3)));
    capture_wait(device, text, sizeof text);
    assert_string_equal(text, "line 1\nline 2\nline 2\nline 3\n");
    assert_ok(RUN_FLOW(device, nam_run(flow, say, nam_gpu_x(10), 4)));
    capture_wait(device, text, sizeof text);
    assert_non_null(strstr(text, "line 4\nline 4\nline 4\nnam: warning: the output of 7 printf calls was dropped"));
    nam_close(device);
}

NAM void fuse(const nam_space *s, float *single, double *twice) {
    *single = fmaf(1 + *single, 1 - *single, -1);
    *twice = fma(1 + *twice, 1 - *twice, -1);
}

static void fma_rounds_once_with_or_without_the_probe(void **state) {
    const char *disable[] = {"", STAGED_MEMORY, "fused-fma,exact-div"};
    for (size_t i = 0; i < COUNT_OF(disable); i++) {
        float single = 0x1p-23f;
        double twice = 0x1p-52;
        nam_device *device = open_lesser(disable[i], (nam_options){0});
        nam_vec(float) a = nam_vec_from(device, float, &single, 1);
        nam_vec(double) b = nam_vec_from(device, double, &twice, 1);
        assert_ok(RUN_FLOW(device, nam_run(flow, fuse, nam_gpu_x(1), a.cells, b.cells)));
        assert_true(!nam_read(a, &single) && !nam_read(b, &twice) && single == -0x1p-46f && twice == -0x1p-104);
        nam_close(device);
    }
}

NAM void add_up(const nam_space *s, _Atomic uint64_t *sum) {
    if (s->x + 1 == s->size_x) atomic_fetch_add(sum, nam_index(s));
}

/* These two are too much for a software device. */
static void indices_pass_32_bits(void **state) {
    if (!nam_info(test_device)->is_gpu) skip();
    nam_vec(uint64_t) sum = nam_vec_new(test_device, uint64_t, 1);
    uint64_t got = 0;
    assert_ok(RUN_FLOW(test_device, nam_run(flow, add_up, nam_gpu_xy(UINT32_MAX, 3), sum.atomic)));
    assert_ok(nam_read(sum, &got));
    assert_int_equal(got, 6 * (uint64_t)UINT32_MAX - 3);
}

NAM void number(const nam_space *s, uint32_t *cell) { *cell += (uint32_t)(nam_index(s) >> 4); }

static void a_vector_may_have_16_gib(void **state) {
    const size_t side = 65537, len = side * side;
    const nam_device_info *info = nam_info(test_device);
    if (!info->is_gpu || info->max_vector_bytes < 4 * len || info->memory_bytes < 5 * len) skip();
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, len);
    assert_ok(RUN_FLOW(test_device, nam_fill(flow, v, 5); nam_run(flow, number, nam_gpu_xy(side, side), v.cells)));
    for (size_t i = 0; i <= 64; i++) assert_int_equal(element(v, (len - 1) * i / 64), 5 + ((len - 1) * i / 64 >> 4));
    nam_vec_free(&v);
}

int main(void) {
    const struct CMUnitTest anywhere[] = {
        cmocka_unit_test(a_freed_vector_outlasts_flows_that_may_point_at_it),
        cmocka_unit_test(random_flows_match_direct_calls),
        cmocka_unit_test(a_fault_lasts_until_a_wait_returns_it),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(stacks_are_reused_in_batches),
        cmocka_unit_test(a_stack_that_is_too_small_is_an_error),
        cmocka_unit_test(output_comes_in_order_at_the_next_wait),
        cmocka_unit_test(fma_rounds_once_with_or_without_the_probe),
        cmocka_unit_test(indices_pass_32_bits),
        cmocka_unit_test(a_vector_may_have_16_gib),
    };
    int failed = RUN_DEVICE_TESTS(anywhere);
    failed += cmocka_run_group_tests(anywhere, open_staged_device, close_test_device);
    return failed + RUN_DEVICE_TESTS(once);
}
