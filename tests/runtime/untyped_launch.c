/* flow_launch by itself: given only the addresses of arguments, it runs a nam and makes all of nam_run's checks. */
#include "common.h"
#include "runtime/api/api.h"

enum { CELLS = 8 };

static NAM void scale(const nam_space *s, const uint32_t *in, uint32_t *out, uint32_t by) { *out = *in * by; }

static NAM void reverse(const nam_space *s, nam_slice_mut(uint32_t) all, NAM_TILE uint32_t tile[CELLS]) {
    tile[s->x] = all.ptr[s->x];
    nam_sync(s);
    all.ptr[s->x] = tile[CELLS - 1 - s->x];
}

static nam_vec(uint32_t) counting(void) {
    return nam_vec_from(test_device, uint32_t, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}, CELLS);
}

/* In a flow of its own. */
static nam_status launch(nam_function_ function, nam_space space, Arguments arguments) {
    nam_flow *handle = nam_flow_begin(test_device);
    Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    Kernel *kernel;
    nam_status status = flow_find_kernel(flow, function, "f", &kernel);
    flow_check(flow, (Site){0}, status ? status : flow_launch(flow, kernel, &space, arguments));
    return nam_flow_end(handle);
}

#define LAUNCH(nam, space, unchecked, ...) \
    launch((nam_function_)nam, space,      \
           (Arguments){(const void *[]){__VA_ARGS__}, COUNT_OF(((const void *[]){__VA_ARGS__})), unchecked})

#define assert_launch_fails(code, words, ...)                \
    do {                                                     \
        assert_int_equal(LAUNCH(__VA_ARGS__), code);         \
        assert_non_null(strstr(test_errors.message, words)); \
    } while (0)

static void runs_a_nam(void **state) {
    nam_vec(uint32_t) in = counting(), out = counting();
    uint32_t by = 3;
    void *tile = NAM_TILE_MEM;
    assert_ok(LAUNCH(scale, nam_gpu_x(CELLS), false, &in.cells, &out.cells, &by));
    assert_ok(LAUNCH(reverse, nam_tiled(nam_gpu_x(CELLS), CELLS), true, &out.slice_mut, &tile));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(element(out, i), by * (CELLS - 1 - i));
}

static void checks_what_a_prototype_would(void **state) {
    nam_vec(uint32_t) v = counting();
    uint32_t by = 3;
    nam_space space = nam_gpu_x(CELLS);
    assert_launch_fails(1011, "takes 3 arguments after the space, but was given 2", scale, space, false, &v.cells,
                        &v.cells);
    assert_launch_fails(1011, "was given 4", scale, space, false, &v.cells, &v.cells, &by, &by);
    assert_launch_fails(1011, "argument `by` of `scale` is NULL", scale, space, false, &v.cells, &v.cells, NULL);
    assert_launch_fails(1012, "`f` is not a nam", counting, space, false, &by);
    assert_int_equal(element(v, 1), 1);
}

static void checks_what_nam_run_does(void **state) {
    nam_vec(uint32_t) v = counting();
    uint32_t by = 3, *host = &by, *shifted = v.cells + 1;
    void *tile = NAM_TILE_MEM;
    nam_space space = nam_gpu_x(CELLS), tiled = nam_tiled(space, CELLS);
    assert_launch_fails(1007, "overlap", scale, nam_gpu_x(2), false, &v.cells, &shifted, &by);
    assert_launch_fails(1008, "has 8 elements", scale, nam_gpu_x(CELLS + 1), false, &v.cells, &v.cells, &by);
    assert_launch_fails(1011, "host memory", scale, space, false, &host, &v.cells, &by);
    assert_launch_fails(3003, "has a space of", scale, nam_gpu_x(SIZE_MAX), false, &v.cells, &v.cells, &by);
    assert_launch_fails(1009, "writable slice", reverse, tiled, false, &v.slice_mut, &tile);
    assert_launch_fails(1011, "pass NAM_TILE_MEM", reverse, tiled, true, &v.slice_mut, &v.cells);
    assert_launch_fails(1013, "has no tile", reverse, space, true, &v.slice_mut, &tile);
    assert_int_equal(element(v, 1), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_a_nam), cmocka_unit_test(checks_what_a_prototype_would),
                                       cmocka_unit_test(checks_what_nam_run_does)};
    return RUN_DEVICE_TESTS(tests);
}
