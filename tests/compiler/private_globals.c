/* Under --private-globals each cell starts from the host's values, initial pointers among them. */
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

static int even, odd;
static int *tallies[] = {&even, &odd, &even, &odd, &even, &odd, &even, &odd, &counts[29], &odd};

static NAM void tally(const nam_space *s, int *out) {
    for (size_t i = 0; i <= s->x; i++) ++*tallies[i];
    tallies[s->x] = &even;
    *out = 100 * even + 10 * odd + counts[29];
}

static void tables_repeat_their_pointers(void **state) {
    static const int expected[] = {107, 117, 217, 227, 327, 337, 437, 447, 448, 458};
    int got[10];
    nam_vec(int) out = nam_vec_new(test_device, int, 10);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, tally, nam_gpu_x(10), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    assert_memory_equal(got, expected, sizeof got);
}

static int filled[2000], step;

static NAM void consume(const nam_space *s, int *out) {
    filled[1999 - s->x] += step++;
    *out = filled[1999] + filled[1998] + step;
}

static void copies_start_from_the_hosts_values(void **state) {
    int got[2];
    filled[1999] = 100, filled[1998] = 20, step = 3;
    nam_vec(int) out = nam_vec_new(test_device, int, 2);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, consume, nam_gpu_x(2), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    assert_memory_equal(got, ((int[]){127, 127}), sizeof got);
    assert_int_equal(step, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(copies_start_from_the_hosts_values),
                                       cmocka_unit_test(cells_do_not_share_globals),
                                       cmocka_unit_test(tables_repeat_their_pointers)};
    return RUN_DEVICE_TESTS(tests);
}
