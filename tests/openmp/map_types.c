/* Map types, reference counts, array sections and `target update`: OpenMP 5.2, sections 5.8 and 13.5 to 13.9. */
#include "regions.h"

/* Transfers of the two sizes take different routes. */
static const int sizes[] = {5, 100000};

static void each_type_copies_its_own_way(void **state) {
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        int n = sizes[k], *to = new_ramp(n), *from = new_ramp(n), *both = new_ramp(n), *alloc = new_ramp(n);
#pragma omp target teams distribute parallel for map(to : to[ : n]) map(from : from[ : n]) map(both[ : n]) \
    map(alloc : alloc[ : n])
        for (int i = 0; i < n; i++) {
            alloc[i] = to[i] + both[i];
            from[i] = alloc[i] + 1;
            both[i] = -both[i];
            to[i] = 7;
        }
        for (int i = 0; i < n; i++) {
            assert_int_equal(to[i], i);
            assert_int_equal(from[i], 2 * i + 1);
            assert_int_equal(both[i], -i);
            assert_int_equal(alloc[i], i);
        }
        assert_false(is_present(to) || is_present(from) || is_present(both) || is_present(alloc));
        free(to), free(from), free(both), free(alloc);
    }
}

static void only_the_outermost_map_copies(void **state) {
    int a[4] = {1, 2, 3, 4};
#pragma omp target data map(a)
    {
        a[0] = 10;
#pragma omp target data map(a[0 : 2])
        {
            assert_int_equal(device_value(a), 1);
            add_on_device(a, 4, 100);
        }
        assert_int_equal(a[0], 10);
    }
    assert_memory_equal(a, ((int[]){101, 102, 103, 104}), sizeof a);
}

static void always_copies_what_is_present(void **state) {
    int a[4] = {1, 2, 3, 4};
#pragma omp target data map(to : a)
    {
        a[0] = a[1] = 10;
#pragma omp target data map(always, tofrom : a[1 : 2])
        add_on_device(a, 4, 100);
        assert_memory_equal(a, ((int[]){10, 110, 103, 4}), sizeof a);
        assert_int_equal(device_value(a), 101);
    }
}

static void enter_and_exit_count(void **state) {
    int a[2] = {1, 2};
    for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : a)
        a[0] = 50;
    }
    add_on_device(a, 2, 10);
#pragma omp target exit data map(release : a)
#pragma omp target exit data map(from : a)
    assert_true(is_present(a));
    assert_int_equal(a[0], 50);
#pragma omp target exit data map(from : a[0 : 1])
    assert_false(is_present(a + 1));
    assert_memory_equal(a, ((int[]){11, 2}), sizeof a);
}

static void delete_ignores_the_count(void **state) {
    int a[2] = {1, 2}, *p = a;
#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
    add_on_device(a, 2, 10);
#pragma omp target exit data map(delete : p[ : 0])
    assert_false(is_present(a));
#pragma omp target exit data map(from : a)
#pragma omp target update from(a)
    assert_int_equal(a[0], 1);
}

static void a_construct_counts_once(void **state) {
    NAM_ONLY();
    int a[4] = {1, 2, 3, 4}, *p = a, *q = a, *inner = a + 2;
#pragma omp target data map(from : inner[ : 1]) map(from : p[ : 4]) map(to : q[ : 4])
    add_on_device(a, 4, 10);
    assert_memory_equal(a, ((int[]){11, 12, 13, 14}), sizeof a);
#pragma omp target enter data map(to : p[ : 4], q[ : 4])
#pragma omp target exit data map(release : p[ : 4])
    assert_false(is_present(a));
}

static void a_section_keeps_its_indices(void **state) {
    int *a = new_ramp(3000), last = 0;
#pragma omp target data map(a[2001 : 100])
    {
        assert_true(is_present(a + 2001) && is_present(a + 2100));
        assert_false(is_present(a + 2000) || is_present(a + 2102));
#pragma omp target teams distribute parallel for map(a[2001 : 100])
        for (int i = 2001; i < 2101; i++) a[i] *= 2;
#pragma omp target map(from : last) map(a[2100 : 0])
        last = a[2100];
    }
    assert_int_equal(last, 4200);
    for (int i = 0; i < 3000; i++) assert_int_equal(a[i], i > 2000 && i <= 2100 ? 2 * i : i);
    free(a);
}

