/* Globals whose addresses one launch stores in a vector, and another follows. */
#include "common.h"

#include <stdlib.h>

enum { CELLS = 300 };

typedef struct {
    float albedo;
    int kind;
} material;

typedef struct {
    const material *surface;
    const int *weight;
} shape;
NAM_TYPE(shape);

material materials[3];
int weights[CELLS];

NAM void assign(const nam_space *s, shape *out) { *out = (shape){&materials[s->x % 3], &weights[s->x]}; }
NAM void shade(const nam_space *s, const shape *in, uint32_t *out) { *out = in->surface->kind * 1000 + *in->weight; }
NAM void by_name(const nam_space *s, uint32_t *out) { *out = materials[s->x % 3].kind * 1000 + weights[s->x]; }

static nam_vec(shape) shapes;
static nam_vec(uint32_t) shades;

static void set_globals(int round) {
    for (int i = 0; i < 3; i++) materials[i].kind = round + i;
    for (int i = 0; i < CELLS; i++) weights[i] = round * i % 1000;
}

static void check_shades(void) {
    uint32_t got[CELLS], expected;
    assert_ok(nam_read(shades, got));
    for (size_t x = 0; x < CELLS; x++) {
        nam_space cell = nam_cpu_x(x, CELLS);
        shape own;
        assign(&cell, &own), shade(&cell, &own, &expected);
        assert_int_equal(got[x], expected);
    }
}

static int store_addresses(void **state) {
    shapes = nam_vec_new(test_device, shape, CELLS);
    shades = nam_vec_new(test_device, uint32_t, CELLS);
    set_globals(1);
    return RUN_FLOW(test_device, nam_run(flow, assign, nam_gpu_x(CELLS), shapes.cells));
}

static int free_vectors(void **state) {
    nam_vec_free(&shapes), nam_vec_free(&shades);
    return 0;
}

static void record_shade(nam_flow *flow) { nam_run(flow, shade, nam_gpu_x(CELLS), shapes.cells, shades.cells); }

static void they_lead_to_the_present_value(void **state) {
    for (int round = 1; round < 4; round++) {
        set_globals(round);
        assert_ok(RUN_FLOW(test_device, record_shade(flow)));
        check_shades();
    }
}

static void submitted_work_keeps_the_value_that_it_had(void **state) {
    nam_vec(uint32_t) later = nam_vec_new(test_device, uint32_t, CELLS);
    assert_ok(RUN_FLOW(test_device, record_shade(flow)));
    set_globals(2);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, shade, nam_gpu_x(CELLS), shapes.cells, later.cells)));
    assert_int_equal(element(later, 1), 3002);
    set_globals(1);
    check_shades();
    nam_vec_free(&later);
}

static void a_replay_sees_each_change(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    record_shade(flow);
    nam_replay *replay = nam_flow_keep(flow);
    for (int round = 1; round < 4; round++) {
        set_globals(round);
        assert_ok(nam_replay_run(replay));
        check_shades();
    }
    nam_replay_free(replay);
}

static void only_a_name_may_have_two_values_in_one_flow(void **state) {
    assert_ok(RUN_FLOW(test_device, record_shade(flow), set_globals(2),
                       nam_run(flow, by_name, nam_gpu_x(CELLS), shades.cells)));
    check_shades();
    assert_int_equal(RUN_FLOW(test_device, record_shade(flow), set_globals(3), record_shade(flow)),
                     NAM_ERROR_OPEN_FLOW);
    assert_ok(RUN_FLOW(test_device, record_shade(flow)));
    check_shades();
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, store_addresses, free_vectors)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(they_lead_to_the_present_value), TEST(submitted_work_keeps_the_value_that_it_had),
        TEST(a_replay_sees_each_change), TEST(only_a_name_may_have_two_values_in_one_flow)};
    int failures = RUN_DEVICE_TESTS(tests);
    setenv("NAM_DISABLE", "unified-memory", true);
    return failures + RUN_DEVICE_TESTS(tests);
}
