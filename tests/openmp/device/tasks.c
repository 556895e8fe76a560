/* Tasks within a region, allocators, calls, and the directives that choose code for the device. */
#include "harness.h"

#include <omp.h>
#include <stdio.h>

static int fibonacci(int n) {
    int a, b;
    if (n < 2) return n;
#pragma omp task shared(a) final(n < 5)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void runs_tasks(void **state) {
    int result = 0, chain = 1, sum = 0, is_final = 0;
#pragma omp target parallel num_threads(4) map(result, chain, sum, is_final)
#pragma omp single
    {
        result = fibonacci(10);
#pragma omp task depend(out : chain)
        chain += 2;
#pragma omp task depend(inout : chain) if (0) untied
        chain *= 5;
#pragma omp task final(1)
        is_final = omp_in_final();
#pragma omp taskgroup task_reduction(+ : sum)
        for (int i = 1; i <= 4; i++) {
#pragma omp task in_reduction(+ : sum)
            sum += i;
        }
    }
    assert_int_equal(result, 55);
    assert_int_equal(chain, 15);
    assert_int_equal(sum, 10);
    assert_int_equal(is_final, 1);
}

static void splits_a_taskloop(void **state) {
    int ranks[20], last = 0, sum = 0, rank = 0;
#pragma omp target map(ranks, last, sum)
#pragma omp taskloop num_tasks(4) shared(ranks) firstprivate(rank) lastprivate(last) reduction(+ : sum)
    for (int i = 0; i < 20; i++) ranks[i] = rank++, last = i, sum += i;
    for (int i = 0; i < 20; i++) assert_int_equal(ranks[i], i % 5);
    assert_int_equal(last, 19);
    assert_int_equal(sum, 190);
}

static void allocates(void **state) {
    int sums[4] = {0}, own = 3;
#pragma omp target teams num_teams(4) thread_limit(8) map(sums) \
    uses_allocators(omp_pteam_mem_alloc, omp_thread_mem_alloc)
    {
        int shared[8], *block = omp_aligned_calloc(256, 8, sizeof *block, omp_default_mem_alloc);
#pragma omp allocate(shared) allocator(omp_pteam_mem_alloc)
#pragma omp parallel for firstprivate(own) allocate(omp_thread_mem_alloc : own)
        for (int i = 0; i < 8; i++) shared[i] = own, block[i] += i;
        for (int i = 0; i < 8; i++) sums[omp_get_team_num()] += shared[i] + block[i] + (int)((uintptr_t)block % 256);
        omp_free(block, omp_default_mem_alloc);
    }
    for (int team = 0; team < 4; team++) assert_int_equal(sums[team], 24 + 28);
}

static void aligns_as_the_allocator_says(void **state) {
    static const omp_alloctrait_t traits[] = {{omp_atk_alignment, 256}};
    omp_allocator_handle_t aligned = omp_null_allocator;
    int own = 5, sum = 0;
#pragma omp target map(sum) uses_allocators(aligned(traits))
#pragma omp parallel num_threads(4) firstprivate(own) reduction(+ : sum) allocate(aligned : own, sum)
    sum += own + (int)((uintptr_t)&own % 256 + (uintptr_t)&sum % 256);
    assert_int_equal(sum, 20);
}

static void detaches_what_need_not_wait(void **state) {
    int steps = 0;
#pragma omp target map(steps)
    {
        omp_event_handle_t own, makers;
#pragma omp task detach(own) depend(out : steps) shared(steps)
        steps = 1, omp_fulfill_event(own);
#pragma omp task depend(inout : steps) shared(steps)
        steps *= 10;
#pragma omp task detach(makers) depend(inout : steps) shared(steps)
        steps += 2;
        omp_fulfill_event(makers);
#pragma omp taskwait
    }
    assert_int_equal(steps, 12);
}

__attribute__((unused)) static int on_device(void) { return 2; }
#pragma omp declare variant(on_device) match(device = {kind(nohost)})
static int where(void) { return 1; }

static void chooses_code_for_the_device(void **state) {
    int places[64] = {0};
#pragma omp target parallel num_threads(4) map(places)
#pragma omp metadirective when(device = {kind(nohost)} : for schedule(static, 1)) default(master)
    for (int i = 0; i < 64; i++) places[i] = where() + 10 * omp_get_thread_num();
    for (int i = 0; i < 64; i++) assert_int_equal(places[i], 2 + i % 4 * 10);
    assert_int_equal(where(), 1);
}

static void formats_text(void **state) {
    char text[40];
    int number = 7;
#pragma omp target map(from : text)
    snprintf(text, sizeof text, "%d %.1f %s", number, 0.5 * number, "x");
    assert_string_equal(text, "7 3.5 x");
}

int cube(int x);
int cube(int x) { return x * x * x; }
#pragma omp declare target to(cube) indirect

static void calls_the_hosts_pointer(void **state) {
    int (*volatile chosen)(int) = cube, (*function)(int) = chosen, result = 0;
#pragma omp target map(result)
    result = function(3);
    assert_int_equal(result, 27);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_tasks),
                                       cmocka_unit_test(splits_a_taskloop),
                                       cmocka_unit_test(allocates),
                                       cmocka_unit_test(chooses_code_for_the_device),
                                       cmocka_unit_test(formats_text),
                                       cmocka_unit_test(aligns_as_the_allocator_says),
                                       cmocka_unit_test(detaches_what_need_not_wait),
                                       cmocka_unit_test(calls_the_hosts_pointer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
