/* `declare target` variables and functions, of this file and of library.c. */
#include "library.h"

#include "harness.h"

#pragma omp declare target
static int own = 5; /* library.c has one too */
static int table[4] = {1, 2, 3, 4};
static int *inside = &table[2];
static const char *word = "nam";
static int *const fixed = &table[1];
#pragma omp end declare target

static int linked[3] = {7, 8, 9};
#pragma omp declare target link(linked)

static void keeps_variables_on_the_device(void **state) {
    int seen[3];
    own = 100;
    for (int round = 0; round < 2; round++) {
#pragma omp target map(from : seen) map(linked)
        {
            seen[0] = own++, seen[1] = (unsigned char)word[round], seen[2] = ++linked[1];
            *inside += *fixed;
        }
        assert_memory_equal(seen, ((int[]){5 + round, "nam"[round], 9 + round}), sizeof seen);
    }
    assert_int_equal(table[2], 3);
#pragma omp target exit data map(always, from : own, table)
    assert_int_equal(own, 7);
    assert_int_equal(table[2], 7);
}

static void calls_another_file(void **state) {
    int out[100], tickets[2];
    scale = 3;
#pragma omp target update to(scale)
    set_offset(1000);
#pragma omp target parallel num_threads(10) map(from : out)
    fill_together(out, 100);
    for (int i = 0; i < 100; i++) assert_int_equal(out[i], 3 * i + 1000);
    tickets[0] = ticket_from_own_region();
#pragma omp target map(tickets)
    tickets[1] = next_ticket() + scale;
    assert_memory_equal(tickets, ((int[]){1, 5}), sizeof tickets);
}

#pragma omp declare target
static int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
static int (*operations[2])(int) = {twice, 0};
#pragma omp end declare target

static void keeps_pointers_to_functions(void **state) {
    int results[2];
#pragma omp target
    operations[1] = square;
#pragma omp target map(from : results)
    for (int i = 0; i < 2; i++) results[i] = operations[i](7);
    assert_memory_equal(results, ((int[]){14, 49}), sizeof results);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_variables_on_the_device),
                                       cmocka_unit_test(calls_another_file),
                                       cmocka_unit_test(keeps_pointers_to_functions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
