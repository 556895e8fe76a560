/* Loops that are unrolled with hoisted loads, at every trip count around the factor, and loops that must not be. */
#include "readers.h"

#include <assert.h>
#include <math.h>

READS(strides_over_a_slice) {
    uint32_t sum = 0;
    for (size_t i = *own % TABLE; i < table.len; i += s->size_x % 50) sum = sum * 3 + table.ptr[i];
    *own = sum;
}

READS(walks_a_row_of_its_own) {
    uint32_t sum = 0, first = *own % 900;
    for (uint32_t i = first; i < first + s->x % 21; i++) sum = sum * 5 + table.ptr[table.ptr[i] % TABLE];
    *own = sum;
}

READS(walks_backwards_with_a_pointer) {
    const uint8_t *start = (const uint8_t *)table.ptr + *own % 999;
    for (const uint8_t *at = start + s->x % 37; at != start;) *own = *own * 7 + *--at;
}

READS(reads_nothing_past_its_last_iteration) {
    uint32_t length = *own % 19 + 1;
    for (uint32_t i = 0; i < length; i++) *own += table.ptr[only_below(i, length)];
}

READS(counts_between_its_loads) {
    for (size_t i = *own % TABLE; i < TABLE; i += s->size_x % 97) count(bins, table.ptr[i]);
}

READS(leaves_guarded_loads_where_they_are) {
    for (uint32_t i = 0; i < s->x % 23; i++) {
        uint32_t number = table.ptr[i + s->x % 500];
        if (number < 1u << 31) count(bins, table.ptr[only_below(number, 1u << 31)]);
    }
}

READS(has_several_exits) {
    uint32_t i = 0, sum = 1, stop = *own % 29;
    for (; i < s->x % 31; i++) {
        sum += table.ptr[only_below(i, stop + 1) + 3];
        if (i == stop) return (void)(*own = ~sum);
        assert(i < table.len);
        if (i * i > *own >> 22) break;
        sum *= 3;
    }
    *own = sum + i;
}

READS(ends_on_what_it_reads) {
    uint32_t i = *own % 900, end = i + 40;
    while (i < end && table.ptr[i] % 9) i++;
    *own = i;
}

READS(swaps_its_variables) {
    uint32_t a = *own % 50, b = 1, c = 2;
    for (uint32_t i = 0; i < s->x % 17; i++) {
        uint32_t next = a + table.ptr[(b + i) % TABLE];
        a = b, b = c, c = next;
    }
    *own = a ^ b << 1 ^ c << 2;
}

READS(divides_only_while_it_may) {
    for (uint32_t left = s->x % 14; left && 1000 / left < 400; left--) *own += table.ptr[left];
}

READS(counts_up_to_the_largest_int) {
    for (int i = INT32_MAX - (int)(s->x % 13); i < INT32_MAX; i++) *own = *own * 3 + table.ptr[i % TABLE];
}

READS(nests_and_follows_loops) {
    uint32_t sum = 0, j = 0;
    for (uint32_t i = 0; i < s->x % 4; i++) {
        for (j = 0; j < (*own >> i) % 11; j++) sum = sum * 3 + table.ptr[i * 16 + j];
        for (; j < (*own >> 8) % 19; j++) sum = sum * 5 + table.ptr[j + 99];
    }
    *own = sum + j;
}

READS(stops_at_each_kind_of_bound) {
    uint32_t sum = 0, length = s->x % 27;
    for (int i = -9; i < (int)length - 9; i += 2) sum = sum * 3 + table.ptr[only_below((uint32_t)(i + 9), length)];
    for (uint32_t i = UINT32_MAX - 5; i != length; i++) sum = sum * 5 + table.ptr[i % TABLE];
    for (size_t i = 3; i <= length && i < s->size_x; i += 3) sum = sum * 7 + table.ptr[only_below(i, length + 1)];
    *own = sum;
}

