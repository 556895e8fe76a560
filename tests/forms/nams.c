/* Nams that are awkward for one of the transformations behind the forms. */
#include "walk.h"

#include <math.h>

#define INDEX ((uint32_t)nam_index(s))
#define NOINLINE __attribute__((noinline))

/* ---- Narrow addresses ---- */

WALKS(indices_wrap, JAMMED | FIXED | RETILED, PLANE_ASKEW) {
    uint32_t i = INDEX % 500, huge = 0x80000000u + k.n;
    uint64_t far = k.wide << 30;
    *own = words.ptr[(uint32_t)(i + huge) - huge] + words.ptr[(uint32_t)(i * 2 + 0xFFFFFFF0u + k.n + 3)];
    *own ^= words.ptr[far + i - (k.wide << 30 | k.small) + 5] + halves.ptr[(uint8_t)(i + 250)];
    *own += bytes.ptr[(uint16_t)(i - 65000u * k.small) % 4000] + bytes.ptr[(int8_t)i + 128] + words.ptr[k.wide >> 32];
}

WALKS(indices_are_negative, JAMMED | FIXED, BOX) {
    const uint32_t *end = words.ptr + words.len, *middle = words.ptr + 500;
    int x = (int)s->x, y = (int)s->y, z = (int)s->z;
    *own = end[-1 - x] + end[k.back * (y + 1)] + middle[(z - 9) * k.back - x] + middle[k.half + y] + end[~x];
    for (const uint16_t *p = halves.ptr + halves.len - 1 - x; p > halves.ptr + 1990; p += k.back)
        *own = mix(*own, p[0] + p[k.half] + p[-(long)k.n * y]);
}

/* ---- Wide loads. Cells start at every misalignment, and the first and last touch the ends of the view. ---- */

#define READ_RUN(slice, count, step)                                               \
    do {                                                                           \
        size_t room = slice.len - (count - 1) * (step), at = INDEX / 2 * 3 % room; \
        __auto_type p = slice.ptr + (INDEX % 2 ? room - 1 - at : at);              \
        _Pragma("unroll") for (int i = 0; i < count; i++) {                        \
            uint64_t value = p[i * (step)];                                        \
            sum = mix(sum, (uint32_t)value) + (uint32_t)(value >> 32);             \
        }                                                                          \
    } while (0)

WALKS(reads_runs_of_bytes, FIXED, FLAT_ASKEW) {
    uint32_t sum = 0;
    READ_RUN(bytes, 4, 1);
    READ_RUN(bytes, 9, 1);
    READ_RUN(bytes, 33, 1);
    READ_RUN(bytes, 6, 7);
    READ_RUN(halves, 3, 1);
    READ_RUN(halves, 13, 1);
    *own = sum;
}

WALKS(reads_runs_of_words, FIXED, FLAT, FLAT_ASKEW) {
    uint32_t sum = 0;
    READ_RUN(words, 3, 1);
    READ_RUN(words, 9, 1);
    READ_RUN(words, 7, 2);
    READ_RUN(longs, 5, 1);
    READ_RUN(longs, 13, 1);
    *own = sum;
}

typedef struct __attribute__((packed, may_alias)) {
    uint8_t tag;
    uint32_t a[5];
    uint16_t b[4];
    uint64_t c[3];
} packed;

typedef struct __attribute__((may_alias)) {
    uint32_t position[3], velocity[3], mass;
} particle;

WALKS(reads_structs, JAMMED, FLAT_ASKEW) {
    const packed *p = (const packed *)(bytes.ptr + bytes.len) - 1 - INDEX % (bytes.len / sizeof *p);
    const particle *q = (const particle *)(words.ptr + words.len) - 1 - *old % (words.len / 7);
    uint32_t sum = p->tag + q->mass;
    for (int i = 0; i < 5; i++) sum = mix(sum, p->a[i]);
    for (int i = 0; i < 4; i++) sum = mix(sum, p->b[i]);
    for (int i = 0; i < 3; i++) sum = mix(sum, (uint32_t)(p->c[i] >> 13)) + q->position[i] * q->velocity[i];
    *own = sum;
}

/* ---- Jamming ---- */

WALKS(smooths_within_borders, JAMMED | RETILED, PLANE, BOX) {
    size_t w = s->size_x, i = INDEX % 800 + w + 1;
    if (!s->x || !s->y || s->x == w - 1 || s->y == s->size_y - 1) return;
    *own = 1;
    *own = *old * 3 + words.ptr[i - w] + words.ptr[i + w] + words.ptr[i - 1] * words.ptr[i + 1];
}

WALKS(sums_a_triangle, JAMMED | FIXED, PLANE_ASKEW) {
    uint32_t sum = *old;
    if (s->y % 5 == 3) return;
    for (uint32_t i = 0; i < k.n; i++) {
        uint32_t shared = words.ptr[i * 19 + s->x];
        sum += shared * halves.ptr[s->y * k.n + i];
        if (i < s->y % 16) sum = mix(mix(sum, shared), bytes.ptr[i + s->y]);
    }
    *own = sum;
}

