/* Where running neighbouring cells in the lanes of one vector could go wrong: at the end of a row, where an index wraps
 * or is clamped within a gang, and where lanes diverge. A direct call is the oracle. */
#include "harness.h"

#include <string.h>

enum { TABLE = 512, WIDEST = 70, ROWS = 3 };

typedef void row_nam(const nam_space *s, nam_slice(uint32_t) table, uint64_t base, uint32_t *out);

static uint32_t numbers[TABLE];

/* Each base puts some boundary inside a gang. Whatever the width, nothing after the last cell may change. */
static void check_rows(row_nam *nam) {
    static const uint64_t bases[] = {0, 21, INT32_MAX - 5, UINT32_MAX - 20, INT64_MAX - 2, UINT64_MAX - 6};
    static const size_t widths[] = {1, 15, 16, 17, 32, WIDEST};
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, TABLE);
    for (size_t trial = 0; trial < 36; trial++) {
        size_t width = widths[trial % 6];
        uint64_t base = bases[trial / 6];
        uint32_t got[WIDEST * ROWS + 16] = {0}, wanted[WIDEST * ROWS + 16] = {0};
        nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, sizeof got / sizeof *got);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, nam, nam_gpu_xy(width, ROWS), table.slice, base, out.cells);
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(out, got));
        for (size_t i = 0; i < width * ROWS; i++) {
            nam_space at = nam_cpu_xy(i % width, i / width, width, ROWS);
            nam(&at, (nam_slice(uint32_t)){numbers, TABLE}, base, &wanted[i]);
        }
        assert_memory_equal(got, wanted, sizeof got);
        nam_vec_free(&out);
    }
    nam_vec_free(&table);
}

/* Enough arithmetic that vectors pay, whatever else the nam does. */
static inline uint32_t churn(uint32_t h) {
    for (int round = 0; round < 24; round++) h = (h ^ h >> 15) * 0x2C1B3C6Du + (uint32_t)round;
    return h;
}

