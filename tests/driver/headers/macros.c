/* The public macros, in the subset of C11 that is C++17 too. */
#include "nams.h"

#include <stdio.h>

static int failures, evaluations;

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : (void)(failures++, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))

static void count(void) { evaluations++; }

#define COUNTED(...) (count(), __VA_ARGS__)

/* The statement must evaluate this many COUNTED arguments. */
#define EVALUATES(expected, ...) \
    evaluations = 0;             \
    __VA_ARGS__;                 \
    CHECK(evaluations == (expected))

#ifdef __cplusplus
#define LITERAL(T) T
#else
#define LITERAL(T) (T)
#endif

static void vectors_evaluate_arguments_once(nam_device *device) {
    int host[6] = {1, 2, 3, 4, 0, 0};
    EVALUATES(2, nam_vec(int) zeros = nam_vec_new(COUNTED(device), int, COUNTED(4)));
    EVALUATES(3, nam_vec(int) v = nam_vec_from(COUNTED(device), int, COUNTED(host), COUNTED(4)));
    EVALUATES(1, nam_vec(int) copy = nam_vec_clone(COUNTED(v)));
    EVALUATES(2, nam_vec_resize(COUNTED(&copy), COUNTED(5)));
    EVALUATES(3, nam_vec_append(COUNTED(&copy), COUNTED(host + 1), COUNTED(1)));
    EVALUATES(3, nam_slice_mut(int) part = nam_sub(COUNTED(copy.slice_mut), COUNTED(0), COUNTED(1)));
    EVALUATES(2, CHECK(nam_write(COUNTED(part), COUNTED(host + 3)) == NAM_OK));
    EVALUATES(2, CHECK(nam_read(COUNTED(copy), COUNTED(host)) == NAM_OK));
    EVALUATES(1, int *address = nam_address(COUNTED(v.ptr)));
    EVALUATES(1, nam_vec_free(COUNTED(&zeros)));
    CHECK(host[0] == 4 && host[1] == 2 && host[4] == 0 && host[5] == 2);
    CHECK(address && !zeros.ptr);
}

static void flows_evaluate_arguments_once(nam_device *device) {
    int host[4] = {1, 2, 3, 4};
    nam_vec(int) v = nam_vec_from(device, int, host, 4), w = nam_vec_new(device, int, 4);
    EVALUATES(1, nam_flow *flow = nam_flow_begin(COUNTED(device)));
    EVALUATES(1, nam_mark start = nam_flow_mark(COUNTED(flow)));
    EVALUATES(2, nam_space space = nam_tiled(COUNTED(nam_gpu_x(4)), COUNTED(4)));
    EVALUATES(4, nam_run(COUNTED(flow), COUNTED(reverse), COUNTED(space), COUNTED(v.cells), NAM_TILE_MEM));
    EVALUATES(3, nam_copy(COUNTED(flow), COUNTED(w), COUNTED(v.slice)));
    EVALUATES(3, nam_fill(COUNTED(flow), COUNTED(nam_sub(w.slice_mut, 3, 4)), COUNTED(9)));
    EVALUATES(2, nam_run_unchecked(COUNTED(flow), clear, nam_gpu_x(1), COUNTED(w.slice_mut)));
    nam_mark end = nam_flow_mark(flow);
    EVALUATES(1, CHECK(nam_flow_end(COUNTED(flow)) == NAM_OK));
    EVALUATES(2, CHECK(nam_elapsed(COUNTED(start), COUNTED(end)) >= 0));
    EVALUATES(1, CHECK(nam_wait(COUNTED(device)) == NAM_OK));
    CHECK(nam_read(w, host) == NAM_OK && host[0] == 0 && host[1] == 3 && host[2] == 2 && host[3] == 9);
}

static void views_may_be_const(nam_device *device) {
    const int host[4] = {1, 2, 3, 4};
    const nam_vec(int) v = nam_vec_new(device, int, 4), total = nam_vec_new(device, int, 1);
    const nam_slice(int) all = v.slice;
    const nam_slice_mut(int) writable = v.slice_mut;
    CHECK(nam_write(writable, host) == NAM_OK);
    const nam_vec(int) copy = nam_vec_clone(v);
    nam_flow *flow = nam_flow_begin(device);
    nam_fill(flow, copy, 7);
    nam_copy(flow, nam_sub(writable, 0, 1), nam_sub(copy.slice, 0, 1));
    nam_run(flow, sum, nam_gpu_x(2), nam_sub(nam_sub(all, 0, 3), 0, 2), total.atomic);
    nam_run(flow, idle, nam_gpu_x(1));
    int result = 0;
    CHECK(nam_flow_end(flow) == NAM_OK && nam_read(total.slice_atomic, &result) == NAM_OK && result == 9);
}

