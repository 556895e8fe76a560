/* Nams that are arranged for a GPU's memory and registers, which the cpu device rearranges. Plain loops are the oracle.
 */
#include "harness.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { ACROSS = 32, DOWN = 2, CELLS = ACROSS * DOWN, NUMBERS = 1 << 14 };

static uint32_t numbers[NUMBERS];

static void check_vector(nam_vec(uint32_t) vector, const uint32_t *wanted) {
    uint32_t *got = malloc(vector.len * sizeof *got);
    assert_ok(nam_read(vector, got));
    assert_memory_equal(got, wanted, vector.len * sizeof *got);
    free(got);
    nam_vec_free(&vector);
}

/* The gangs of a tile start at multiples of 16, which makes most of these exact. */
static uint32_t pick(const uint32_t *table, size_t x, size_t y, size_t n) {
    size_t i = y * ACROSS + x;
    int signed_i = (int)i * 8 - 128;
    return table[i / 8 * n + i % 8] + 3 * table[i % 16 + i / 16 * 40] + 5 * table[(i + 4) / 8 * 9] +
           7 * table[(2 * i + 1) % 32] + 11 * table[(3 * i) % 32] + 13 * (table + 200)[(int8_t)signed_i] +
           17 * table[(i + 8) % 16];
}

static NAM void pick_and_turn(const nam_space *s, nam_slice(uint32_t) table, size_t n, uint32_t *out,
                              NAM_TILE uint32_t panel[8][CELLS / 8]) {
    size_t i = s->cell_y * ACROSS + s->cell_x;
    panel[i % 8][i / 8] = pick(table.ptr, s->cell_x, s->cell_y, n) + (uint32_t)nam_tile_index(s);
    nam_sync(s);
    *out += panel[i / 8][i % 8];
}

/* The space is several strips wide, and its last strip and last tiles are narrow. */
static void every_tile_runs_once(void **state) {
    enum { WIDTH = 37 * ACROSS + 5, HEIGHT = 5 * DOWN + 1, DEPTH = 2, COUNT = WIDTH * HEIGHT * DEPTH, N = 21 };
    static uint32_t wanted[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        nam_space at = nam_cpu_xyz(i % WIDTH, i / WIDTH % HEIGHT, i / WIDTH / HEIGHT, WIDTH, HEIGHT, DEPTH);
        at = nam_tiled(at, ACROSS, DOWN);
        size_t own = nam_cell_index(&at), other = own % 8 * 8 + own / 8;
        wanted[i] = pick(numbers, other % ACROSS, other / ACROSS, N) + (uint32_t)nam_tile_index(&at);
    }
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, NUMBERS);
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, COUNT);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, pick_and_turn, nam_tiled(nam_gpu_xyz(WIDTH, HEIGHT, DEPTH), ACROSS, DOWN), table.slice, N, out.cells,
            NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    check_vector(out, wanted);
    nam_vec_free(&table);
}

enum { PATCH = 5, ROUNDS = 3 };

/* More sums than registers. Their operands may be loaded again, but not once they have been overwritten. */
static NAM void many_sums(const nam_space *s, nam_slice(uint32_t) table, size_t rounds, uint32_t *out,
                          NAM_TILE uint32_t rows[PATCH][ACROSS]) {
    uint32_t sums[PATCH][PATCH] = {0}, own[PATCH];
    for (size_t j = 0; j < PATCH; j++) rows[j][s->cell_x] = table.ptr[j * ACROSS + s->cell_x];
    for (size_t round = 0; round < rounds; round++) {
        nam_sync(s);
        for (size_t j = 0; j < PATCH; j++) own[j] = rows[j][s->cell_x];
        rows[round][s->cell_x] = (uint32_t)s->cell_x;
        for (size_t i = 0; i < PATCH; i++)
            for (size_t j = 0; j < PATCH; j++) sums[i][j] = (sums[i][j] ^ own[i]) + own[j] * table.ptr[round + i];
    }
    for (size_t i = 0; i < PATCH * PATCH; i++) *out = *out * 31 + sums[i / PATCH][i % PATCH];
}

static void operands_outlast_stores(void **state) {
    uint32_t wanted[ACROSS] = {0};
    for (size_t x = 0; x < ACROSS; x++) {
        for (size_t i = 0; i < PATCH * PATCH; i++) {
            uint32_t sum = 0;
            for (size_t round = 0, row = i / PATCH, column = i % PATCH; round < ROUNDS; round++)
                sum = (sum ^ (row < round ? (uint32_t)x : numbers[row * ACROSS + x])) +
                      (column < round ? (uint32_t)x : numbers[column * ACROSS + x]) * numbers[round + row];
            wanted[x] = wanted[x] * 31 + sum;
        }
    }
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, NUMBERS);
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, ACROSS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, many_sums, nam_tiled(nam_gpu_x(ACROSS), ACROSS), table.slice, ROUNDS, out.cells, NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    check_vector(out, wanted);
    nam_vec_free(&table);
}

