/* Tile memory and barriers. A direct call cannot meet its tile, so each test says what a cell must end up with. */
#include "oracle.h"

#include <string.h>

enum { TILE = 64, CELLS = 3 * TILE };

typedef void tile_nam(const nam_space *, uint32_t *, uint32_t[TILE]);

/* Each cell starts with its own index. */
static void check(tile_nam *nam, uint32_t (*expected)(uint32_t index)) {
    uint32_t cells[CELLS];
    for (uint32_t i = 0; i < CELLS; i++) cells[i] = i;
    nam_vec(uint32_t) v = nam_vec_from(test_device, uint32_t, cells, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_tiled(nam_gpu_x(CELLS), TILE), v.cells, NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(v, cells));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(cells[i], expected(i));
}

#define TILE_TEST(name, expected)                                                              \
    static NAM void name##_nam(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t t[TILE]); \
    static uint32_t name##_expected(uint32_t i) { return expected; }                           \
    static void name(void **state) { check(name##_nam, name##_expected); }                     \
    static void name##_nam(const nam_space *s, uint32_t *cell, NAM_TILE uint32_t t[TILE])

static uint32_t tile_sum(uint32_t i) { return i / TILE * TILE * TILE + TILE * (TILE - 1) / 2; }
static uint32_t neighbour(uint32_t i, uint32_t by) { return i / TILE * TILE + (i + by) % TILE; }

static NOINLINE void meet(const nam_space *s) { nam_sync(s); }

TILE_TEST(tree_reduction, tile_sum(i)) {
    t[s->cell_x] = *cell;
    meet(s);
    for (size_t half = s->tile_size_x / 2; half; half /= 2) {
        if (s->cell_x < half) t[s->cell_x] += t[s->cell_x + half];
        meet(s);
    }
    *cell = t[0];
}

TILE_TEST(loop_led_by_one_cell, i + 10) {
    uint32_t next = 0;
    for (;;) {
        if (nam_is_tile_leader(s)) t[0] = next++;
        nam_sync(s);
        if (t[0] >= 5) break;
        *cell += t[0];
        nam_sync(s);
        if (nam_is_tile_leader(s)) t[1] = next;
    }
}

static void pass_on(const nam_space *s, uint32_t *restrict t, uint32_t *restrict value) {
    t[s->cell_x] = *value;
    nam_sync(s);
    *value = t[(s->cell_x + 1) % TILE];
    nam_sync(s);
    t[s->cell_x] = 0;
}

TILE_TEST(restrict_does_not_cross_a_barrier, neighbour(i, 2)) {
    pass_on(s, t, cell);
    pass_on(s, t, cell);
}

TILE_TEST(divergent_continue_after_a_barrier, neighbour(i, 6)) {
    for (int round = 0; round < 6; round++) {
        pass_on(s, t, cell);
        if (*cell % 3 == 0) continue;
        for (uint32_t spin = *cell % 5; spin; spin--) t[s->cell_x] += spin;
    }
}

TILE_TEST(barrier_in_an_irreducible_loop, neighbour(i, i / TILE % 2 ? 5 : 6)) {
    size_t rounds = s->size_x / TILE;
    if (s->tile_x % 2) goto second;
    do {
        pass_on(s, t, cell);
    second:
        pass_on(s, t, cell);
    } while (--rounds);
}

static uint32_t reduce_from(const nam_space *s, uint32_t *t, size_t half) {
    nam_sync(s);
    if (!half) return t[0];
    if (s->cell_x < half) t[s->cell_x] += t[s->cell_x + half];
    return reduce_from(s, t, half / 2) * 3 + 1;
}

TILE_TEST(barrier_under_recursion, tile_sum(i) * 729 + 364) {
    t[s->cell_x] = *cell;
    *cell = reduce_from(s, t, s->tile_size_x / 2);
}

TILE_TEST(vouched_condition, i < TILE ? neighbour(i, 1) : i) {
    if (nam_uniform(*cell < TILE)) pass_on(s, t, cell);
}

TILE_TEST(bytes_do_not_clobber_their_neighbours, 0x03020100u + i % 16 * 0x04040404u) {
    ((uint8_t *)t)[s->cell_x] = (uint8_t)s->cell_x;
    nam_sync(s);
    *cell = t[s->cell_x % 16];
}

TILE_TEST(only_bytes, (i + 1) % TILE) {
    uint8_t *bytes = (uint8_t *)t;
    bytes[s->cell_x] = (uint8_t)s->cell_x;
    nam_sync(s);
    *cell = bytes[(s->cell_x + 1) % TILE];
}

TILE_TEST(shorts_and_doubles, (i + 1) % TILE + i % 16) {
    double half = (double)(s->cell_x % 16) / 2;
    ((uint16_t *)t)[s->cell_x] = (uint16_t)s->cell_x;
    if (s->cell_x < 16) memcpy(&t[32 + 2 * s->cell_x], &half, sizeof half);
    nam_sync(s);
    memcpy(&half, &t[32 + 2 * (s->cell_x % 16)], sizeof half);
    *cell = ((uint16_t *)t)[(s->cell_x + 1) % TILE] + (uint32_t)(2 * half);
}

TILE_TEST(one_pointer_into_any_memory, ((uint32_t[]){i + 1, 1000 + neighbour(i, 1), 8, 42})[i % 4]) {
    static const uint32_t constant = 42;
    uint32_t local = 7;
    uint32_t *writable[] = {cell, &t[(s->cell_x + 1) % TILE], &local};
    t[s->cell_x] = 999 + *cell;
    nam_sync(s);
    if (s->x % 4 < 3) ++*writable[s->x % 4];
    *cell = *(s->x % 4 < 3 ? writable[s->x % 4] : &constant);
}

typedef struct {
    uint64_t wide;
    uint8_t bytes[13];
} record;
NAM_TYPE(record);

static NAM void use_scratch(const nam_space *s, record *own, const uint16_t *other, _Atomic uint32_t *wrong) {
    bool trailing = !nam_in_bounds(s);
    uint64_t mark = s->x + 100 * s->y + 10000 * s->z + 1;
    if (trailing && (own->wide || own->bytes[12] || *other)) ++*wrong;
    own->wide = mark;
    own->bytes[12] = 1;
    nam_sync(s);
    if (*(volatile uint64_t *)&own->wide != mark) ++*wrong;
}

static void trailing_cells_have_zeroed_scratch_of_their_own(void **state) {
    enum { COUNT = 5 * 7 * 3 };
    nam_vec(record) records = nam_vec_new(test_device, record, COUNT);
    nam_vec(uint16_t) others = nam_vec_new(test_device, uint16_t, COUNT);
    nam_vec(uint32_t) wrong = nam_vec_new(test_device, uint32_t, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_fill(flow, others, 9);
    for (int twice = 0; twice < 2; twice++)
        nam_run(flow, use_scratch, nam_tiled(nam_gpu_xyz(5, 7, 3), 4, 4, 2), records.cells, others.cells, wrong.atomic);
    assert_ok(nam_flow_end(flow));
    uint32_t count;
    record got[COUNT];
    assert_ok(nam_read(wrong, &count));
    assert_ok(nam_read(records, got));
    assert_int_equal(count, 0);
    for (int i = 0; i < COUNT; i++) assert_int_equal(got[i].wide, i % 5 + i / 5 % 7 * 100 + i / 35 * 10000 + 1);
}

static NAM void exchange_in_slice(const nam_space *s, nam_slice_mut(uint32_t) shared, uint32_t *out) {
    shared.ptr[s->x] = (uint32_t)s->x;
    nam_sync(s);
    *out = shared.ptr[neighbour((uint32_t)s->x, 33)];
}

static void a_barrier_orders_slices_too(void **state) {
    uint32_t got[CELLS];
    nam_vec(uint32_t) shared = nam_vec_new(test_device, uint32_t, CELLS), out = nam_vec_clone(shared);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, exchange_in_slice, nam_tiled(nam_gpu_x(CELLS), TILE), shared.slice_mut, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (uint32_t i = 0; i < CELLS; i++) assert_int_equal(got[i], neighbour(i, 33));
}

static NOINLINE uint32_t from_neighbour(const nam_space *s, uint32_t value) {
    NAM_TILE uint32_t row[TILE];
    nam_sync(s);
    row[s->cell_x] = value;
    nam_sync(s);
    return row[(s->cell_x + 1) % TILE];
}

TILE_TEST(a_local_array_is_one_for_all_calls, neighbour(i, 2)) { *cell = from_neighbour(s, from_neighbour(s, *cell)); }

static NAM_TILE uint32_t at_file_scope[TILE];

TILE_TEST(variables_of_each_kind, neighbour(i, 1) + 2 * neighbour(i, 2) + 3 * neighbour(i, 3) + i / TILE * TILE) {
    static NAM_TILE uint64_t wide[TILE];
    NAM_TILE struct {
        uint8_t mark;
        uint32_t first;
    } header;
    t[s->cell_x] = *cell, wide[s->cell_x] = 2 * *cell, at_file_scope[s->cell_x] = 3 * *cell;
    if (!s->cell_x) header.first = *cell, header.mark = 1;
    nam_sync(s);
    *cell = t[(s->cell_x + 1) % TILE] + (uint32_t)wide[(s->cell_x + 2) % TILE] + at_file_scope[(s->cell_x + 3) % TILE] +
            header.first * header.mark;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_local_array_is_one_for_all_calls),
        cmocka_unit_test(variables_of_each_kind),
        cmocka_unit_test(tree_reduction),
        cmocka_unit_test(loop_led_by_one_cell),
        cmocka_unit_test(restrict_does_not_cross_a_barrier),
        cmocka_unit_test(divergent_continue_after_a_barrier),
        cmocka_unit_test(barrier_in_an_irreducible_loop),
        cmocka_unit_test(barrier_under_recursion),
        cmocka_unit_test(vouched_condition),
        cmocka_unit_test(bytes_do_not_clobber_their_neighbours),
        cmocka_unit_test(only_bytes),
        cmocka_unit_test(shorts_and_doubles),
        cmocka_unit_test(one_pointer_into_any_memory),
        cmocka_unit_test(trailing_cells_have_zeroed_scratch_of_their_own),
        cmocka_unit_test(a_barrier_orders_slices_too),
    };
    return RUN_DEVICE_TESTS(tests);
}
