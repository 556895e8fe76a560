/* E4003: the cpu device names both accesses of each kind of race on every run, and accepts what is properly ordered.
 * Other devices run the same nams and say nothing. */
#include "planted.h"

static void expect_side(const char *access, int line, const char *cell) {
    char words[512];
    snprintf(words, sizeof words, "%s at %s:%d in cell %s", access, __FILE__, line, cell);
    expect_words(words);
}

typedef struct {
    const char *access;
    int line_offset;
    const char *cell;
} racing_access;

static void expect_race(planted_nam *nam, int line, const char *place, racing_access earlier, racing_access later) {
    if (!finds_races()) {
        assert_ok(run_planted(nam));
        return;
    }
    for (int run = 0; run < 3; run++) {
        assert_int_equal(run_planted(nam), NAM_ERROR_DATA_RACE);
        expect_words(place);
        expect_side(earlier.access, line + earlier.line_offset, earlier.cell);
        expect_side(later.access, line + later.line_offset, later.cell);
        assert_int_equal(test_errors.line, line + later.line_offset);
    }
}

#define RACING_ACCESS(access, line_offset, x) ((racing_access){access, line_offset, "(" #x ", 0, 0)"})
#define READ(line_offset, x) RACING_ACCESS("a read", line_offset, x)
#define WRITE(line_offset, x) RACING_ACCESS("a write", line_offset, x)
#define ATOMIC(line_offset, x) RACING_ACCESS("an atomic write", line_offset, x)
#define RACE(name, ...) PLANT(name, expect_race(name##_nam, __LINE__, __VA_ARGS__))

RACE(two_writers, "index 0 of the slice `all`", WRITE(0, 0), WRITE(0, 1)) { all.ptr[s->x / 2] = one; }

RACE(a_stencil_in_place, "index 1 of the slice `all`", READ(1, 0), WRITE(2, 1)) {
    int next = all.ptr[(s->x + 1) % CELLS];
    all.ptr[s->x] = next + 1;
}

RACE(a_missing_barrier, "index 0 of the tile array `tile`", WRITE(1, 0), READ(2, 1)) {
    tile[s->cell_x] = one;
    *out = tile[s->cell_x / 2];
}

RACE(a_missing_second_barrier, "index 1 of the tile array `tile`", READ(4, 0), WRITE(2, 1)) {
    for (int round = 0; round < 2; round++) {
        tile[s->cell_x] = *out + round;
        nam_sync(s);
        *out = tile[(s->cell_x + 1) % TILE];
    }
}

RACE(a_barrier_does_not_span_tiles, "index 0 of the slice `all`", WRITE(1, 0), READ(3, 8)) {
    if (nam_is_global_leader(s)) all.ptr[0] = one;
    nam_sync(s);
    *out = all.ptr[0];
}

RACE(the_last_reader_writes, "index 3 of the slice `all`", READ(1, 0), WRITE(2, 15)) {
    *out = all.ptr[3];
    if (s->x == CELLS - 1) all.ptr[3] = one;
}

RACE(a_plain_reset_of_an_atomic, "index 0 of the slice `all`", ATOMIC(1, 0), WRITE(2, 9)) {
    __atomic_fetch_add(all.ptr, 1, __ATOMIC_RELAXED);
    if (s->x == 9) all.ptr[0] = 0;
}

RACE(a_byte_of_a_word, "index 2 of the slice `all`", WRITE(1, 2), WRITE(2, 12)) {
    all.ptr[s->x] = one;
    if (s->x == 12) ((char *)all.ptr)[11] = 0;
}

RACE(overlapping_copies, "index 1 of the slice `all`", WRITE(1, 0), WRITE(1, 1)) {
    if (s->x < 2) memcpy(all.ptr + s->x, in.ptr, 2 * sizeof(int));
}

RACE(a_relaxed_flag, "index 0 of the slice `all`", WRITE(1, 0), READ(3, 15)) {
    all.ptr[s->x] = one;
    if (atomic_fetch_add_explicit(counts.ptr, 1, memory_order_relaxed) < CELLS - 1) return;
    *out = all.ptr[0];
}

RACE(a_ticket_used_twice, "index 0 of the slice `all`", WRITE(1, 0), WRITE(1, 1)) {
    all.ptr[atomic_fetch_add(counts.ptr, 1) / 2] = one;
}

/* No bugs. */

SILENT(a_tree_reduction) {
    tile[s->cell_x] = in.ptr[s->x];
    for (size_t step = TILE / 2; step; step /= 2) {
        nam_sync(s);
        if (s->cell_x < step) tile[s->cell_x] += tile[s->cell_x + step];
    }
    if (nam_is_tile_leader(s)) all.ptr[s->tile_x] = tile[0];
}

SILENT(a_barrier_orders_a_slice) {
    all.ptr[s->x] = one;
    nam_sync(s);
    *out = all.ptr[s->x ^ 1];
}

SILENT(neighbouring_bytes) { ((char *)all.ptr)[s->x]++; }

SILENT(atomics_among_themselves) {
    __atomic_fetch_add(all.ptr, __atomic_load_n(all.ptr, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
}

SILENT(the_last_cell_collects) {
    all.ptr[s->x] = one;
    if (atomic_fetch_add(counts.ptr, 1) == CELLS - 1) *out = all.ptr[0] + all.ptr[TILE];
}

SILENT(the_last_tile_collects) {
    all.ptr[s->x] = one;
    nam_sync(s);
    if (nam_is_tile_leader(s)) {
        atomic_thread_fence(memory_order_release);
        tile[0] = atomic_fetch_add_explicit(counts.ptr, 1, memory_order_acquire);
    }
    nam_sync(s);
    if (tile[0] == CELLS / TILE - 1) *out = all.ptr[s->cell_x];
}

static NAM void transpose_in_place(const nam_space *s, nam_slice_mut(int) square) {
    if (s->x == 4 && s->y == 5) square.ptr[nam_index(s)] = square.ptr[s->x * s->size_x + s->y];
    if (s->x == 5 && s->y == 4) square.ptr[nam_index(s)] = 1;
}

static void cells_are_named_on_every_axis(void **state) {
    if (!finds_races()) skip();
    nam_vec(int) square = nam_vec_new(test_device, int, 7 * 7);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, transpose_in_place, nam_tiled(nam_gpu_xy(7, 7), 2, 3), square.slice_mut);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_DATA_RACE);
    expect_words("index 33 of");
    expect_words("cell (5, 4, 0)");
    expect_words("cell (4, 5, 0)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_writers),
        cmocka_unit_test(a_stencil_in_place),
        cmocka_unit_test(a_missing_barrier),
        cmocka_unit_test(a_missing_second_barrier),
        cmocka_unit_test(a_barrier_does_not_span_tiles),
        cmocka_unit_test(the_last_reader_writes),
        cmocka_unit_test(a_plain_reset_of_an_atomic),
        cmocka_unit_test(a_byte_of_a_word),
        cmocka_unit_test(overlapping_copies),
        cmocka_unit_test(a_relaxed_flag),
        cmocka_unit_test(a_ticket_used_twice),
        cmocka_unit_test(a_tree_reduction),
        cmocka_unit_test(a_barrier_orders_a_slice),
        cmocka_unit_test(neighbouring_bytes),
        cmocka_unit_test(atomics_among_themselves),
        cmocka_unit_test(the_last_cell_collects),
        cmocka_unit_test(the_last_tile_collects),
        cmocka_unit_test(cells_are_named_on_every_axis),
    };
    return RUN_DEVICE_TESTS(tests);
}