static void a_pointer_finds_the_section_of_its_array(void **state) {
    NAM_ONLY();
    int *a = new_ramp(3000), *end = a + 1010, sum = 0;
    int *nearer = a + 500;
#pragma omp target data map(to : a[1000 : 10], nearer[ : 1])
#pragma omp target map(sum)
    for (const int *p = a + 1000; p != end; p++) sum += *p;
    assert_int_equal(sum, 10045);
    free(a);
}

static void a_neighbours_end_does_not_hide_a_section(void **state) {
    NAM_ONLY();
    int *pool = new_ramp(40), *second = pool + 10;
#pragma omp target data map(to : pool[ : 10]) map(second[20 : 5])
#pragma omp target
    second[21] += 100;
    assert_int_equal(second[21], 131);
    free(pool);
}

/* The table lies in memory that cannot be written. */
static void what_a_region_only_reads_is_not_copied_back(void **state) {
    NAM_ONLY();
    static const int table[3] = {4, 5, 6};
    int *p = (int *)table, result = 0;
#pragma omp target map(p[ : 3], result)
    result = p[2];
    assert_int_equal(result, 6);
}

static void unmapped_pointers_may_go_unused(void **state) {
    int *null = NULL, *host = new_ramp(1), n = 0, result = 0;
#pragma omp target map(result) map(to : null[ : n])
    {
        result = !null;
        if (n) result = host[0] + null[0];
    }
    assert_int_equal(result, 1);
    free(host);
}

static void defaults_depend_on_the_type(void **state) {
    struct {
        char tag;
        double values[2];
    } record = {'a', {1, 2}}, private_record = record;
    int array[2] = {3, 4}, private_array[2] = {5, 6}, scalar = 7;
    char small = -3;
    float real = 0.5f;
#pragma omp target firstprivate(private_record, private_array)
    {
        record.values[1] = private_record.values[0] + real + small;
        array[1] = private_array[1] + scalar;
        private_record.tag = 'b', private_array[1] = scalar = 0;
    }
    assert_true(record.values[1] == -1.5);
    assert_int_equal(array[1], 13);
    assert_int_equal(private_record.tag, 'a');
    assert_int_equal(private_array[1], 6);
    assert_int_equal(scalar, 7);
}

static void update_copies_just_its_section(void **state) {
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        int n = sizes[k], *a = new_ramp(n);
#pragma omp target data map(to : a[ : n])
        {
            add_on_device(a, n, 1000);
#pragma omp target update from(a[1 : n - 2])
#pragma omp target update from(a[ : n]) if (n < 0)
            for (int i = 0; i < n; i++) assert_int_equal(a[i], i && i < n - 1 ? i + 1000 : i);
            for (int i = 0; i < n; i++) a[i] = -i;
#pragma omp target update to(a[2 : n - 2])
            a[2] = 5;
            assert_int_equal(device_value(a + 1), 1001);
            assert_int_equal(device_value(a + 2), -2);
            assert_int_equal(device_value(a + n - 1), 1 - n);
        }
        free(a);
    }
}

#ifdef __NAMCC__ /* clang itself refuses some of these, and gets others wrong */
enum { PLANES = 4, ROWS = 5, COLUMNS = 6 };

static int cube[PLANES][ROWS][COLUMNS];

/* Checks that the host's cube has the device's value, which is 1, in just these elements, and clears it. */
#define ASSERT_UPDATED(condition)      \
    for (int i = 0; i < PLANES; i++)   \
        for (int j = 0; j < ROWS; j++) \
            for (int k = 0; k < COLUMNS; cube[i][j][k++] = 0) assert_int_equal(cube[i][j][k], condition)

