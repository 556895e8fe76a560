/* Regions that are one loop, in each spelling and with each clause that changes how iterations are dealt out. */
#include "harness.h"

#include <omp.h>
#include <stdlib.h>

enum { N = 1003 };

static int a[N], b[N];

static int reset(void **state) {
    for (int i = 0; i < N; i++) a[i] = 0, b[i] = i;
    return 0;
}

static void add(int *to, const int *from, int first, int count) {
#pragma omp target teams distribute parallel for map(to[0 : count]) map(from[0 : count])
    for (int i = first; i < count; i++) to[i] += from[i];
}

static void runs_each_iteration_once(void **state) {
    add(a, b, 0, N);
    add(a, b, 0, 0);
    add(a, b, 7, 3);
    add(a, b, N - 1, N);
    for (int i = 0; i < N; i++) assert_int_equal(a[i], i == N - 1 ? 2 * i : i);
}

/* The product of two negative extents is positive. */
static void runs_no_iteration_of_an_empty_nest(void **state) {
    for (int rows = -3; rows <= 3; rows += 3)
        for (int columns = -2; columns <= 2; columns += 2) {
#pragma omp target teams distribute parallel for collapse(2) map(a)
            for (int i = 0; i < rows; i++)
                for (int j = 0; j < columns; j++) a[i * columns + j]++;
        }
    for (int i = 0; i < N; i++) assert_int_equal(a[i], i < 6);
}

/* There are enough iterations for a device to count in private, and the second section is too long for that. */
static void counts_with_atomics(void **state) {
    enum { ITERATIONS = 300000, MOST_BINS = 5000 };
    static long long bins[MOST_BINS], expected[MOST_BINS];
    for (int count = 7; count <= MOST_BINS; count += MOST_BINS - 7) {
        long long *bin = bins;
#pragma omp target teams distribute parallel for map(bin[0 : count])
        for (int i = 0; i < ITERATIONS; i++) {
#pragma omp atomic
            bin[i % count] += i;
        }
        for (int i = 0; i < ITERATIONS; i++) expected[i % count] += i;
        assert_memory_equal(bins, expected, sizeof bins);
    }
}

static void pointers_may_alias(void **state) {
#pragma omp target data map(b)
    {
        add(b, b, 0, N);
        add(b + 500, b, 0, 400);
    }
    for (int i = 0; i < N; i++) assert_int_equal(b[i], i >= 500 && i < 900 ? 4 * i - 1000 : 2 * i);
}

static void heeds_steps_and_schedules(void **state) {
    int n = N;
#pragma omp target data map(a)
    {
#pragma omp target teams distribute parallel for schedule(static, 1) dist_schedule(static, 100)
        for (long i = n - 1; i >= 0; i -= 2) a[i] += 1;
#pragma omp target parallel for schedule(dynamic, 7)
        for (unsigned i = 0; i < N; i += 3) a[i] += 10;
#pragma omp target teams loop
        for (int *p = &a[5]; p < &a[50]; p++) *p += 100;
    }
    for (int i = 0; i < N; i++) assert_int_equal(a[i], (i % 2 == 0) + 10 * (i % 3 == 0) + 100 * (i >= 5 && i < 50));
}

static void collapses(void **state) {
    int depth = 7, height = 11, width = 13;
#pragma omp target teams distribute parallel for collapse(3) map(a)
    for (int k = 0; k < depth; k++)
        for (int j = 1; j < height; j++)
            for (int i = width - 1; i >= 0; i--) a[(k * height + j) * width + i] += 10000 * k + 100 * j + i;
    for (int i = 0; i < 7 * 11 * 13; i++)
        assert_int_equal(a[i], i / 13 % 11 ? i / 143 * 10000 + i / 13 % 11 * 100 + i % 13 : 0);
}

/* The divisor is not always one of the trip count. */
static void divides_its_counter(void **state) {
    for (int width = 10; width <= 17; width += 7) {
#pragma omp target teams distribute parallel for map(a)
        for (int i = 0; i < N; i++) a[i] = i / width * 100 + i % width;
        for (int i = 0; i < N; i++) assert_int_equal(a[i], i / width * 100 + i % width);
    }
}

static void reads_its_bound_on_the_device(void **state) {
    int n = 900;
#pragma omp target data map(to : n)
    {
        n = 5;
#pragma omp target teams distribute parallel for simd map(a) map(alloc : n)
        for (int i = 0; i < n; i++) a[i]++;
    }
    for (int i = 0; i < N; i++) assert_int_equal(a[i], i < 900);
}

