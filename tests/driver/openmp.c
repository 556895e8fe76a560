/* OpenMP's atomic and simd constructs in nams, beside host code that uses its threads. Built with -fopenmp. */
#include "harness.h"

#include <omp.h>

enum { CELLS = 1 << 14, LENGTH = 37 };

typedef struct {
    int relaxed, acquire_release, sequential, tickets, doubled, least, most, swaps, flag, seen, ticket_bits;
    long wide;
    short narrow;
    float single;
    double twice;
} counters;
NAM_TYPE(counters);

static void update(counters *c) {
#pragma omp atomic
    c->relaxed++;
#pragma omp atomic update release
    c->acquire_release += 2;
#pragma omp atomic seq_cst
    c->sequential -= 3;
#pragma omp atomic hint(omp_sync_hint_contended)
    c->wide += 1L << 33;
#pragma omp atomic
    c->narrow++;
#pragma omp atomic
    c->single += 1;
#pragma omp atomic
    c->twice = 0.5 + c->twice;
#pragma omp atomic
    c->doubled *= -1;
}

static void capture_and_compare(counters *c, int cell) {
    int ticket, seen, swapped;
#pragma omp atomic capture acq_rel
    ticket = c->tickets++;
#pragma omp atomic
    c->ticket_bits += ticket;
#pragma omp atomic compare
    c->least = -cell < c->least ? -cell : c->least;
#pragma omp atomic compare seq_cst
    if (c->most < cell) {
        c->most = cell;
    }
#pragma omp atomic compare capture
    {
        swapped = c->flag == 0;
        if (swapped) {
            c->flag = 7;
        }
    }
#pragma omp atomic
    c->swaps += swapped != 0;
#pragma omp flush
#pragma omp atomic read acquire
    seen = c->flag;
#pragma omp atomic write release
    c->seen = seen;
}

NAM static void count(const nam_space *s, nam_slice_mut(counters) all) {
    update(all.ptr);
    capture_and_compare(all.ptr, (int)s->x);
}

static void atomics_count_exactly(void **state) {
    nam_vec(counters) v = nam_vec_from(test_device, counters, &(counters){.doubled = 5}, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run_unchecked(flow, count, nam_gpu_x(CELLS), v.slice_mut);
    assert_ok(nam_flow_end(flow));
    counters got[1];
    assert_ok(nam_read(v, got));
    assert_int_equal(got->relaxed, CELLS);
    assert_int_equal(got->acquire_release, 2 * CELLS);
    assert_int_equal(got->sequential, -3 * CELLS);
    assert_int_equal(got->wide, (long)CELLS << 33);
    assert_int_equal(got->narrow, CELLS);
    assert_true(got->single == CELLS && got->twice == CELLS * 0.5);
    assert_int_equal(got->doubled, 5);
    assert_int_equal(got->ticket_bits, CELLS / 2 * (CELLS - 1));
    assert_int_equal(got->least, 1 - CELLS);
    assert_int_equal(got->most, CELLS - 1);
    assert_int_equal(got->swaps, 1);
    assert_int_equal(got->seen, 7);
}

#pragma omp declare simd uniform(cell) linear(i)
static int term(int cell, int i) { return cell * i % 11; }

NAM static void sum(const nam_space *s, int length, int *out) {
    int terms[LENGTH], running[LENGTH], total = 0, prefix = 0, last = 0, step = 0, chain = 1;
#pragma omp simd simdlen(8) linear(step : 2) lastprivate(last)
    for (int i = 0; i < length; i++) last = terms[i] = term((int)s->x, i) + step, step += 2;
#pragma omp simd collapse(2) reduction(+ : total) safelen(4) if (length > 3)
    for (int i = 0; i < length; i++)
        for (int j = 0; j < 3; j++) total += terms[i] * j;
#pragma omp simd reduction(inscan, + : prefix)
    for (int i = 0; i < length; i++) {
        prefix += terms[i];
#pragma omp scan inclusive(prefix)
        running[i] = prefix;
    }
#pragma omp simd nontemporal(running)
    for (int i = 0; i < length; i++) {
#pragma omp ordered simd
        chain = (chain * 3 + running[i]) % 1009;
    }
    *out = total + last + step + chain + _OPENMP;
}

static void simd_loops_agree_with_the_hosts_threads(void **state) {
    nam_vec(int) v = nam_vec_new(test_device, int, 256);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, sum, nam_gpu_x(256), LENGTH, v.cells);
    assert_ok(nam_flow_end(flow));
    int got[256], expected[256], threads = 0;
    assert_ok(nam_read(v, got));
#pragma omp parallel for num_threads(2) reduction(max : threads)
    for (size_t x = 0; x < 256; x++) {
        sum(&(nam_space){.x = x}, LENGTH, &expected[x]);
        threads = omp_get_num_threads();
    }
    assert_int_equal(threads, 2);
    assert_memory_equal(got, expected, sizeof got);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(atomics_count_exactly),
                                       cmocka_unit_test(simd_loops_agree_with_the_hosts_threads)};
    return RUN_DEVICE_TESTS(tests);
}
