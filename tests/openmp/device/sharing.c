/* Which teams and threads share a variable, and loops that can tell which thread runs what without asking. */
#include "harness.h"

#include <omp.h>

enum { N = 240 };

static int a[N], b[N];

static int reset(void **state) {
    for (int i = 0; i < N; i++) a[i] = 0, b[i] = 1;
    return 0;
}

/* ---- Variables that are firstprivate on `target` alone ---- */

static void counts_in_one_scalar(void **state) {
    int next = 0;
#pragma omp target teams distribute parallel for map(a)
    for (int i = 0; i < N; i++) {
        int ticket;
#pragma omp atomic capture
        ticket = next++;
        a[ticket]++;
    }
    for (int i = 0; i < N; i++) assert_int_equal(a[i], 1);
    assert_int_equal(next, 0);
}

static void shares_each_kind_of_scalar(void **state) {
    int *cursor = a;
    _Complex float small = 1;
    _Complex double wide = 2;
#pragma omp target parallel for map(cursor[0 : N])
    for (int i = 0; i < N; i++) {
#pragma omp critical
        *cursor++ += (int)__real__(small += 1) + (int)__real__(wide += 2);
    }
    for (int i = 0; i < N; i++) assert_int_equal(a[i], 6 + 3 * i);
}

static void hands_a_scalar_over_at_a_barrier(void **state) {
    unsigned char letter = 'a';
#pragma omp target parallel num_threads(4) map(a)
    {
#pragma omp single
        letter++;
        a[omp_get_thread_num()] = letter;
    }
    for (int i = 0; i < 4; i++) assert_int_equal(a[i], 'b');
}

static void shares_among_all_teams(void **state) {
    int next = 0, counts[2] = {0, 10};
#pragma omp target firstprivate(counts) map(a)
#pragma omp teams num_teams(4)
    {
        int first, second;
#pragma omp atomic capture
        first = next++;
#pragma omp atomic capture
        second = counts[1]++;
        a[first] = a[second] = omp_get_num_teams();
    }
    for (int i = 0; i < 4; i++) assert_true(a[i] == 4 && a[10 + i] == 4);
    assert_int_equal(counts[1], 10);
}

/* The clause is for the threads too. Only the preprocessor can tell which directive has it. */
#define PRAGMA(text) _Pragma(#text)
#define COUNT_INTO(array, ...) \
    PRAGMA(omp target parallel num_threads(4) map(array) __VA_ARGS__) { PRAGMA(omp critical) array[next++]++; }
#define COUNT_BOTH_WAYS COUNT_INTO(a, firstprivate(next)) COUNT_INTO(b)

static void keeps_a_named_copy_private(void **state) {
    int next = 0;
    COUNT_BOTH_WAYS
    assert_memory_equal(a, ((int[]){4, 0, 0, 0}), 4 * sizeof(int));
    assert_memory_equal(b, ((int[]){2, 2, 2, 2}), 4 * sizeof(int));
}

/* ---- Private state ---- */

static void advance(int *count) { ++*count; }

static void carries_a_threads_state(void **state) {
#pragma omp target parallel num_threads(4) map(a)
    {
        int count = 0;
#pragma omp for schedule(static)
        for (int i = 0; i < N; i++) advance(&count), a[i] = count;
    }
    for (int i = 0; i < N; i++) assert_int_equal(a[i], i % (N / 4) + 1);
    int is_first = 1, threads = 0;
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3) firstprivate(is_first) \
    reduction(+ : threads)
    for (int i = 0; i < N; i++) threads += is_first, is_first = 0;
    assert_int_equal(threads, 6);
}

static void carries_a_teams_state(void **state) {
    int counts[2] = {5, 7};
#pragma omp target teams distribute num_teams(4) dist_schedule(static, 2) firstprivate(counts) map(a)
    for (int i = 0; i < N; i++) a[i] = counts[i % 2]++;
    for (int i = 0; i < N; i++) assert_int_equal(a[i], counts[i % 2] + i / 8);
}

static void updates_a_reduction_outside_the_loop(void **state) {
    int before = 0, after = 0;
#pragma omp target teams num_teams(3) reduction(+ : before)
    {
        before = 1000;
#pragma omp distribute parallel for reduction(+ : before)
        for (int i = 0; i < N; i++) before++;
    }
#pragma omp target parallel num_threads(5) reduction(+ : after)
    {
#pragma omp for nowait
        for (int i = 0; i < N; i++) after++;
        after += 1000;
    }
    assert_int_equal(before, 3000 + N);
    assert_int_equal(after, 5000 + N);
}

/* There are enough rows for a cell to take each. */
static void gives_an_inner_region_its_threads(void **state) {
#pragma omp target teams distribute map(a)
    for (int row = 0; row < N; row++) {
#pragma omp parallel num_threads(3)
#pragma omp atomic
        a[row]++;
    }
    for (int row = 0; row < N; row++) assert_int_equal(a[row], 3);
}

/* ---- The order that clauses promise ---- */

static void runs_a_chunk_in_order(void **state) {
    int length = 30;
#pragma omp target parallel for schedule(dynamic, length) map(b)
    for (int i = 0; i < N; i++)
        if (i % length) b[i] += b[i - 1];
    for (int i = 0; i < N; i++) assert_int_equal(b[i], i % 30 + 1);
#pragma omp target teams distribute dist_schedule(static, 30) map(b)
    for (int i = 0; i < N; i++)
        if (i % 30) b[i] += b[i - 1];
    for (int i = 0; i < N; i++) assert_int_equal(b[i], (i % 30 + 1) * (i % 30 + 2) / 2);
}

static void runs_a_threads_chunks_in_order(void **state) {
#pragma omp target parallel for num_threads(3) schedule(static, 1) map(b)
    for (int i = 3; i < N; i++) b[i] += b[i - 3];
    for (int i = 0; i < N; i++) assert_int_equal(b[i], i / 3 + 1);
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(counts_in_one_scalar),
                                       TEST(shares_each_kind_of_scalar),
                                       TEST(hands_a_scalar_over_at_a_barrier),
                                       TEST(shares_among_all_teams),
                                       TEST(keeps_a_named_copy_private),
                                       TEST(carries_a_threads_state),
                                       TEST(carries_a_teams_state),
                                       TEST(updates_a_reduction_outside_the_loop),
                                       TEST(gives_an_inner_region_its_threads),
                                       TEST(runs_a_chunk_in_order),
                                       TEST(runs_a_threads_chunks_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
