/* Corners of the vectoriser that the seeded tests of write_rows.c would seldom or never meet. */
#include "rows.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    float x, y, z;
} Point;

/* These are computed before the unmasked main loop, whether or not any cell computes them. */
ROW_NAM(skipped_divisions_do_not_trap, uint64_t) {
    int32_t lowest = (int32_t)(base >> 63 << 31), divisor = (int32_t)s->y - 1;
    *own = 0;
    if (divisor && (divisor > 0 || !lowest)) *own = (uint64_t)(lowest / divisor) + s->x % (uint32_t)divisor;
    if (n > 1) *own += s->x / (n - 1);
}

ROW_NAM(quotients_are_exact, uint64_t) {
    static const uint32_t edges[] = {1, 2, 3, 7, INT32_MAX - 1, INT32_MAX, 1u << 31, UINT32_MAX - 1, UINT32_MAX, 65537};
    const uint32_t *words = (const uint32_t *)read.ptr + nam_index(s);
    uint32_t b = s->y ? edges[words[0] % COUNT_OF(edges)] : words[0] >> words[1] % 32 | 1;
    uint32_t a = s->x % 3 ? words[1] / b * b - s->x % 2 : edges[words[1] % COUNT_OF(edges)];
    uint64_t h = a / b + 3 * (a % b), wide = (uint64_t)a << (s->x == 40) >> 1;
    if (b != UINT32_MAX) h = h * 5 + (uint64_t)((int32_t)a / (int32_t)b) + 7 * (uint64_t)((int32_t)a % (int32_t)b);
    *own = h * 9 + wide / (b / 2 + 1) + 11 * (uint64_t)((int64_t)(base + s->x) % (b / 2 + 1));
}

ROW_NAM(positions_become_floats, Point) {
    uint64_t at = base + s->x;
    *own = (Point){(float)at, (float)(int64_t)(base - 3 * s->x), (float)(double)(at * read.ptr[s->x])};
}

/* Each access in the middle reaches a field by another way. */
ROW_NAM(fields_keep_their_order, uint32_t) {
    uint32_t *record = (uint32_t *)written.ptr + 3 * nam_index(s), *field = record + read.ptr[s->x] % 3;
    uint32_t before = record[0];
    *field = n;
    uint32_t after = record[1];
    record[0] = before + 1;
    record[2] = after * 3;
    *own = *field + record[n % 3];
    record[1] = before ^ after;
}

ROW_NAM(pointers_are_fields, uint64_t) {
    struct {
        const uint8_t *byte;
        uint32_t scale, unused;
    } *record = (void *)(written.ptr + 16 * nam_index(s));
    *record = (__typeof__(*record)){read.ptr + s->x, n, 0};
    *own = record[n >> 20].byte[1] * record[n >> 20].scale;
    record->byte = NULL;
}

/* These stores can be non-temporal only in the rows that happen to start a line. */
ROW_NAM(structs_start_anywhere, uint32_t) {
    size_t i = nam_index(s), count = nam_cell_count(s);
    Point *points = (Point *)written.ptr + n;
    points[i] = (Point){(float)i, 1, (float)n};
    points[2 * count - i] = (Point){2, (float)i, 3};
}

/* More sums than registers, of which some are needed at once. */
ROW_NAM(chains_feed_each_other, uint32_t) {
    uint32_t sums[24];
    for (uint32_t j = 0; j < COUNT_OF(sums); j++) sums[j] = *own + j;
    for (uint32_t round = 0; round < n; round++) {
        _Pragma("unroll") for (uint32_t j = 0; j < COUNT_OF(sums); j++) {
            sums[j] = (sums[j] ^ round) * 5 + (j % 3 ? sums[j - 1] : j);
            if (j % 5 == 1) ((uint32_t *)written.ptr)[j * nam_cell_count(s) + nam_index(s)] = sums[j];
        }
    }
    for (uint32_t j = 0; j < COUNT_OF(sums); j++) *own = *own * 31 + sums[j];
}

/* The first index lies far outside the slice, and later ones wrap into it. */
ROW_NAM(streams_wrap, uint32_t) {
    for (uint32_t j = 0, first = (uint32_t)s->x * (n & 7) - 5; j < n; j++)
        if (j >= 5) *own = *own * 3 + read.ptr[first + j];
}

/* The slice ends with the last row, so the last windows are read element by element. */
ROW_NAM(stream_loads_in_any_order, uint32_t) {
    size_t length = 4 * (n & 7);
    const uint32_t *row =
        (const uint32_t *)__builtin_assume_aligned(read.ptr, 4) + read.len / 4 - (s->size_x - s->x) * length;
    uint32_t sum = 0;
    for (size_t j = 0; j < length; j += 4) sum = ((sum * 3 + row[j + 2]) ^ row[j]) * 5 + (row[j + 3] >> 3) * row[j + 1];
    *own = sum;
}

