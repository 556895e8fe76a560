/* Under --private-globals each cell starts from the initial values, pointers among them. */
#include "harness.h"

int counts[30] = {[3] = 30, [29] = 7};
int *cursor = &counts[3];
static int *const last = &counts[29];

static NAM void advance(const nam_space *s, int *out) {
    static int calls;
    for (size_t i = 0; i < s->x; i++) *++cursor += ++calls;
    *out = *cursor + *last + counts[4];
}

static void cells_do_not_share_globals(void **state) {
    int got[20];
    nam_vec(int) out = nam_vec_new(test_device, int, 20);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, advance, nam_gpu_x(20), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    assert_int_equal(got[0], 37);
    for (int i = 1; i < 20; i++) assert_int_equal(got[i], i + 7 + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cells_do_not_share_globals)};
    return RUN_DEVICE_TESTS(tests);
}