#define ROW_TEST(name)                                                                                        \
    static uint32_t name##_of(const nam_space *s, const uint32_t *table, uint64_t x);                         \
    static NAM void name##_nam(const nam_space *s, nam_slice(uint32_t) table, uint64_t base, uint32_t *out) { \
        *out = churn(name##_of(s, table.ptr, base + s->x));                                                   \
    }                                                                                                         \
    static void name(void **state) { check_rows(name##_nam); }                                                \
    static uint32_t name##_of(const nam_space *s, const uint32_t *table, uint64_t x)

ROW_TEST(indices_wrap) {
    const uint32_t *middle = table + TABLE / 2;
    return table[(uint8_t)x] + 3 * middle[(int8_t)x] + 5 * table[x % 32] + 7 * table[x >> 5 & 0xFF] +
           11 * table[(uint32_t)x % TABLE & ~63u] + 13 * ((const uint8_t *)table)[x % 128];
}

ROW_TEST(indices_are_clamped) {
    size_t left = s->x ? s->x - 1 : 0, right = s->x + 1 < s->size_x ? s->x + 1 : s->x;
    return table[left] + 3 * table[right] + 5 * (x % 7 ? table + s->x : table + 2 * s->x)[1] + table[TABLE - 1 - s->x];
}

ROW_TEST(positions_compare) {
    uint64_t bound = x - s->x + 9 * s->y + 2;
    return (x < bound) | (x <= bound - 1) << 1 | (bound > x + 3) << 2 | (x == bound) << 3 | (x > 4) << 4 |
           ((int64_t)x < (int64_t)bound) << 5 | (x - 8 != s->y) << 6;
}

ROW_TEST(idle_lanes_do_no_harm) {
    uint32_t divisor = table[s->x] % 3;
    const uint32_t *maybe = divisor == 1 ? NULL : table + s->x;
    return (divisor ? (uint32_t)x / divisor : 1) + (maybe ? maybe[divisor] : 7);
}

ROW_TEST(lanes_leave_loops_apart) {
    uint32_t h = table[s->x], outer = 0;
    for (; outer < 5; outer++) {
        for (uint32_t inner = 0; inner < s->y + 3; inner++) {
            h = h * 2654435761u + inner;
            if (h >> 29 == 0) goto found;
            if (h >> 29 == 1) break;
            if (h & 256) continue;
            if (inner == s->y) return h ^ outer;
            h ^= (uint32_t)x;
        }
    }
    h = ~h;
found:
    return h + outer;
}

ROW_TEST(each_lane_has_its_arrays) {
    uint32_t counts[12] = {0};
    for (size_t i = 0; i < 8 + s->y; i++) counts[i] += (uint32_t)x * table[i];
    counts[table[s->x] % 12]++;
    uint64_t pair;
    memcpy(&pair, &counts[2 * s->y + 2], sizeof pair);
    return counts[x % 12] + (uint32_t)(pair >> 16);
}

/* Speculative guards assume that none of these changes within a gang. If one does, the masked function runs it. */
ROW_TEST(edges_are_noticed) {
    uint32_t low = (uint32_t)x, down = 40 - low;
    if (s->x == 0 || s->x == s->size_x - 1 || x == 3 || 3 * s->x == 111) return table[s->x];
    if ((int32_t)low < 0) return table[s->x + 1] + (uint32_t)((int64_t)(int32_t)(low + 19) >> 32);
    if (down > 17 + s->y) return table[s->x - 1] + (uint32_t)(((uint64_t)(low + 4) * 3) >> 32);
    return (int64_t)x >= 45 ? 5 : table + 2 * s->x < table + 100 + s->y ? 6 : 7;
}

ROW_TEST(one_edge_at_a_time) {
    uint32_t low = (uint32_t)x;
    return (low < 9 + s->y) + 2 * (s->y - s->x > UINT64_MAX - 50) + (uint32_t)((int64_t)(int32_t)low * 5 >> 32);
}

ROW_TEST(ints_are_clamped) {
    int at = (int)s->x, last = (int)s->size_x - 1;
    uint32_t sum = 0;
    for (int step = -2; step <= 2; step++)
        sum = 3 * sum + table[at + step < 0 ? 0 : at + step > last ? last : at + step];
    return sum + table[s->y == 1 ? 7 : s->x];
}

/* These run with no mask for as long as all lanes go round. */
ROW_TEST(loops_start_in_lockstep) {
    uint32_t h = 1;
    for (size_t i = s->x; i < 300 + s->y; i += 5 + 20 * s->y)
        h = h * 3 + (table[i] & 1 ? table[i + 1] : table[table[i] % 9]);
    for (int i = 200 - (int)s->x; i >= -7; i -= 11 + (int)s->y) h = h * 5 + table[i + 7];
    if (table[s->x] % 32 || s->y)
        for (const uint32_t *p = table + s->x; p < table + 150; p += 9 + s->y) h = h * 7 + *p;
    for (uint64_t i = x; i > 30 + s->y; i += UINT64_C(1) << 61) {
        h = h * 9 + (uint32_t)(i >> 60);
        if (i >> 61 == 7) break;
    }
    for (uint32_t i = (uint32_t)x % 64 + UINT32_MAX - 400; i > 1000; i += 50 + s->y) h = h * 11 + i;
    for (uint32_t i = (uint32_t)s->x - 500; i > 1000; i += 50 + (uint32_t)s->y) h = h * 13 + i;
    return h;
}

ROW_TEST(addresses_are_rematerialized) {
    uint32_t low = (uint32_t)x;
    const uint8_t *bytes = (const uint8_t *)table;
    return table[x / 4 % 16 * (s->y + 2) + x % 4] + 3 * table[(low * 3 + 1) >> 2 & 63] + 5 * table[s->x * (s->y + 3)] +
           7 * (table + 200)[(int8_t)(low * 24)] + 11 * bytes[bytes[s->x + 1]];
}

/* Gangs yield in the first loop, and some are done with it long before others. */
static NAM void stride_then_share(const nam_space *s, nam_slice(uint32_t) table, uint32_t *out,
                                  NAM_TILE uint32_t sums[128]) {
    size_t own = nam_cell_index(s), cells = s->tile_size_x * s->tile_size_y;
    uint32_t sum = 0;
    for (size_t i = own; i < table.len / (1 + own / 8); i += s->size_y) sum = churn(sum + table.ptr[i]);
    sums[own] = sum;
    nam_sync(s);
    *out += sums[cells - 1 - own] + (uint32_t)nam_tile_index(s);
}

static uint32_t strided_sum(size_t own, size_t stride) {
    uint32_t sum = 0;
    for (size_t i = own; i < TABLE / (1 + own / 8); i += stride) sum = churn(sum + numbers[i]);
    return sum;
}

static void yields_wait_for_barriers(void **state) {
    enum { WIDTH = 50, HEIGHT = 9 };
    static const size_t tiles[][2] = {{64, 2}, {16, 4}, {21, 3}, {5, 5}};
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, TABLE);
    for (size_t t = 0; t < sizeof tiles / sizeof *tiles; t++) {
        size_t across = tiles[t][0], down = tiles[t][1];
        uint32_t got[HEIGHT][WIDTH];
        nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, (size_t)WIDTH *HEIGHT);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, stride_then_share, nam_tiled(nam_gpu_xy(WIDTH, HEIGHT), across, down), table.slice, out.cells,
                NAM_TILE_MEM);
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(out, got[0]));
        for (size_t y = 0; y < HEIGHT; y++) {
            for (size_t x = 0; x < WIDTH; x++) {
                nam_space at = nam_tiled(nam_cpu_xy(x, y, WIDTH, HEIGHT), across, down);
                uint32_t shared = strided_sum(across * down - 1 - nam_cell_index(&at), HEIGHT);
                assert_int_equal(got[y][x], (uint32_t)(shared + nam_tile_index(&at)));
            }
        }
        nam_vec_free(&out);
    }
    nam_vec_free(&table);
}

int main(void) {
    rng r = {11};
    for (size_t i = 0; i < TABLE; i++) numbers[i] = (uint32_t)rng_next(&r);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_wrap),
        cmocka_unit_test(indices_are_clamped),
        cmocka_unit_test(positions_compare),
        cmocka_unit_test(idle_lanes_do_no_harm),
        cmocka_unit_test(lanes_leave_loops_apart),
        cmocka_unit_test(each_lane_has_its_arrays),
        cmocka_unit_test(edges_are_noticed),
        cmocka_unit_test(one_edge_at_a_time),
        cmocka_unit_test(ints_are_clamped),
        cmocka_unit_test(loops_start_in_lockstep),
        cmocka_unit_test(addresses_are_rematerialized),
        cmocka_unit_test(yields_wait_for_barriers),
    };
    return RUN_DEVICE_TESTS(tests);
}