static void arguments_may_be_literals(nam_device *device) {
    nam_vec(point) points = nam_vec_new(device, point, 2);
    nam_vec(pair) pairs = nam_vec_new(device, pair, 2);
    const pair value = {5, 6};
    nam_flow *flow = nam_flow_begin(device);
    nam_fill(flow, points, LITERAL(point){1, 2});
    nam_fill(flow, pairs, value);
    nam_run(flow, shift, nam_gpu_x(2), points.cells, LITERAL(point){10, 20});
    point moved[2];
    pair filled[2];
    CHECK(nam_flow_end(flow) == NAM_OK);
    CHECK(nam_read(points, moved) == NAM_OK && moved[1].x == 11 && moved[1].y == 22);
    CHECK(nam_read(pairs, filled) == NAM_OK && filled[1][0] == 5 && filled[1][1] == 6);
#ifndef __cplusplus
    int host[4];
    nam_vec(int) v = nam_vec_from(device, int, (int[]){1, 2}, 2);
    CHECK(nam_vec_append(&v, (int[]){3, 4}, 2) == NAM_OK);
    CHECK(nam_write(nam_sub(v.slice_mut, 1, 3), (int[]){8, 9}) == NAM_OK);
    CHECK(nam_read(v, host) == NAM_OK && host[0] == 1 && host[1] == 8 && host[2] == 9 && host[3] == 4);
#endif
}

#define ELEMENT real

static void aliases_share_a_family(nam_device *device) {
    nam_vec(int32_t) ints = nam_vec_new(device, int, 1);
    nam_vec(uint64_t) sizes = nam_vec_new(device, size_t, 2);
    nam_vec(float) floats = nam_vec_new(device, ELEMENT, 3);
    nam_vec(bool) flags = nam_vec_new(device, bool, 4);
    nam_slice_atomic(uintptr_t) shared = sizes.slice_atomic;
    nam_slice(real) reals = floats.slice;
    CHECK(ints.len == 1 && shared.len == 2 && reals.len == 3 && flags.len == 4);
}

static void vectors_hold_bfloat16(nam_device *device) {
    nam_vec(nam_bf16) v = nam_vec_new(device, nam_bf16, 3);
    nam_flow *flow = nam_flow_begin(device);
    nam_fill(flow, v, nam_bf16_from(259.0f));
    nam_bf16 host[3];
    CHECK(nam_flow_end(flow) == NAM_OK && nam_read(v, host) == NAM_OK && nam_bf16_to(host[2]) == 260.0f);
}

static void matrices_multiply(nam_device *device) {
    nam_vec(nam_bf16) a = nam_vec_new(device, nam_bf16, 6);
    nam_vec(float) b = nam_vec_new(device, float, 3), c = nam_vec_new(device, float, 2);
    nam_flow *flow = nam_flow_begin(device);
    nam_fill(flow, a, nam_bf16_from(2.0f));
    nam_fill(flow, b, 5.0f);
    nam_matmul(flow, c, a, b, .m = 2, .n = 1, .k = 3);
    nam_matmul_fast(flow, c.slice_mut, b.slice, a, .m = 1, .n = 2, .k = 3, .transpose_b = true, .accumulate = true);
    float host[2];
    CHECK(nam_flow_end(flow) == NAM_OK && nam_read(c, host) == NAM_OK && host[1] == 60.0f);
}

int main(void) {
    nam_device *device = nam_open(NULL);
    if (!device) return 1;
    vectors_evaluate_arguments_once(device);
    flows_evaluate_arguments_once(device);
    views_may_be_const(device);
    arguments_may_be_literals(device);
    aliases_share_a_family(device);
    vectors_hold_bfloat16(device);
    matrices_multiply(device);
    CHECK(nam_last_error()->code == NAM_OK);
    nam_close(device);
    if (!failures) puts("all passed");
    return failures != 0;
}
