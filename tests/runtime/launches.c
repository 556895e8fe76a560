/* What nam_run refuses and allows, and the choice of a device. */
#include "common.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    nam_slice(uint32_t) table;
    const uint32_t *extra;
} sources;

typedef struct {
    uint32_t *target;
} hop;
NAM_TYPE(hop);

NAM void add(const nam_space *s, const uint32_t *in, uint32_t *out) { *out += *in; }
NAM void widen(const nam_space *s, const uint32_t *in, uint64_t *out) { *out = *in; }
NAM void spray(const nam_space *s, nam_slice_mut(uint32_t) out, const uint32_t *in) { out.ptr[s->x] = *in; }
NAM void poke(const nam_space *s, hop to) { to.target[s->x] = 7; }
NAM void follow(const nam_space *s, const hop *cell) { *cell->target = 8; }

NAM void gather(const nam_space *s, sources from, uint32_t *out) {
    *out = (from.table.len ? from.table.ptr[0] : 10) + (from.extra ? from.extra[-1] : 100);
}

NAM void count(const nam_space *s, _Atomic uint32_t *total, nam_slice_atomic(uint32_t) bins) {
    atomic_fetch_add(total, 1);
    atomic_fetch_add(&bins.ptr[0], 2);
}

NAM void swap(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t held[2]) {
    held[s->cell_x] = *cell;
    nam_sync(s);
    *cell = held[1 - s->cell_x];
}

NAM void hoard(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t held[5000]) {
    held[*cell] = 1;
    nam_sync(s);
    *cell = held[s->x];
}

NAM void halve(const nam_space *s, double *cell) { *cell *= 0.5; }

static void plain(const nam_space *s, uint32_t *out) { *out = 1; }

static nam_vec(uint32_t) ramp(nam_device *device) {
    return nam_vec_from(device, uint32_t, (uint32_t[]){1, 2, 3, 4, 5, 6, 7, 8}, 8);
}

// clang-format off
static void the_borrow_rules_refuse(void **state) {
    nam_vec(uint32_t) a = ramp(test_device), b = ramp(test_device);
    nam_vec(hop) links = nam_vec_new(test_device, hop, 1);
    nam_space one = nam_gpu_x(1), four = nam_gpu_x(4);
    sources whole = {.extra = a.ptr + 7};
    assert_refused(1007, "`in` and `out` of `add` overlap", nam_run(flow, add, four, a.cells + 3, a.cells));
    assert_refused(1007, "[0, 16) and [0, 32)", nam_run(flow, widen, four, a.cells, (uint64_t *)a.cells));
    assert_refused(1007, "`from.extra` and `out`", nam_run(flow, gather, one, whole, a.cells));
    assert_refused(1007, "`out` is writable", nam_run_unchecked(flow, spray, one, a.slice_mut, a.cells));
    assert_refused(1008, "3 elements, but the space has 4 cells", nam_run(flow, add, four, a.cells + 5, b.cells));
    assert_refused(1008, "`out` of `add` has 0 elements", nam_run(flow, add, one, a.cells, b.cells + 100));
    assert_refused(1009, "`out` of `spray` is a writable slice", nam_run(flow, spray, one, a.slice_mut, b.cells));
    assert_refused(1009, "`to.target` of `poke` is a writable pointer", nam_run(flow, poke, one, (hop){a.ptr}));
    assert_refused(1009, "stored in a vector", nam_run(flow, follow, one, links.cells));
}

static void bad_arguments_are_refused(void **state) {
    nam_device *other = open_lesser("", (nam_options){0});
    nam_vec(uint32_t) a = ramp(test_device), foreign = ramp(other), gone = ramp(test_device), stale = gone, none = {0};
    nam_space one = nam_gpu_x(1), pair = nam_tiled(nam_gpu_x(2), 2);
    uint32_t host = 0, *odd = (uint32_t *)((char *)a.cells + 2), *address = nam_address(a.ptr);
    sources cut = {.table = nam_sub(a.slice, 5, 4)}, stretched = {.table = {a.ptr + 1, 8}};
    assert_refused(1011, "host memory", nam_run(flow, add, one, &host, a.cells));
    assert_refused(1011, "nam_address", nam_run(flow, add, one, address, a.cells));
    assert_refused(1011, "another device", nam_run(flow, add, one, foreign.cells, a.cells));
    assert_refused(1011, "byte 2 of its vector", nam_run(flow, add, one, odd, a.cells + 4));
    assert_refused(1011, "`out` of `spray` is NULL", nam_run_unchecked(flow, spray, one, none.slice_mut, a.cells));
    assert_refused(1011, "is NAM_TILE_MEM", nam_run(flow, swap, pair, NAM_TILE_MEM, NAM_TILE_MEM));
    assert_refused(1011, "`held` of `swap` is tile memory", nam_run(flow, swap, pair, a.cells, a.cells));
    assert_refused(1011, "freed", nam_fill(flow, gone, 1); nam_vec_free(&gone); nam_fill(flow, stale, 2));
    assert_refused(1012, "`plain` is not a nam", nam_run(flow, plain, one, a.cells));
    assert_refused(1013, "has no tile", nam_run(flow, swap, nam_gpu_x(2), a.cells, NAM_TILE_MEM));
    assert_refused(2005, "`from.table` of `gather` is the range [5, 4)", nam_run(flow, gather, one, cut, a.cells));
    assert_refused(2005, "8 elements of 4 bytes from byte 4", nam_run(flow, gather, one, stretched, a.cells));
    assert_refused(3003, "4294967296 x 1 x 1", nam_run(flow, add, nam_gpu_x(1ul << 32), a.cells, a.cells));
    assert_refused(3003, "tile of 0 x 1 x 1", nam_run(flow, add, nam_tiled(one, 0), a.cells, a.cells));
    nam_run(NULL, add, one, a.cells, a.cells);
    assert_fails(1011, "flow of nam_flow_end is NULL", nam_flow_end(NULL));
    assert_int_equal(element(a, 0), 1);
    nam_close(other);
}
// clang-format on

