/* Where and when a construct runs: `if`, `device`, `nowait`, `depend`, and host threads that offload at once. */
#include "regions.h"

#include <pthread.h>

#ifdef __NAMCC__
#define DEVICE_NUMBER(asked) omp_get_device_num()
#else /* in clang's offload to the host, that routine is the host's */
#define DEVICE_NUMBER(asked) asked
#endif

/* The number of the device that ran the region, which adds 1 to an element. */
static int run_on(int number, bool offloads, int *element) {
    int ran_on = -2;
#pragma omp target device(number) if (offloads) map(from : ran_on) map(element[ : 1])
    {
        ran_on = omp_is_initial_device() ? -1 : DEVICE_NUMBER(number);
        ++*element;
    }
    return ran_on;
}

static void if_and_device_choose_the_host(void **state) {
    int value = 0, number = omp_get_default_device(), host = omp_get_initial_device();
#pragma omp target data map(to : value)
    {
        assert_int_equal(run_on(number, true, &value), number);
        assert_int_equal(value, 0);
        assert_int_equal(run_on(number, false, &value), -1);
        assert_int_equal(run_on(host, true, &value), -1);
        assert_int_equal(value, 2);
    }
#pragma omp target data map(to : value) if (value < 0)
#pragma omp target data map(to : value) device(host)
    assert_false(is_present(&value));
}

static void each_device_has_its_own_data(void **state) {
    if (omp_get_num_devices() < 2) skip();
    int value = 1, copied = 0;
#pragma omp target enter data map(to : value) device(0)
    value = 10;
    omp_set_default_device(1);
#pragma omp target enter data map(to : value)
    add_on_device(&value, 1, 5);
    omp_set_default_device(0);
    assert_int_equal(run_on(1, true, &value), 1);
    assert_int_equal(device_value(&value), 1);
    assert_int_equal(
        omp_target_memcpy(omp_get_mapped_ptr(&value, 0), omp_get_mapped_ptr(&value, 1), sizeof value, 0, 0, 0, 1), 0);
    copied = device_value(&value);
#pragma omp target exit data map(delete : value) device(0)
    assert_true(copied == 16 && omp_target_is_present(&value, 1));
#pragma omp target exit data map(delete : value) device(1)
}

static void dependences_order_deferred_constructs(void **state) {
    enum { N = 1000, ROUNDS = 20 };
    int *a = new_ramp(N);
#pragma omp target enter data map(to : a[ : N]) nowait depend(out : a[0])
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp target parallel for nowait depend(inout : a[0])
        for (int i = 0; i < N; i++) a[i] = (3 * a[i] + round) % 1009;
#pragma omp target update from(a[ : N]) nowait depend(inout : a[0])
#pragma omp task depend(inout : a[0])
        a[round] += 1;
#pragma omp target update to(a[ : N]) nowait depend(inout : a[0])
    }
#pragma omp target exit data map(from : a[ : N]) nowait depend(inout : a[0])
#pragma omp taskwait
    for (int i = 0; i < N; i++) {
        int expected = i;
        for (int round = 0; round < ROUNDS; round++) expected = (3 * expected + round) % 1009 + (round == i);
        assert_int_equal(a[i], expected);
    }
    free(a);
}

static void a_barrier_waits_for_the_regions_of_tasks(void **state) {
    NAM_ONLY();
    for (int round = 0; round < 20; round++) {
        int values[8] = {0}, *p = values;
#pragma omp parallel num_threads(2)
#pragma omp single
        for (int k = 0; k < 8; k++) {
#pragma omp task
#pragma omp target map(p[k : 1]) nowait
            p[k] = k + 1;
        }
        assert_memory_equal(values, ((int[]){1, 2, 3, 4, 5, 6, 7, 8}), sizeof values);
    }
}

/* Uploads between regions that have not run yet must not overtake them, nor change with the host's memory. */
static void work_that_is_put_off_keeps_its_order(void **state) {
    static const int sizes[] = {3, 20000};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        int n = sizes[k], rounds = n < 100 ? 500 : 20, *term = new_ramp(n), *sum = calloc((size_t)n, sizeof *sum);
#pragma omp target data map(sum[ : n]) map(alloc : term[ : n])
        for (int round = 1; round <= rounds; round++) {
            int weights[2] = {round, 1};
            term[n - 1] = round;
#pragma omp target update to(term[ : n])
#pragma omp target teams distribute parallel for firstprivate(weights)
            for (int i = 0; i < n; i++) sum[i] += term[i] * weights[1] + weights[0];
        }
        assert_int_equal(sum[n - 1], rounds * (rounds + 1));
        assert_int_equal(sum[1], rounds + rounds * (rounds + 1) / 2);
        free(term), free(sum);
    }
}

enum { THREADS = 4, THREAD_ROUNDS = 50 };

static int shared_counts[THREADS];

static void *offload_repeatedly(void *argument) {
    int *own = argument;
    for (int round = 0; round < THREAD_ROUNDS; round++) {
#pragma omp target data map(own[1 : 1]) map(shared_counts)
        {
            add_on_device(own + 1, 1, 2);
            add_on_device(shared_counts + own[0], 1, 1);
        }
    }
    return NULL;
}

static void threads_offload_at_once(void **state) {
    NAM_ONLY();
    int own[THREADS][2] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}};
    pthread_t threads[THREADS];
#pragma omp target data map(shared_counts)
    {
        for (int i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, offload_repeatedly, own[i]), 0);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
#pragma omp parallel for num_threads(THREADS)
        for (int i = 0; i < THREADS; i++) offload_repeatedly(own[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(own[i][1], 4 * THREAD_ROUNDS);
        assert_int_equal(shared_counts[i], 2 * THREAD_ROUNDS);
    }
}

int test_order(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(if_and_device_choose_the_host),
        cmocka_unit_test(each_device_has_its_own_data),
        cmocka_unit_test(dependences_order_deferred_constructs),
        cmocka_unit_test(a_barrier_waits_for_the_regions_of_tasks),
        cmocka_unit_test(work_that_is_put_off_keeps_its_order),
        cmocka_unit_test(threads_offload_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