/* An index may be loaded again for each lane, but not once it has been overwritten. */
static NAM void invert(const nam_space *s, uint32_t *out, NAM_TILE uint32_t places[2 * ACROSS]) {
    places[s->cell_x] = (uint32_t)(ACROSS + (s->cell_x * 5 + 3) % ACROSS);
    nam_sync(s);
    uint32_t place = places[s->cell_x];
    places[s->cell_x] = 0;
    places[place] = place + (uint32_t)s->cell_x;
    nam_sync(s);
    *out = places[ACROSS + s->cell_x] + places[s->cell_x];
}

static void indices_outlast_stores(void **state) {
    uint32_t wanted[ACROSS];
    for (uint32_t x = 0; x < ACROSS; x++) wanted[(x * 5 + 3) % ACROSS] = ACROSS + (x * 5 + 3) % ACROSS + x;
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, ACROSS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, invert, nam_tiled(nam_gpu_x(ACROSS), ACROSS), out.cells, NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    check_vector(out, wanted);
}

enum { BYTE_BINS = 256, WIDEST = 208 };

/* Small enough for wide gangs, which share a row with narrow ones. */
static NAM void stride_and_count(const nam_space *s, nam_slice(uint8_t) bytes, uint32_t *out,
                                 NAM_TILE _Atomic uint32_t counts[BYTE_BINS]) {
    if (nam_is_tile_leader(s))
        for (size_t i = 0; i < BYTE_BINS; i++) atomic_store(&counts[i], 0);
    nam_sync(s);
    uint32_t h = 0;
    for (size_t i = s->x; i < bytes.len; i += s->size_x) {
        atomic_fetch_add(&counts[bytes.ptr[i]], 1);
        h = h * 3 + bytes.ptr[i];
    }
    nam_sync(s);
    *out = h + atomic_load(&counts[s->cell_x]);
}

static void wide_gangs_yield(void **state) {
    static const size_t widths[] = {16, 64, 85, WIDEST}, lengths[] = {40000, 100, 5000, 1000};
    const uint8_t *bytes = (const uint8_t *)numbers;
    nam_vec(uint8_t) in = nam_vec_from(test_device, uint8_t, bytes, sizeof numbers);
    for (size_t trial = 0; trial < 16; trial++) {
        size_t width = widths[trial % 4], length = lengths[trial / 4], cells = 2 * width;
        uint32_t wanted[2 * WIDEST] = {0};
        for (size_t i = 0; i < length; i++) wanted[i % cells] = wanted[i % cells] * 3 + bytes[i];
        for (size_t i = 0; i < length; i++)
            if (bytes[i] < width) wanted[i % cells / width * width + bytes[i]]++;
        nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, cells);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, stride_and_count, nam_tiled(nam_gpu_x(cells), width), nam_sub(in.slice, 0, length), out.cells,
                NAM_TILE_MEM);
        assert_ok(nam_flow_end(flow));
        check_vector(out, wanted);
    }
    nam_vec_free(&in);
}

enum { PERIOD = 32, MIXED_TILE = 96 };

static uint32_t mix_column(nam_slice(uint32_t) all, size_t stride, size_t cell) {
    uint32_t h = (uint32_t)cell;
    for (size_t i = 0; i < all.len; i += stride) {
        h += all.ptr[i + cell % PERIOD];
        for (int round = 0; round < 16; round++) h = (h ^ h >> 15) * 0x2C1B3C6Du;
    }
    return h;
}

/* The load is contiguous only for narrow gangs, so only they yield. */
static NAM void mix_and_sum(const nam_space *s, nam_slice(uint32_t) all, size_t stride, uint32_t *out) {
    *out = nam_tile_reduce(s, NAM_SUM, mix_column(all, stride, s->cell_x));
}

static void a_wide_gang_waits_for_narrow_ones_that_yield(void **state) {
    nam_slice(uint32_t) all = {numbers, 40 * (size_t)PERIOD};
    uint32_t wanted[MIXED_TILE], sum = 0;
    for (size_t cell = 0; cell < MIXED_TILE; cell++) sum += mix_column(all, PERIOD, cell);
    for (size_t cell = 0; cell < MIXED_TILE; cell++) wanted[cell] = sum;
    nam_vec(uint32_t) in = nam_vec_from(test_device, uint32_t, all.ptr, all.len);
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, MIXED_TILE);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, mix_and_sum, nam_tiled(nam_gpu_x(MIXED_TILE), MIXED_TILE), in.slice, (size_t)PERIOD, out.cells);
    assert_ok(nam_flow_end(flow));
    check_vector(out, wanted);
    nam_vec_free(&in);
}

/* In any order of the cells, each adds to its neighbour what it has seen. */
static NAM void pass_on(const nam_space *s, uint32_t *surplus) {
    NAM_TILE _Atomic uint32_t counts[MIXED_TILE + 1];
    size_t own = s->cell_x;
    atomic_store_explicit(&counts[own + 1], 1, memory_order_relaxed);
    if (!own) atomic_store_explicit(&counts[0], 1, memory_order_relaxed);
    nam_sync(s);
    uint32_t seen = atomic_load_explicit(&counts[own], memory_order_relaxed);
    atomic_fetch_add_explicit(&counts[own + 1], seen, memory_order_relaxed);
    nam_sync(s);
    *surplus = atomic_load_explicit(&counts[own + 1], memory_order_relaxed) - seen - 1;
}

