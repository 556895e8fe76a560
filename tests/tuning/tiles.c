/* Coarsening: short nams, of which one workgroup runs several tiles. */
#include "readers.h"

READS(knows_its_place) {
    *own += (uint32_t)(s->tile_x + s->cell_x * 31 + nam_tile_index(s) * 977 + nam_tile_count(s) * 7919 + s->y * 100003);
    count(bins, 1);
}

READS(reads_its_neighbours) {
    size_t i = nam_index(s) % (TABLE - 2) + 1;
    if (s->x == 0 || s->x == s->size_x - 1)
        *own = table.ptr[i];
    else
        *own += table.ptr[i - 1] - 2 * table.ptr[i] + table.ptr[i + 1];
}

READS(reads_only_under_its_conditions) {
    if (*own >= 1u << 31) return;
    uint32_t first = table.ptr[only_below(*own, 1u << 31)];
    *own = first < 1u << 30 ? table.ptr[only_below(first, 1u << 30)] : first;
}

READS(follows_a_long_chain) {
    for (int i = 0; i < 5; i++) *own = table.ptr[*own % TABLE];
}

READS(reads_what_it_has_written) {
    ((uint8_t *)own)[s->x % 4] = (uint8_t)table.ptr[s->x % TABLE];
    count(bins, *own);
}

READS(chooses_an_address_between_effects) {
    size_t i = s->x % TABLE;
    if (s->x % 3)
        count(bins, 5);
    else
        i = s->y, count(bins, *own);
    *own = table.ptr[i];
}

READS(switches) {
    switch (*own % 7) {
    case 0: *own = table.ptr[only_below(*own % 7, 1)]; break;
    case 1: count(bins, table.ptr[5]); break;
    case 4: return;
    case 5: *own = table.ptr[s->y] + table.ptr[s->z]; break;
    }
    *own += table.ptr[s->x % TABLE];
}

static NAM_FAST void blend(const nam_space *s, const float *a, const float *b, float *out) {
    float x = *a, y = *b;
    for (int i = 0; i < 8; i++) x = x * y + (y - x) * 0.3f;
    *out = x / (y + 2) + y * y;
}

static void blend_on(nam_device *device, const float *values, float *results) {
    nam_vec(float) in = nam_vec_from(device, float, values, MOST_CELLS + 1),
                   out = nam_vec_new(device, float, MOST_CELLS);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, blend, nam_gpu_x(MOST_CELLS), nam_sub(in.slice, 0, MOST_CELLS).ptr, in.cells + 1, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, results));
}

static void keeps_the_bits_of_a_fast_nam(void **state) {
    static float values[MOST_CELLS + 1], joined[MOST_CELLS], alone[MOST_CELLS];
    rng r = {3};
    for (size_t i = 0; i <= MOST_CELLS; i++) values[i] = (float)rng_unit(&r);
    nam_device *plain = open_lesser("widening", (nam_options){0});
    blend_on(test_device, values, joined);
    blend_on(plain, values, alone);
    nam_close(plain);
    assert_memory_equal(joined, alone, sizeof alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(knows_its_place),
                                       cmocka_unit_test(reads_its_neighbours),
                                       cmocka_unit_test(reads_only_under_its_conditions),
                                       cmocka_unit_test(follows_a_long_chain),
                                       cmocka_unit_test(reads_what_it_has_written),
                                       cmocka_unit_test(chooses_an_address_between_effects),
                                       cmocka_unit_test(switches),
                                       cmocka_unit_test(keeps_the_bits_of_a_fast_nam)};
    return RUN_READERS(tests);
}
