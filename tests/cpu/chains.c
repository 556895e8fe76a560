/* Which dispatches the cpu device takes block by block through the cache. Direct calls are the oracle. */
#include "../fusion/counts.h"
#include "../runtime/common.h"

#include <assert.h>

enum { WIDTH = 1001, HEIGHT = 37, CELLS = WIDTH * HEIGHT, SPARE = 5000, LENGTH = CELLS + SPARE, VECTORS = 3 };

static nam_vec(uint32_t) vectors[VECTORS];
static uint32_t wanted[VECTORS][LENGTH];
static nam_flow *flow;

static NAM void mix(const nam_space *s, const uint32_t *in, uint32_t *out) { *out = *out * 3 + *in + (uint32_t)s->y; }

static NAM void mirror(const nam_space *s, nam_slice(uint32_t) in, uint32_t *out) {
    *out += in.ptr[CELLS - 1 - nam_index(s)];
}

static NAM void halve(const nam_space *s, uint16_t *half) { *half /= 2; }

static NAM void insist(const nam_space *s, uint32_t *cell) {
    assert(*cell != 77);
    ++*cell;
}

#define AT(i) ((nam_space[]){nam_cpu_xy((i) % WIDTH, (i) / WIDTH, WIDTH, HEIGHT)})

static void run_mix(size_t from, size_t offset, size_t to, size_t height) {
    nam_run(flow, mix, nam_gpu_xy(WIDTH, height), vectors[from].cells + offset, vectors[to].cells);
    for (size_t i = 0; i < WIDTH * height; i++) mix(AT(i), &wanted[from][offset + i], &wanted[to][i]);
}

static void run_mirror(size_t from, size_t to) {
    nam_run(flow, mirror, nam_gpu_xy(WIDTH, HEIGHT), vectors[from].slice, vectors[to].cells);
    for (size_t i = 0; i < CELLS; i++) mirror(AT(i), (nam_slice(uint32_t)){wanted[from], LENGTH}, &wanted[to][i]);
}

static void begin(nam_device *device) {
    rng r = {13};
    for (size_t v = 0; v < VECTORS; v++) {
        for (size_t i = 0; i < LENGTH; i++) wanted[v][i] = (uint32_t)rng_next(&r);
        vectors[v] = nam_vec_from(device, uint32_t, wanted[v], LENGTH);
    }
    flow = nam_flow_begin(device);
}

static void end(nam_device *device, size_t chained) {
    static uint32_t got[LENGTH];
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_wait(device));
    for (size_t v = 0; v < VECTORS; v++) {
        assert_ok(nam_read(vectors[v], got));
        assert_memory_equal(got, wanted[v], sizeof got);
        nam_vec_free(&vectors[v]);
    }
    assert_int_equal(take_counts(device).fused, chained);
}

static void cells_are_chained(void **state) {
    begin(test_device);
    run_mirror(0, 1);
    for (size_t i = 0; i < 19; i++) run_mix(1 + i % 2, 0, 2 - i % 2, HEIGHT);
    end(test_device, 20);
}

static void other_cells_elements_are_not(void **state) {
    begin(test_device);
    run_mix(0, 0, 1, HEIGHT);
    run_mirror(1, 2);
    run_mix(0, 0, 1, HEIGHT);
    run_mix(1, SPARE, 2, HEIGHT);
    run_mix(2, 0, 0, HEIGHT - 1);
    end(test_device, 0);
}

static void other_element_sizes_are_not(void **state) {
    begin(test_device);
    nam_run(flow, halve, nam_gpu_xy(WIDTH, HEIGHT), (uint16_t *)vectors[0].cells);
    for (size_t i = 0; i < CELLS / 2; i++) wanted[0][i] = wanted[0][i] >> 1 & 0x7FFF7FFF;
    wanted[0][CELLS / 2] -= ((wanted[0][CELLS / 2] & 0xFFFF) + 1) / 2;
    run_mix(0, 0, 1, HEIGHT);
    end(test_device, 0);
}

/* The fault to report is the earlier nam's. */
static void nams_that_may_fail_are_not(void **state) {
    begin(test_device);
    for (size_t round = 0; round < 2; round++) {
        nam_run(flow, insist, nam_gpu_xy(WIDTH, HEIGHT), vectors[0].cells);
        for (size_t i = 0; i < CELLS; i++) insist(AT(i), &wanted[0][i]);
    }
    end(test_device, 0);
}

static void it_can_be_disabled(void **state) {
    nam_device *device = open_lesser("fusion", (nam_options){0});
    begin(device);
    run_mix(0, 0, 1, HEIGHT);
    run_mix(1, 0, 2, HEIGHT);
    end(device, 0);
    nam_close(device);
}

int main(void) {
    setenv("NAM_DEVICE", "cpu", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_are_chained),           cmocka_unit_test(other_cells_elements_are_not),
        cmocka_unit_test(other_element_sizes_are_not), cmocka_unit_test(nams_that_may_fail_are_not),
        cmocka_unit_test(it_can_be_disabled),
    };
    return RUN_DEVICE_TESTS(tests);
}