/* A tile's gangs start at multiples of 16, so some of these cannot change within one. They do from one to the next, and
 * within a wide gang that starts after an edge. The loop makes gangs wide. */
static NAM void look_at_cell(const nam_space *s, uint32_t n, uint32_t *out) {
    size_t x = s->cell_x;
    uint32_t h = (uint32_t)x + (x == 0) + (uint32_t)((x >> 6) * 1000 + (x & 63) * 7);
    for (uint32_t round = 0; round < n; round++) h = (h ^ h >> 15) * 0x2C1B3C6Du;
    *out = h;
}

static NAM void divide_gang(const nam_space *s, uint32_t n, uint32_t *out) { *out += (uint32_t)((s->cell_x >> 4) / n); }

static void positions_in_a_tile_change_between_gangs(void **state) {
    enum { TILE = 128, COUNT = 3 * TILE - 5, N = 3 };
    nam_vec(uint32_t) out = nam_vec_new(test_device, uint32_t, COUNT);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, look_at_cell, nam_tiled(nam_gpu_x(COUNT), TILE), N, out.cells);
    nam_run(flow, divide_gang, nam_tiled(nam_gpu_x(COUNT), TILE), N, out.cells);
    assert_ok(nam_flow_end(flow));
    uint32_t got[COUNT], wanted[COUNT];
    assert_ok(nam_read(out, got));
    for (size_t x = 0; x < COUNT; x++) {
        nam_space at = nam_tiled(nam_cpu_x(x, COUNT), TILE);
        look_at_cell(&at, N, &wanted[x]);
        divide_gang(&at, N, &wanted[x]);
    }
    assert_memory_equal(got, wanted, sizeof got);
}

static NAM void tell_address(const nam_space *s, nam_slice(uint8_t) bytes, uint64_t *address) {
    *address = (uintptr_t)bytes.ptr;
}

enum { CELLS = 128 };

static uint32_t sum_of_records(const uint8_t *end, size_t x) {
    size_t left = CELLS - 1 - x;
    const uint32_t *words = (const uint32_t *)end;
    uint32_t walked = 0;
    for (size_t i = 0, length = 5 + end[-1] % 2; i < length; i++)
        walked = walked * 3 + (words - length * (left + 1))[i];
    return walked + (end - 3 - 4 * left)[0] + (end - 3 - 4 * left)[2] * 3 + (end - 1 - 3 * left)[0] * 5 +
           *(words - 1 - 2 * left) * 7 + *(words - 1 - 3 * x) * 9 + *(words - 2 - 8 * left) * *(words - 1 - 8 * left);
}

static NAM void read_up_to(const nam_space *s, nam_slice(uint8_t) bytes, uint32_t *sum) {
    *sum = sum_of_records(bytes.ptr + bytes.len, s->x);
}

/* Each last struct lacks the fields that are not read, and the last row is shorter than a stream's window. */
static void nothing_is_read_past_the_last_field(void **state) {
    if (!strstr(nam_info(test_device)->driver, " cpu, ")) skip(); /* only there is a device address the host's */
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *host = malloc(4 * page);
    for (size_t i = 0; i < 4 * page; i++) host[i] = (uint8_t)(i * i >> 3);
    nam_vec(uint8_t) bytes = nam_vec_from(test_device, uint8_t, host, 4 * page);
    nam_vec(uint64_t) told = nam_vec_new(test_device, uint64_t, 1);
    nam_vec(uint32_t) sums = nam_vec_new(test_device, uint32_t, CELLS);
    uint64_t address;
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, tell_address, nam_gpu_x(1), bytes.slice, told.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(told, &address));

    size_t len = 3 * page - address % page;
    void *guard = (void *)(uintptr_t)(address + len);
    assert_int_equal(mprotect(guard, page, PROT_NONE), 0);
    flow = nam_flow_begin(test_device);
    nam_run(flow, read_up_to, nam_gpu_x(CELLS), nam_sub(bytes.slice, 0, len), sums.cells);
    assert_ok(nam_flow_end(flow));
    uint32_t got[CELLS];
    assert_ok(nam_read(sums, got));
    assert_int_equal(mprotect(guard, page, PROT_READ | PROT_WRITE), 0);
    for (size_t x = 0; x < CELLS; x++) assert_int_equal(got[x], sum_of_records(host + len, x));
    free(host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipped_divisions_do_not_trap),
        cmocka_unit_test(quotients_are_exact),
        cmocka_unit_test(positions_become_floats),
        cmocka_unit_test(fields_keep_their_order),
        cmocka_unit_test(pointers_are_fields),
        cmocka_unit_test(structs_start_anywhere),
        cmocka_unit_test(chains_feed_each_other),
        cmocka_unit_test(streams_wrap),
        cmocka_unit_test(stream_loads_in_any_order),
        cmocka_unit_test(positions_in_a_tile_change_between_gangs),
        cmocka_unit_test(nothing_is_read_past_the_last_field),
    };
    return RUN_DEVICE_TESTS(tests);
}