/* The inner loop leaves straight for the outer one's header, and tests a phi of that header at its next exit. */
READS(leaves_for_the_outer_header) {
    uint32_t sum = 0, round = 0, length = s->x % 19;
    bool goes_on, later = *own & 1, was;
outer:
    goes_on = length & 1, was = later;
    later = round * round < *own % 31;
    if (round++ == 9) return;
#pragma nounroll
    for (uint32_t i = 0;; i++) {
        for (uint32_t j = 0; j < 8; j++) sum = (sum ^ sum >> 7) * 3 + j;
        sum += table.ptr[i * (s->size_x % 50) + round];
        if (i >= length) goto outer;
        count(bins, sum);
        if (!goes_on) return (void)(*own = sum);
        count(bins, i);
        goes_on = was;
    }
}

READS(iterates_while_a_late_flag_holds) {
    float x = (float)(*own % 1000);
    bool was_large = true, goes_on;
    uint32_t steps = 0;
    do {
        goes_on = was_large, was_large = x > 0.5f;
        x *= 0.97f;
    } while ((++steps < s->x % 400) & goes_on);
    *own = steps;
}

READS(iterates_until_it_escapes) {
    float x = 0, c = 0.25f + 1.0f / (float)(1 + s->x * 19);
    uint32_t steps = 0;
    for (uint32_t limit = *own % 500; steps < limit && x <= 2; steps++) x = x * x + c;
    *own = steps ^ (uint32_t)(x * 1e6f) << 8;
}

READS(iterates_until_it_converges) {
    float x = (float)(*own % 100000), rate = 0.5f + (float)(s->x % 48) / 100;
    int steps = (int)(s->x % 7) - 100;
    for (int limit = (int)(*own % 900); fabsf(x) > 0.01f && steps < limit; steps++) x *= -rate;
    uint32_t count = UINT32_MAX - s->x % 200;
    float y = 1e30f;
    for (; count != *own % 300 && y > 1; count++) y *= rate;
    *own = (uint32_t)steps ^ count << 10 ^ (uint32_t)ilogbf(x * y + 1) << 20;
}

/* Each tile goes through blocks of the table. The loads are software-pipelined, whichever end of the loop has the test.
 */
static NAM void mix_blocks(const nam_space *s, nam_slice(uint32_t) table, uint32_t *own, uint32_t blocks,
                           NAM_TILE uint32_t block[32]) {
    uint32_t sum = 0, i = 0;
    for (; i < blocks; i++) {
        block[s->cell_x] = table.ptr[only_below(i, blocks) * 32 + s->cell_x];
        nam_sync(s);
        sum = sum * 3 + block[31 - s->cell_x];
        nam_sync(s);
    }
    do {
        block[s->cell_x] = table.ptr[only_below(i, blocks + 1) * 32 + s->cell_x];
        nam_sync(s);
        sum = sum * 5 + block[(s->cell_x + 1) % 32];
        nam_sync(s);
    } while (i--);
    for (const uint32_t *at = table.ptr + s->cell_x; ++i < blocks; at += s->tile_size_x) {
        block[s->cell_x] = *at;
        nam_sync(s);
        sum = sum * 7 + block[s->cell_x ^ 1];
        nam_sync(s);
    }
    *own = sum;
}

/* The last block is partial, and the second load follows the last barrier. With many reads of the block, the loop is
 * too long to unroll. */
static uint32_t mix_partial_blocks(const nam_space *s, nam_slice(uint32_t) table, uint32_t count, uint32_t reads,
                                   uint32_t *block) {
    uint32_t sum = 0;
    for (uint32_t first = 0; first < count; first += 32) {
        uint32_t at = first + (uint32_t)s->cell_x;
        block[s->cell_x] = at < count && at % 5 ? table.ptr[at + ((size_t)((int32_t)(count - 1 - at) >> 31) << 44)] : 7;
        nam_sync(s);
        _Pragma("unroll") for (uint32_t i = 1; i <= reads; i++) sum = sum * 3 + block[s->cell_x ^ i];
        nam_sync(s);
        sum += table.ptr[first / 2 + s->cell_x];
    }
    return sum;
}

static NAM void mix_briefly_and_at_length(const nam_space *s, nam_slice(uint32_t) table, uint32_t *own, uint32_t count,
                                          NAM_TILE uint32_t block[32]) {
    *own = mix_partial_blocks(s, table, count, 1, block);
    *own ^= mix_partial_blocks(s, table, count, 31, block);
}