static void update_copies_a_box(void **state) {
    int three = 3, (*planes)[ROWS][COLUMNS] = cube;
#pragma omp target data map(to : cube)
    {
        add_on_device(&cube[0][0][0], PLANES * ROWS * COLUMNS, 1);
#pragma omp target update from(cube[1 : 2][2 : 3][3 : 2])
        ASSERT_UPDATED(i >= 1 && i < 3 && j >= 2 && k >= 3 && k < 5);
        _Pragma("omp target update from(cube[1 : 2][2 : 3][3 : 2])");
        ASSERT_UPDATED(i >= 1 && i < 3 && j >= 2 && k >= 3 && k < 5);
#pragma omp target update from(planes[1 : three][ : three][ : ])
        ASSERT_UPDATED(i >= 1 && j < 3);
#pragma omp target update from(cube[2][0 : three + 2][0 : 2 * three])
        ASSERT_UPDATED(i == 2);
#pragma omp target update from(cube[ : ][1 : ][4])
        ASSERT_UPDATED(j >= 1 && k == 4);
    }
}

// clang-format off
static void update_takes_strides(void **state) {
    int two = 2, n = 20001, *a = new_ramp(n);
#pragma omp target data map(to : cube, a[0:n])
    {
        add_on_device(&cube[0][0][0], PLANES * ROWS * COLUMNS, 1);
#pragma omp target update from(cube[1:2:two][1: :3][two > 1 ? 2 : 0 : 2 : 3]) // a comment
        ASSERT_UPDATED(i % 2 == 1 && j % 3 == 1 && k % 3 == 2);
#pragma omp target update from(cube[0:2:3][0:ROWS][0:COLUMNS]) if(two) \
            device(omp_get_default_device()) /* another */ nowait depend(out : two)
#pragma omp taskwait
        ASSERT_UPDATED(i % 3 == 0);

        add_on_device(a, n, 1);
#pragma omp target update from(present : a[1 : n / two : two], cube[3][4][0:3:2])
        ASSERT_UPDATED(i == 3 && j == 4 && k % 2 == 0);
        for (int i = 0; i < n; i++) assert_int_equal(a[i], i + i % 2);
        a[3] = a[4] = a[8] = -1;
#pragma omp target update to(a[3:2:5])
        assert_true(device_value(a + 3) == -1 && device_value(a + 4) == 5 && device_value(a + 8) == -1);
    }
    free(a);
}
// clang-format on
#endif

/* More of them than one flow, or one read of small downloads, holds. */
static void many_mappings_stay_apart(void **state) {
    enum { ARRAYS = 700, LENGTH = 50 };
    int *rows[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        int *row = rows[i] = new_ramp(LENGTH);
#pragma omp target enter data map(to : row[ : LENGTH])
    }
    for (int i = 0; i < ARRAYS; i++) add_on_device(rows[i], LENGTH, i);
    for (int i = 0; i < ARRAYS; i++) {
        int *row = rows[i];
#pragma omp target exit data map(from : row[ : LENGTH])
        for (int k = 0; k < LENGTH; k++) assert_int_equal(row[k], i + k);
        free(row);
    }
}

int test_map_types(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_copies_its_own_way),
        cmocka_unit_test(only_the_outermost_map_copies),
        cmocka_unit_test(always_copies_what_is_present),
        cmocka_unit_test(enter_and_exit_count),
        cmocka_unit_test(delete_ignores_the_count),
        cmocka_unit_test(a_construct_counts_once),
        cmocka_unit_test(a_section_keeps_its_indices),
        cmocka_unit_test(a_pointer_finds_the_section_of_its_array),
        cmocka_unit_test(a_neighbours_end_does_not_hide_a_section),
        cmocka_unit_test(what_a_region_only_reads_is_not_copied_back),
        cmocka_unit_test(unmapped_pointers_may_go_unused),
        cmocka_unit_test(defaults_depend_on_the_type),
        cmocka_unit_test(update_copies_just_its_section),
#ifdef __NAMCC__
        cmocka_unit_test(update_copies_a_box),
        cmocka_unit_test(update_takes_strides),
#endif
        cmocka_unit_test(many_mappings_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