WALKS(leaves_a_loop_early, JAMMED, PLANE) {
    uint32_t sum = 0, i = 0;
    for (uint32_t j = 0; j < 3 * k.n; j++) sum = mix(sum, words.ptr[j]) + bytes.ptr[j + s->x];
    for (; i < 4; i++)
        if ((sum += bytes.ptr[(*old + i) % 1000]) % 3 == 0) break;
    *own = sum + i;
}

static void relax(uint32_t *restrict to, const uint32_t *restrict from, uint32_t by) { *to = mix(*from, by); }

WALKS(reads_back_its_stores, JAMMED, PLANE_ASKEW) {
    uint32_t *row = rows.ptr + ROW * nam_index(s), a = *old % ROW, b = (a + 1) % ROW;
    for (int i = 0; i < 6; i++) {
        relax(row + a, row + b, words.ptr[i + s->x]);
        uint32_t held = a;
        a = b, b = held;
    }
    *own = row[*old / 4 % ROW];
}

WALKS(knows_its_tile, JAMMED, SMALL_TILES) {
    *own = words.ptr[s->cell_x + 5 * s->tile_y] + (uint32_t)(nam_tile_index(s) * 977 + nam_tile_count(s) + s->cell_z);
}

WALKS_IN_TILES(meets_at_barriers, JAMMED | FIXED, WHOLE_TILES) {
    NAM_TILE uint32_t a[8][8], b[8][8];
    uint32_t sum = *old;
    for (uint32_t step = 0; step < k.small; step++) {
        a[s->cell_y][s->cell_x] = words.ptr[s->y * 20 + step + s->cell_x];
        b[s->cell_y][s->cell_x] = s->x < s->size_x ? words.ptr[(step + s->cell_y) * 64 + s->x] : 0;
        nam_sync(s);
        for (int i = 0; i < 8; i++) sum += a[s->cell_y][i] * b[i][s->cell_x];
        nam_sync(s);
    }
    if ((s->tile_x + s->tile_y) % 3 == 1) {
        a[s->cell_x][s->cell_y] = sum;
        nam_sync(s);
        sum = mix(sum, a[s->cell_y][s->cell_x]);
    }
    *own = sum;
}

WALKS_IN_TILES(combines_over_tiles, JAMMED, WHOLE_TILES) {
    uint32_t value = nam_in_bounds(s) ? *old + words.ptr[s->x] : 0;
    *own = nam_tile_reduce(s, NAM_SUM, value) ^ nam_tile_exclusive_scan(s, NAM_MAX, value);
}

/* ---- Privatised counters ---- */

WALKS(counts_and_subtracts, PRIVATIZED | PLAIN, FLAT_ASKEW, PLANE) {
    if (*old % 7 == 0 || s->y == 4) return;
    atomic_fetch_add(&bins.ptr[bins.len - 1 - *old % bins.len], *old >> 3);
    if (*old % 5 == 0) return;
    atomic_fetch_sub(&bins.ptr[s->x % bins.len], k.n);
    *own = 5;
}

WALKS(counts_in_64_bits, PLAIN, FLAT_ASKEW, BOX) {
    atomic_fetch_sub(&sums.ptr[*old % sums.len], longs.ptr[s->x % 100]);
    atomic_fetch_add(&sums.ptr[sums.len - 1], 0xFFFFFFFFu);
    atomic_fetch_add(&bins.ptr[0], 1);
}

WALKS(counts_in_a_loop, PRIVATIZED, SMALL_TILES) {
    for (uint32_t i = 0; i < *old % 9; i++) atomic_fetch_add(&bins.ptr[bytes.ptr[i + s->x] % bins.len], i);
}

/* The second setting has one counter too many. */
WALKS(outgrows_its_private_counters, PRIVATIZED, (setting){{1500, 1, 1}, .bins = 4096, .sums = 1},
      (setting){{1500, 1, 1}, .bins = 4097, .sums = 1}) {
    atomic_fetch_add(&bins.ptr[bins.len - 1 - *old % 3], 1);
}

/* ---- Local arrays and stacks ---- */

WALKS(sorts_local_arrays, LOCALS_IN_TILE | FIXED, PLANE_ASKEW) {
    uint8_t keys[16];
    uint16_t places[16];
    uint64_t totals[3] = {0};
    for (uint32_t i = 0; i < k.n; i++) {
        uint32_t j = i, key = bytes.ptr[(*old + i) % 1000];
        for (; j && keys[j - 1] > key; j--) keys[j] = keys[j - 1], places[j] = places[j - 1];
        keys[j] = (uint8_t)key, places[j] = (uint16_t)(i * 1000);
        totals[key % 3] += k.wide * key;
    }
    *own = keys[*old % k.n] + places[s->x % k.n] + (uint32_t)(totals[s->y % 3] >> 20);
}

/* A driver that was asked to unroll these loops would not finish. Only one cell runs them. */
WALKS(indexes_a_short_array_in_long_loops, FIXED, (setting){{70, 1, 1}, .bins = 1, .sums = 1, .knobs = {.n = 20000}}) {
    uint32_t first[8] = {0}, block[8] = {0}, sum = 0;
    if (s->x) return;
    for (uint32_t i = 0; i < k.n; i++) {
        sum = mix(sum, words.ptr[i % 512]);
        if (i < 8) first[i] = sum;
    }
    *own = first[*old % 8] + block[*old % 8] + sum;
}