static uint32_t mix_serially(const uint32_t *table, uint32_t count, uint32_t reads, uint32_t cell) {
    uint32_t sum = 0;
    for (uint32_t first = 0; first < count; first += 32) {
        for (uint32_t i = 1; i <= reads; i++) {
            uint32_t at = first + (cell ^ i);
            sum = sum * 3 + (at < count && at % 5 ? table[at] : 7);
        }
        sum += table[first / 2 + cell];
    }
    return sum;
}

static void keeps_the_conditions_of_loads_ahead(void **state) {
    uint32_t numbers[TABLE];
    for (uint32_t i = 0; i < TABLE; i++) numbers[i] = i * 2654435761u;
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, TABLE);
    nam_vec(uint32_t) sums = nam_vec_new(test_device, uint32_t, 32);
    for (uint32_t count = 0; count < 600; count += 43) {
        nam_space space = nam_tiled(nam_gpu_x(32), 32);
        assert_ok(RUN_FLOW(test_device, nam_run(flow, mix_briefly_and_at_length, space, table.slice, sums.cells, count,
                                                NAM_TILE_MEM)));
        for (uint32_t cell = 0; cell < 32; cell++)
            assert_int_equal(element(sums, cell),
                             mix_serially(numbers, count, 1, cell) ^ mix_serially(numbers, count, 31, cell));
    }
}

static void loads_blocks_ahead_of_barriers(void **state) {
    uint32_t numbers[TABLE];
    for (uint32_t i = 0; i < TABLE; i++) numbers[i] = i * 2654435761u;
    nam_vec(uint32_t) table = nam_vec_from(test_device, uint32_t, numbers, TABLE);
    nam_vec(uint32_t) sums = nam_vec_new(test_device, uint32_t, 32);
    for (uint32_t blocks = 0; blocks < 20; blocks++) {
        nam_space space = nam_tiled(nam_gpu_x(32), 32);
        assert_ok(
            RUN_FLOW(test_device, nam_run(flow, mix_blocks, space, table.slice, sums.cells, blocks, NAM_TILE_MEM)));
        for (uint32_t cell = 0; cell < 32; cell++) {
            uint32_t sum = 0;
            for (uint32_t i = 0; i < blocks; i++) sum = sum * 3 + numbers[i * 32 + 31 - cell];
            for (uint32_t i = blocks + 1; i--;) sum = sum * 5 + numbers[i * 32 + (cell + 1) % 32];
            for (uint32_t i = 0; i < blocks; i++) sum = sum * 7 + numbers[i * 32 + (cell ^ 1)];
            assert_int_equal(element(sums, cell), sum);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(strides_over_a_slice),
                                       cmocka_unit_test(walks_a_row_of_its_own),
                                       cmocka_unit_test(walks_backwards_with_a_pointer),
                                       cmocka_unit_test(reads_nothing_past_its_last_iteration),
                                       cmocka_unit_test(counts_between_its_loads),
                                       cmocka_unit_test(leaves_guarded_loads_where_they_are),
                                       cmocka_unit_test(has_several_exits),
                                       cmocka_unit_test(ends_on_what_it_reads),
                                       cmocka_unit_test(swaps_its_variables),
                                       cmocka_unit_test(divides_only_while_it_may),
                                       cmocka_unit_test(counts_up_to_the_largest_int),
                                       cmocka_unit_test(nests_and_follows_loops),
                                       cmocka_unit_test(stops_at_each_kind_of_bound),
                                       cmocka_unit_test(leaves_for_the_outer_header),
                                       cmocka_unit_test(iterates_while_a_late_flag_holds),
                                       cmocka_unit_test(iterates_until_it_escapes),
                                       cmocka_unit_test(iterates_until_it_converges),
                                       cmocka_unit_test(keeps_the_conditions_of_loads_ahead),
                                       cmocka_unit_test(loads_blocks_ahead_of_barriers)};
    return RUN_READERS(tests);
}
