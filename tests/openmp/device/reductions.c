/* Reductions across the grid and within teams: every operator, arrays, and operators of the user's. */
#include "harness.h"

#include <omp.h>
#include <stdlib.h>

enum { N = 5000 };

static void has_every_operator(void **state) {
    for (int n = 0; n <= N; n += n ? N - 1 : 1) {
        long sum = 5;
        double product = 3;
        unsigned all_bits = ~0u, any_bits = 0, odd_bits = 0, expected_odd = 0;
        char all = 1, any = 0;
        short low = 900;
        float high = -1;
#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(* : product) reduction(& : all_bits) \
    reduction(| : any_bits) reduction(^ : odd_bits) reduction(&& : all) reduction(|| : any) reduction(min : low)   \
    reduction(max : high)
        for (int i = 0; i < n; i++) {
            sum += i, product *= i % 1000 ? 1 : 2;
            all_bits &= ~(1u << i % 7), any_bits |= 1u << i % 9, odd_bits ^= (unsigned)i * 77;
            all = all && i != 4321, any = any || i == 1234;
            low = (short)(300 - i / 10 < low ? 300 - i / 10 : low), high = (float)i > high ? (float)i : high;
        }
        for (int i = 0; i < n; i++) expected_odd ^= (unsigned)i * 77;
        assert_int_equal(sum, 5 + n * (n - 1) / 2);
        assert_true(product == (n == N ? 96 : n ? 6 : 3) && high == (float)(n - 1));
        assert_int_equal(all_bits, n == N ? ~127u : ~(unsigned)n);
        assert_int_equal(any_bits, n == N ? 511 : n);
        assert_int_equal(odd_bits, expected_odd);
        assert_true(all == (n != N) && any == (n == N) && low == (n == N ? -199 : n ? 300 : 900));
    }
}

static void has_the_same_bits_in_every_run(void **state) {
    enum { MANY = 700001 };
    float first = 0;
    for (int run = 0; run < 4; run++) {
        float sum = 0;
#pragma omp target parallel for reduction(+ : sum)
        for (int i = 0; i < MANY; i++) sum += 1.0f / (float)(1 + i % 977);
        if (!run) first = sum;
        assert_true(sum == first && sum > 5349.6 && sum < 5349.7);
    }
}

/* Rows are shorter than a tile, and longer. */
static void reduces_collapsed_loops(void **state) {
    for (int width = 3; width < 400; width *= 11) {
        long sum = 0, expected = 0;
        int depth = 5, height = 7;
#pragma omp target teams distribute parallel for collapse(3) reduction(+ : sum)
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < height; j++)
                for (int i = 1; i <= width; i++) sum += (k + 1) * (j * j + 1) * i * i;
        for (int n = 0; n < depth * height * width; n++) {
            int k = n / width / height, j = n / width % height, i = n % width + 1;
            expected += (k + 1) * (j * j + 1) * i * i;
        }
        assert_int_equal(sum, expected);
    }
}

/* The section is too long for a cell's stack. */
static void reduces_arrays(void **state) {
    int bins[100] = {7}, length = 2200;
    double *section = calloc(2300, sizeof *section);
#pragma omp target teams distribute parallel for reduction(+ : bins, section[2 : length]) map(section[0 : 2300])
    for (int i = 0; i < N; i++) bins[i % 100]++, section[2 + i % length] += 0.5;
    for (int i = 0; i < 100; i++) assert_int_equal(bins[i], N / 100 + (i ? 0 : 7));
    for (int i = 0; i < 2300; i++) assert_true(section[i] == (i < 2 || i >= 2202 ? 0 : i < 602 ? 1.5 : 1));
    free(section);
}

typedef struct {
    float value;
    int index;
} Best;

#pragma omp declare reduction(best:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = {-1, -1})

static void takes_the_users_operator(void **state) {
    Best best = {0, 0};
#pragma omp target teams distribute reduction(best : best)
    for (int i = 0; i < N; i++) {
        float value = (float)(i * 37 % N);
        if (value > best.value) best = (Best){value, i};
    }
    assert_int_equal(best.index * 37 % N, N - 1);
}

static void reduces_across_teams_of_threads(void **state) {
    int total = 1, counts[50] = {0};
#pragma omp target teams num_teams(70) thread_limit(6) reduction(+ : total, counts)
    {
        total += omp_get_team_num();
#pragma omp parallel reduction(+ : total, counts)
        total += 1000, counts[omp_get_thread_num()]++;
    }
    assert_int_equal(total, 1 + 69 * 35 + 420000);
    for (int i = 0; i < 50; i++) assert_int_equal(counts[i], i < 6 ? 70 : 0);
}

/* The launch cannot know how long this section is. */
static void reduces_a_section_of_unknown_length(void **state) {
    int bins[8] = {0}, length[1] = {4};
#pragma omp target map(bins, length)
#pragma omp parallel for reduction(+ : bins[0 : length[0]])
    for (int i = 0; i < 100; i++) bins[i % 4]++;
    assert_memory_equal(bins, ((int[8]){25, 25, 25, 25}), sizeof bins);
}

static void scans(void **state) {
    int sums[300], sum = 0;
#pragma omp target map(sums, sum)
#pragma omp parallel for reduction(inscan, + : sum) num_threads(16)
    for (int i = 0; i < 300; i++) {
        sum += i;
#pragma omp scan inclusive(sum)
        sums[i] = sum;
    }
    for (int i = 0; i < 300; i++) assert_int_equal(sums[i], i * (i + 1) / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(has_every_operator),
                                       cmocka_unit_test(has_the_same_bits_in_every_run),
                                       cmocka_unit_test(reduces_collapsed_loops),
                                       cmocka_unit_test(reduces_arrays),
                                       cmocka_unit_test(takes_the_users_operator),
                                       cmocka_unit_test(reduces_across_teams_of_threads),
                                       cmocka_unit_test(reduces_a_section_of_unknown_length),
                                       cmocka_unit_test(scans)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