static NOINLINE uint64_t descend(uint32_t x, uint64_t wide, uint8_t depth) {
    if (!depth || x % 5 == 0) return x;
    uint64_t left = descend(mix(x, 1), wide * 3, depth - 1);
    uint8_t small = (uint8_t)left;
    return descend(mix(x, small), wide + left, depth / 2) * 7 + left + wide + small + x;
}

static NOINLINE uint32_t follow(const uint32_t *outer, uint32_t depth) {
    uint32_t pair[2] = {mix(outer[depth % 2], depth), outer[0]};
    return depth ? follow(pair, depth - 1) * 3 + pair[depth % 2] : pair[0];
}

static NOINLINE uint32_t follow_long(const uint32_t *outer, uint32_t depth) {
    uint32_t row[7];
    for (uint32_t i = 0; i < 7; i++) row[i] = mix(outer[(i + depth) % 2], i);
    return depth ? follow_long(row + depth % 5, depth - 1) * 3 + row[depth % 7] : row[6];
}

WALKS(recurses_with_short_frames, PLAIN, PLANE, SMALL_TILES) {
    uint32_t pair[2] = {*old, INDEX};
    *own = (uint32_t)(descend(*old, k.wide, k.small) >> 7) + follow(pair, *old % 11);
}

WALKS(recurses_with_long_frames, PLAIN, SMALL_TILES) {
    uint32_t pair[2] = {*old, INDEX};
    *own = (uint32_t)descend(*old, k.wide, 3) + follow_long(pair, *old % 11);
}

/* ---- Fixed values ---- */

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

WALKS(computes_with_fixed_values, FIXED, PLANE) {
    float x = (float)halves.ptr[*old % 1000] / (float)k.n + sqrtf((float)s->size_x) * k.scale;
    *own = bits_of(x) + *old / k.n + (uint32_t)((int32_t)*old % k.back) + (*old >> k.small) + (uint32_t)k.half;
    rows.ptr[ROW * INDEX] = *own; /* the runtime would widen a nam that only writes its own cell, and not tune it */
}

/* A driver that knows the values can follow them through choices and loops, and compute these itself. */
WALKS_FAST(estimates_functions_of_fixed_values, FIXED, PLANE) {
    float data = (float)(*old % 1000 + 1), n = (float)k.n, chosen = k.small == 5 ? n + 4 : data, carried = n + 10;
    uint32_t sum = mix(bits_of(data / n), bits_of(expf(n / 7) + sinf((float)s->size_y)));
    sum = mix(sum, bits_of(data / chosen) + bits_of(exp2f(chosen * 0.3f)) + bits_of(logf(chosen) * sqrtf(chosen)));
    sum = mix(sum, bits_of(sinf((float)(*old * (k.small - 5u) + 3))));
    for (uint32_t i = 3; i < k.small; i++) {
        sum = mix(sum, bits_of(log2f(carried)) + bits_of(1 / sqrtf(carried)) + bits_of(cosf(carried)));
        carried = data + (float)words.ptr[i];
    }
    *own = sum;
}

WALKS_FAST(contracts_alike_in_every_form, JAMMED, PLANE_ASKEW) {
    float x = (float)(*old % 999) * 0.001f, y = (float)bytes.ptr[s->x] * 0.003f;
    for (uint32_t i = 0; i < k.small; i++) x = x * y + (y - x) * k.scale * 0.2f + (float)k.n * y / (float)(k.n + i);
    *own = bits_of(x / sqrtf(y + 2) + y * y);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_wrap),
        cmocka_unit_test(indices_are_negative),
        cmocka_unit_test(reads_runs_of_bytes),
        cmocka_unit_test(reads_runs_of_words),
        cmocka_unit_test(reads_structs),
        cmocka_unit_test(smooths_within_borders),
        cmocka_unit_test(sums_a_triangle),
        cmocka_unit_test(leaves_a_loop_early),
        cmocka_unit_test(reads_back_its_stores),
        cmocka_unit_test(knows_its_tile),
        cmocka_unit_test(meets_at_barriers),
        cmocka_unit_test(combines_over_tiles),
        cmocka_unit_test(counts_and_subtracts),
        cmocka_unit_test(counts_in_64_bits),
        cmocka_unit_test(counts_in_a_loop),
        cmocka_unit_test(outgrows_its_private_counters),
        cmocka_unit_test(sorts_local_arrays),
        cmocka_unit_test(indexes_a_short_array_in_long_loops),
        cmocka_unit_test(recurses_with_short_frames),
        cmocka_unit_test(recurses_with_long_frames),
        cmocka_unit_test(computes_with_fixed_values),
        cmocka_unit_test(estimates_functions_of_fixed_values),
        cmocka_unit_test(contracts_alike_in_every_form),
    };
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    return RUN_WALKS(tests);
}
