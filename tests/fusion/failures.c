/* Each allocation and Vulkan call at the end of a fusable flow fails in turn. The flow then fails as a whole, or runs
 * right, fused or not, and nothing leaks. */
#include "../runtime/common.h"
#include "../runtime/spy.h"
#include "counts.h"

enum { CELLS = 37, FACTOR = 3 };

static NAM void scale(const nam_space *s, uint32_t *x, uint32_t by) { *x *= by; }
static NAM void shift(const nam_space *s, uint32_t *x) { *x += (uint32_t)s->x; }

/* Returns whether that call was reached. */
static bool survives_failure(long call, unsigned *unfused) {
    nam_device *device = open_lesser("fusion-thresholds", (nam_options){0});
    nam_vec(uint32_t) x = nam_vec_new(device, uint32_t, CELLS);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, shift, nam_gpu_x(CELLS), x.cells);
    nam_run(flow, scale, nam_gpu_x(CELLS), x.cells, FACTOR);
    unsigned errors = test_errors.count;
    spy.failures = 0;
    spy.fail_in = call;
    bool ran = !nam_flow_end(flow);
    spy.fail_in = 0;
    assert_int_equal(test_errors.count - errors, !ran);
    assert_int_equal(element(x, CELLS - 1), ran ? FACTOR * (CELLS - 1) : 0);
    bool is_fused = take_counts(device).fused;
    assert_true(is_fused || spy.failures);
    *unfused += ran && !is_fused;
    nam_close(device);
    return spy.failures;
}

static void failures_cost_only_time(void **state) {
    unsigned unfused = 0;
    survives_failure(0, &unfused);
    long blocks = spy.host_blocks, objects = spy.vulkan_objects;
    for (long call = 1; survives_failure(call, &unfused);) call++;
    assert_true(unfused > 10);
    assert_int_equal(spy.host_blocks, blocks);
    assert_int_equal(spy.vulkan_objects, objects);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(failures_cost_only_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