static void the_borrow_rules_allow(void **state) {
    nam_vec(uint32_t) a = ramp(test_device), b = ramp(test_device);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add, nam_gpu_x(8), a.cells, a.cells);
    nam_run(flow, add, nam_gpu_x(4), a.cells, a.cells + 4);
    nam_run(flow, add, nam_gpu_xy(5, 0), a.cells + 8, a.cells + 8);
    nam_run(flow, count, nam_gpu_x(10), b.atomic, b.slice_atomic);
    nam_run(flow, gather, nam_gpu_x(1), (sources){0}, b.cells + 1);
    nam_run(flow, gather, nam_gpu_x(1), (sources){a.slice, a.ptr + 8}, b.cells + 2);
    nam_run_unchecked(flow, poke, nam_gpu_x(1), (hop){b.ptr + 3});
    assert_ok(nam_flow_end(flow));
    assert_int_equal(element(a, 7), 24);
    assert_true(element(b, 0) == 31 && element(b, 1) == 110 && element(b, 2) == 26 && element(b, 3) == 7);
}

static void the_first_error_sticks_through_others(void **state) {
    nam_vec(uint32_t) a = ramp(test_device);
    nam_flow *flow = nam_flow_begin(test_device);
    assert_reports(1012, "plain", nam_run(flow, plain, nam_gpu_x(1), a.cells));
    assert_fails(1011, "NULL", nam_wait(NULL));
    unsigned reported = test_errors.count;
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_NOT_A_NAM);
    assert_true(nam_last_error()->code == NAM_ERROR_NOT_A_NAM && test_errors.count == reported);
    assert_string_equal(nam_last_error()->file, __FILE__);
}

static void a_direct_call_cannot_sync_a_tile(void **state) {
    nam_space alone = nam_cpu_x(0, 2), paired = nam_tiled(alone, 2);
    assert_reports(2007, "2 x 1 x 1", nam_sync(&alone); nam_sync(&paired));
}

static void a_lesser_device_refuses_only_what_it_lacks(void **state) {
    nam_device *device = open_lesser("features,large-limits", (nam_options){0});
    nam_vec(uint32_t) a = ramp(device);
    nam_vec(double) reals = nam_vec_new(device, double, 1);
    nam_space one = nam_tiled(nam_gpu_x(1), 1);
    assert_int_equal(RUN_FLOW(device, nam_run(flow, halve, one, reals.cells)), NAM_ERROR_MISSING_FEATURE);
    assert_non_null(strstr(test_errors.message, "`halve` needs float64 (shaderFloat64)"));
    assert_int_equal(RUN_FLOW(device, nam_run(flow, hoard, one, a.cells, NAM_TILE_MEM)), NAM_ERROR_TILE_MEMORY);
    assert_non_null(strstr(test_errors.message, "has 16384"));
    assert_ok(RUN_FLOW(device, nam_run(flow, swap, nam_tiled(nam_gpu_x(8), 2), a.cells, NAM_TILE_MEM);
                       nam_run(flow, add, nam_gpu_xy(4, 2), a.cells, a.cells)));
    assert_int_equal(element(a, 6), 16);
    nam_close(device);
}

static void devices_can_be_listed_and_chosen(void **state) {
    size_t count = nam_device_count();
    assert_true(count > 0 && !nam_device_at(count) && !nam_info(NULL)->name[0]);
    char index[24];
    snprintf(index, sizeof index, "%zu", count - 1);
    const char *name = nam_device_at(count - 1)->name, *requests[] = {index, name + 1};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        nam_device *device = open_lesser("", (nam_options){.device = requests[i]});
        assert_string_equal(nam_info(device)->name, name);
        nam_flow_begin(device); /* closing frees it */
        nam_close(device);
    }
    assert_null(open_lesser("", (nam_options){.device = "abacus"}));
    assert_true(test_errors.code == NAM_ERROR_NO_DEVICE && strstr(test_errors.message, name));
    assert_null(open_lesser("", (nam_options){.stack_bytes = SIZE_MAX}));
    assert_int_equal(test_errors.code, NAM_ERROR_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_borrow_rules_refuse),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(the_borrow_rules_allow),
        cmocka_unit_test(the_first_error_sticks_through_others),
        cmocka_unit_test(a_direct_call_cannot_sync_a_tile),
        cmocka_unit_test(a_lesser_device_refuses_only_what_it_lacks),
        cmocka_unit_test(devices_can_be_listed_and_chosen),
    };
    return RUN_DEVICE_TESTS(tests);
}