static void subtract_pivot(int *row, const int *pivot) {
#pragma omp target map(row[0 : N]) map(pivot[0 : 1])
    {
        int value = *pivot;
#pragma omp parallel for
        for (int i = 0; i < N; i++) row[i] -= value;
    }
}

static void reads_before_the_loop_writes(void **state) {
    subtract_pivot(a, &b[3]);
#pragma omp target data map(b)
    subtract_pivot(b, &b[5]);
    for (int i = 0; i < N; i++) assert_true(a[i] == -3 && b[i] == i - 5);
}

static void copies_the_last_iteration_out(void **state) {
    for (int n = 1; n < N; n += 600) {
        int last = -1, start[2] = {3, 4}, i = 0;
#pragma omp target teams distribute parallel for lastprivate(last, i) firstprivate(start) map(last, i, b)
        for (i = 0; i < n; i++) last = b[i] + start[1];
        assert_int_equal(last, n + 3);
        assert_int_equal(i, n);
    }
}

static void maps_last_values_without_being_told(void **state) {
    int last = -1, next = 5, even = -1, i = 0;
    double wide = 0;
#pragma omp target teams distribute parallel for simd lastprivate(last, /* and */ wide) linear(i) map(b)
    for (i = 0; i < N; i++) last = b[i], wide = 0.5 * i;
    assert_true(last == N - 1 && wide == 0.5 * (N - 1) && i == N);
#pragma omp target parallel for linear(val(next) : 2) lastprivate(conditional : even) map(b)
    for (int k = 0; k < 8; k++) {
        b[k] = next, next += 2;
        if (k % 2 == 0) even = k;
    }
    assert_true(next == 21 && even == 6 && b[7] == 19);
    int *step = b;
#pragma omp target simd linear(step) map(step[0 : N])
    for (int k = 0; k < N; k++) *step++ = -k;
    assert_int_equal(b[N - 1], 1 - N);
}

static void keeps_order_with_one_thread(void **state) {
#pragma omp target teams distribute num_teams(1) map(b)
    for (int i = 1; i < N; i++) b[i] += b[i - 1];
    for (int i = 0; i < N; i++) assert_int_equal(b[i], i * (i + 1) / 2);
}

static void excludes_other_iterations(void **state) {
    int total = 0, guarded = 0, next = 0;
    _Complex double wide = 0;
#pragma omp target parallel for map(total, guarded, next, wide, a)
    for (int i = 0; i < 300; i++) {
        int ticket;
#pragma omp atomic
        total += i;
#pragma omp atomic capture
        ticket = next++;
        a[ticket]++;
#pragma omp atomic
        wide += 1;
#pragma omp critical
        guarded += 2;
    }
    assert_int_equal(total, 299 * 150);
    assert_int_equal(guarded, 600);
    assert_true(wide == 300);
    for (int i = 0; i < N; i++) assert_int_equal(a[i], i < 300);
}

/* Few rows get a team each, and many a cell each. */
static void nests_a_parallel_loop(void **state) {
    enum { CELLS = 60000 };
    int *matrix = malloc(CELLS * sizeof *matrix), *sums = malloc(CELLS * sizeof *sums);
    for (int i = 0; i < CELLS; i++) matrix[i] = i % 100;
    for (int rows = 20; rows <= 20000; rows *= 1000) {
        int width = CELLS / rows;
#pragma omp target teams distribute map(to : matrix[0 : CELLS]) map(from : sums[0 : rows])
        for (int row = 0; row < rows; row++) {
            int sum = row;
#pragma omp parallel for reduction(+ : sum)
            for (int i = 0; i < width; i++) sum += matrix[row * width + i];
            sums[row] = sum;
        }
        for (int i = 0; i < CELLS; i++) sums[i / width] -= matrix[i];
        for (int row = 0; row < rows; row++) assert_int_equal(sums[row], row);
    }
    free(matrix), free(sums);
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void) {
    const struct CMUnitTest tests[] = {TEST(runs_each_iteration_once),
                                       TEST(pointers_may_alias),
                                       TEST(heeds_steps_and_schedules),
                                       TEST(collapses),
                                       TEST(reads_before_the_loop_writes),
                                       TEST(divides_its_counter),
                                       TEST(reads_its_bound_on_the_device),
                                       TEST(copies_the_last_iteration_out),
                                       TEST(maps_last_values_without_being_told),
                                       TEST(keeps_order_with_one_thread),
                                       TEST(excludes_other_iterations),
                                       TEST(nests_a_parallel_loop),
                                       TEST(counts_with_atomics),
                                       TEST(runs_no_iteration_of_an_empty_nest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