typedef struct {
    _Atomic uint32_t *atomic;
    uint32_t *plain;
} TwoViews;

static NAM void add_and_look(const nam_space *s, TwoViews views, uint32_t *surplus) {
    atomic_fetch_add(&views.atomic[s->x], 5);
    *surplus |= views.plain[s->x] - 5;
}

static void a_cell_agrees_with_its_own_atomics(void **state) {
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, MIXED_TILE), counts = nam_vec_clone(out);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, pass_on, nam_tiled(nam_gpu_x(MIXED_TILE), MIXED_TILE), out.cells);
    TwoViews views = {(_Atomic uint32_t *)counts.ptr, counts.ptr};
    nam_run_unchecked(flow, add_and_look, nam_gpu_x(MIXED_TILE), views, out.cells);
    assert_ok(nam_flow_end(flow));
    check_vector(out, (uint32_t[MIXED_TILE]){0});
    nam_vec_free(&counts);
}

enum { BINS = 7 };

/* Threads may count for themselves in the first, but not in the second, which looks at what it has counted. */
static NAM void only_count(const nam_space *s, const uint32_t *number, nam_slice_atomic(uint32_t) bins,
                           _Atomic uint32_t *first, _Atomic uint64_t *total) {
    atomic_fetch_add(&bins.ptr[*number % bins.len], 1);
    atomic_fetch_sub_explicit(first, 2, memory_order_relaxed);
    atomic_fetch_add(total, (uint64_t)*number << 8);
}

static NAM void count_and_look(const nam_space *s, _Atomic uint32_t *counter, _Atomic uint32_t *same, uint32_t *seen) {
    atomic_fetch_add(counter, 1);
    *seen = atomic_load(same) > 1000;
}

static void counts_add_up(void **state) {
    uint32_t wanted[BINS + 1] = {1000, 5};
    uint64_t wanted_total = 0, got_total;
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, NUMBERS);
    nam_vec(uint32_t) bins = nam_vec_from(test_device, uint32_t, wanted, BINS + 1);
    nam_vec(uint32_t) other = nam_vec_new(test_device, uint32_t, NUMBERS);
    nam_vec(uint64_t) totals = nam_vec_new(test_device, uint64_t, 2);
    nam_flow *flow = nam_flow_begin(test_device);
    for (size_t cells = 4; cells <= NUMBERS; cells *= 8) {
        nam_run(flow, only_count, nam_gpu_x(cells), table.cells, nam_sub(bins.slice_atomic, 1, BINS + 1),
                bins.atomic + 1, totals.atomic);
        nam_run(flow, only_count, nam_gpu_x(cells), table.cells, nam_sub(other.slice_atomic, 0, cells), other.atomic,
                totals.atomic + 1);
        for (size_t i = 0; i < cells; i++) {
            wanted[1 + numbers[i] % BINS]++;
            wanted[1] -= 2;
            wanted_total += (uint64_t)numbers[i] << 8;
        }
    }
    nam_run(flow, count_and_look, nam_gpu_x(NUMBERS), bins.atomic, bins.atomic, other.cells);
    wanted[0] += NUMBERS;
    assert_ok(nam_flow_end(flow));
    check_vector(bins, wanted);
    for (size_t i = 0; i < 2; i++) {
        assert_ok(nam_read(nam_sub(totals.slice, i, i + 1), &got_total));
        assert_int_equal(got_total, wanted_total);
    }
    static uint32_t ones[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++) ones[i] = 1;
    check_vector(other, ones);
    nam_vec_free(&totals);
    nam_vec_free(&table);
}

static NAM void count_then_fail(const nam_space *s, _Atomic uint32_t *counter) {
    if (s->x != 5000) return;
    atomic_fetch_add(counter, 9);
    abort();
}

static void a_failing_cell_has_counted(void **state) {
    nam_vec(uint32_t) counter = nam_vec_new(test_device, uint32_t, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, count_then_fail, nam_gpu_x(NUMBERS), counter.atomic);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    check_vector(counter, (uint32_t[]){9});
}

int main(void) {
    rng r = {12};
    for (size_t i = 0; i < NUMBERS; i++) numbers[i] = (uint32_t)rng_next(&r);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_runs_once),
        cmocka_unit_test(operands_outlast_stores),
        cmocka_unit_test(indices_outlast_stores),
        cmocka_unit_test(wide_gangs_yield),
        cmocka_unit_test(a_wide_gang_waits_for_narrow_ones_that_yield),
        cmocka_unit_test(a_cell_agrees_with_its_own_atomics),
        cmocka_unit_test(counts_add_up),
        cmocka_unit_test(a_failing_cell_has_counted),
    };
    return RUN_DEVICE_TESTS(tests);
}
