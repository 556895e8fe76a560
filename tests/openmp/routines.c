/* Device addresses and the device memory routines: OpenMP 5.2, sections 5.4.7 to 5.4.10, 18.7 and 18.8. */
#include "regions.h"

#include <string.h>

#define DEVICE omp_get_default_device()
#define HOST omp_get_initial_device()

static int *device_ramp(int count) {
    size_t bytes = (size_t)count * sizeof(int);
    int *ramp = new_ramp(count), *address = omp_target_alloc(bytes, DEVICE);
    assert_int_equal(omp_target_memcpy(address, ramp, bytes, 0, 0, DEVICE, HOST), 0);
    free(ramp);
    return address;
}

static void the_host_comes_after_the_devices(void **state) {
    assert_true(omp_get_num_devices() >= 1 && omp_is_initial_device());
    assert_int_equal(HOST, omp_get_num_devices());
    assert_int_equal(omp_get_device_num(), HOST);
    int *memory = omp_target_alloc(sizeof *memory, HOST);
    *memory = 1;
    assert_true(omp_target_is_present(memory, HOST));
    assert_ptr_equal(omp_get_mapped_ptr(memory, HOST), memory);
    assert_null(omp_get_mapped_ptr(memory, DEVICE));
    omp_target_free(memory, HOST);
    assert_null(omp_target_alloc(0, DEVICE));
}

static void memcpy_takes_offsets_on_both_sides(void **state) {
    static const int sizes[] = {8, 100000};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        int n = sizes[k], *first = device_ramp(n), *second = device_ramp(n), *host = new_ramp(n);
        size_t most = (size_t)(n - 2) * sizeof(int);
        add_at_address(first + 1, n - 1, 10);
        assert_int_equal(omp_target_memcpy(second, first, most, 2 * sizeof(int), 0, DEVICE, DEVICE), 0);
        assert_int_equal(omp_target_memcpy(host, second + 1, most, 0, sizeof(int), HOST, DEVICE), 0);
        for (int i = 0; i < n; i++) assert_int_equal(host[i], i && i < n - 2 ? i + 10 : i);
        omp_target_free(first, DEVICE), omp_target_free(second, DEVICE), free(host);
    }
}

static void memcpy_rect_copies_a_box(void **state) {
    assert_true(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, DEVICE, HOST) >= 3);
    int *address = device_ramp(4 * 5 * 6), host[3][3][4] = {0};
    assert_int_equal(omp_target_memcpy_rect(host, address, sizeof(int), 3, (size_t[]){2, 3, 2}, (size_t[]){1, 0, 1},
                                            (size_t[]){2, 1, 3}, (size_t[]){3, 3, 4}, (size_t[]){4, 5, 6}, HOST,
                                            DEVICE),
                     0);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 4; k++)
                assert_int_equal(host[i][j][k], i && k && k < 3 ? (i + 1) * 30 + (j + 1) * 6 + k + 2 : 0);
    omp_target_free(address, DEVICE);
}

static void memset_sets_bytes(void **state) {
    int *address = device_ramp(4), host[4];
    assert_ptr_equal(omp_target_memset(address + 1, 1, 2 * sizeof(int), DEVICE), address + 1);
    omp_target_memcpy(host, address, sizeof host, 0, 0, HOST, DEVICE);
    assert_memory_equal(host, ((int[]){0, 0x01010101, 0x01010101, 3}), sizeof host);
    omp_target_free(address, DEVICE);
}

static void an_asynchronous_copy_follows_its_dependences(void **state) {
    int *address = device_ramp(2), value = 0;
    omp_depend_t object;
#pragma omp depobj(object) depend(inout : value)
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : value) shared(value)
        for (double start = omp_get_wtime(); omp_get_wtime() < start + 0.01;) value = 42;
        omp_target_memcpy_async(address, &value, sizeof value, 0, 0, DEVICE, HOST, 1, &object);
#pragma omp taskwait
    }
#pragma omp depobj(object) destroy
    assert_int_equal(value_at_address(address), 42);
    omp_target_free(address, DEVICE);
}

static void use_device_ptr_gives_an_address(void **state) {
    int *a = new_ramp(1000), *host = a, array[3] = {1, 2, 3};
#pragma omp target data map(a[500 : 10]) use_device_ptr(a) map(array) use_device_addr(array)
    {
        assert_ptr_equal(a + 502, omp_get_mapped_ptr(host + 502, DEVICE));
        add_at_address(a + 500, 10, 1);
#pragma omp target is_device_ptr(a) has_device_addr(array)
        a[509] += array[2]++;
    }
    assert_true(a[499] == 499 && a[500] == 501 && a[509] == 513 && array[2] == 4);
    free(a);
}

/* One allocation is reached only through the other, whose pointer keeps its value without is_device_ptr. */
static void addresses_may_be_stored(void **state) {
    NAM_ONLY();
    int *values = device_ramp(4), **holder = omp_target_alloc(sizeof *holder, DEVICE), *taken = NULL;
    omp_target_memcpy(holder, &values, sizeof values, 0, 0, DEVICE, HOST);
    add_at_address(values, 4, 10);
#pragma omp target map(from : taken)
    {
        taken = *holder + 2;
        *taken *= 3;
    }
    assert_ptr_equal(taken, values + 2);
    assert_int_equal(value_at_address(taken), 36);
    omp_target_free(holder, DEVICE), omp_target_free(values, DEVICE);
}

static void a_regions_allocation_is_device_memory(void **state) {
    int *address = NULL, value = 0;
#pragma omp target map(from : address)
    {
        address = malloc(2 * sizeof *address);
        address[1] = 5;
    }
    add_at_address(address + 1, 1, 2);
    assert_int_equal(omp_target_memcpy(&value, address, sizeof value, 0, sizeof value, HOST, DEVICE), 0);
    assert_int_equal(value, 7);
}

static void an_associated_pointer_is_always_present(void **state) {
    int *address = device_ramp(8), host[4] = {0};
    for (int twice = 0; twice < 2; twice++)
        assert_int_equal(omp_target_associate_ptr(host, address, sizeof host, 2 * sizeof(int), DEVICE), 0);
    assert_int_not_equal(omp_target_associate_ptr(host, address, sizeof host, 0, DEVICE), 0);
#pragma omp target data map(host)
    add_on_device(host, 4, 10);
    assert_true(host[0] == 0 && value_at_address(address + 2) == 12);
#pragma omp target update from(host)
    assert_int_equal(host[3], 15);
    assert_int_equal(omp_target_disassociate_ptr(host, DEVICE), 0);
    assert_true(!is_present(host) && value_at_address(address + 5) == 15);
    assert_int_not_equal(omp_target_disassociate_ptr(host, DEVICE), 0);
    omp_target_free(address, DEVICE);
}

static void too_large_an_allocation_is_null(void **state) {
    NAM_ONLY();
    assert_null(omp_target_alloc((size_t)1 << 50, DEVICE));
    assert_null(omp_target_alloc(SIZE_MAX, DEVICE));
}

int test_routines(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_comes_after_the_devices),
        cmocka_unit_test(memcpy_takes_offsets_on_both_sides),
        cmocka_unit_test(memcpy_rect_copies_a_box),
        cmocka_unit_test(memset_sets_bytes),
        cmocka_unit_test(an_asynchronous_copy_follows_its_dependences),
        cmocka_unit_test(use_device_ptr_gives_an_address),
        cmocka_unit_test(addresses_may_be_stored),
        cmocka_unit_test(a_regions_allocation_is_device_memory),
        cmocka_unit_test(an_associated_pointer_is_always_present),
        cmocka_unit_test(too_large_an_allocation_is_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
