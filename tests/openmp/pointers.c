/* Struct members, attached pointers, mappers and variables of the device: OpenMP 5.2, sections 5.8 and 7.8. */
#include "regions.h"

typedef struct {
    int count;
    int *values;
    int spare[3];
} Vector;

typedef struct {
    int count;
    int *values;
} Mapped;

#pragma omp declare mapper(Mapped m) map(m, m.values[ : m.count])
#pragma omp declare mapper(only_count : Mapped m) map(m.count)

typedef struct {
    Mapped inner;
    int total;
} Outer;

#pragma omp declare mapper(Outer o) map(o.inner, o.total)

static void double_values(Vector *v) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < v->count; i++) v->values[i] *= 2;
}

static void members_are_mapped_alone(void **state) {
    struct {
        int before[100];
        char tag;
        int unmapped;
        double value;
        int after[100];
    } s = {.tag = 2, .unmapped = 3, .value = 0.25};
#pragma omp target data map(to : s.tag) map(s.value)
    {
        assert_false(is_present(s.before) || is_present(s.after + 1));
#pragma omp target map(s.tag, s.value)
        s.value += s.tag++;
    }
    assert_true(s.value == 2.25 && s.tag == 2 && s.unmapped == 3);
}

static void copies_keep_an_attached_pointer(void **state) {
    int *values = new_ramp(4);
    Vector v = {2, values, {0}};
#pragma omp target data map(v, v.values[ : 4])
    {
        v.count = 4;
#pragma omp target update to(v)
        double_values(&v);
        add_on_device(v.spare, 3, 5);
#pragma omp target update from(v)
        assert_ptr_equal(v.values, values);
        assert_int_equal(v.spare[2], 5);
    }
    assert_ptr_equal(v.values, values);
    assert_memory_equal(values, ((int[]){0, 2, 4, 6}), 4 * sizeof(int));
    free(values);
}

static void always_keeps_an_attached_pointer(void **state) {
    NAM_ONLY();
    int *values = new_ramp(4);
    Vector v = {4, values, {0}};
#pragma omp target data map(v, v.values[ : 4])
#pragma omp target data map(always, tofrom : v)
    double_values(&v);
    assert_true(v.values == values && values[3] == 6);
    free(values);
}

static void a_pointer_is_attached_again(void **state) {
    int *first = new_ramp(4), *second = new_ramp(4);
    Vector v = {4, first, {0}};
#pragma omp target enter data map(to : v)
    for (int round = 0; round < 3; round++) {
        v.values = round == 1 ? second : first;
#pragma omp target enter data map(to : v.values[ : 4])
        double_values(&v);
#pragma omp target exit data map(from : v.values[ : 4])
    }
#pragma omp target exit data map(from : v)
    assert_ptr_equal(v.values, first);
    assert_true(first[3] == 12 && second[3] == 6 && !is_present(&v));
    free(first), free(second);
}

static void a_pointee_does_not_count_for_its_struct(void **state) {
    NAM_ONLY();
    Vector v = {4, new_ramp(4), {0}};
#pragma omp target enter data map(to : v, v.values[ : 4])
    double_values(&v);
    add_on_device(v.spare, 1, 9);
#pragma omp target exit data map(from : v.values[ : 4])
    assert_true(is_present(&v));
#pragma omp target exit data map(from : v)
    assert_true(v.values[3] == 6 && v.spare[0] == 9);

#pragma omp target data map(v.values[ : 4])
#pragma omp target data map(v)
    double_values(&v);
    assert_int_equal(v.values[3], 12);
    free(v.values);
}

static void a_pointer_is_mapped_with_its_section(void **state) {
    NAM_ONLY();
    int *p = new_ramp(4), *host = p, **holder = &p;
#pragma omp target data map(p, p[1 : 3])
    {
        assert_true(is_present(&p));
#pragma omp target
        (*holder)[2] = 20;
    }
    assert_true(p == host && p[2] == 20 && !is_present(&p));
    free(p);
}

static void a_region_reaches_a_pointee_of_a_pointee(void **state) {
    static Vector inner; /* clang's runtime leaves a part of it mapped */
    inner = (Vector){8, new_ramp(8), {0}};
    struct {
        int unmapped;
        Vector *inner;
    } outer = {0, &inner}, *p = &outer;
#if __clang_major__ < 22 /* which also maps the pointers on the way, though OpenMP does not ask for that */
#pragma omp target map(p->inner->values[2 : 3])
#else
#pragma omp target map(p->inner, p->inner->values, p->inner->values[2 : 3])
#endif
    for (int i = 2; i < 5; i++) p->inner->values[i] = -i;
    assert_memory_equal(inner.values, ((int[]){0, 1, -2, -3, -4, 5, 6, 7}), 8 * sizeof(int));
    assert_ptr_equal(outer.inner, &inner);
    free(inner.values);
}

static void rows_are_attached_to_their_table(void **state) {
    enum { ROWS = 300 };
    int **rows = malloc(ROWS * sizeof *rows);
    for (int i = 0; i < ROWS; i++) rows[i] = new_ramp(3);
#pragma omp target enter data map(to : rows[ : ROWS])
    for (int i = ROWS; i--;) {
#pragma omp target enter data map(to : rows[i][ : 3])
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < ROWS; i++) rows[i][2] += i;
    for (int i = 0; i < ROWS; i++) {
#pragma omp target exit data map(from : rows[i][ : 3])
    }
#pragma omp target exit data map(from : rows[ : ROWS])
    for (int i = 0; i < ROWS; i++) {
        assert_int_equal(rows[i][2], 2 + i);
        free(rows[i]);
    }
    free(rows);
}

static void a_mapper_maps_each_element(void **state) {
    enum { COUNT = 40 };
    static Mapped list[COUNT]; /* clang's runtime leaves it mapped */
    for (int i = 0; i < COUNT; i++) list[i] = (Mapped){i + 1, new_ramp(i + 1)};
#pragma omp target data map(to : list[ : COUNT])
    {
        const Mapped *first = list;
#pragma omp target teams distribute parallel for
        for (int i = 0; i < COUNT; i++) first[i].values[first[i].count - 1] += 100;
#pragma omp target update from(list[1 : COUNT - 1])
    }
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(list[i].values[i], i ? i + 100 : 0);
#ifdef __NAMCC__
        assert_false(is_present(list[i].values) || is_present(list + i));
#endif
        free(list[i].values);
    }
}

static void mappers_nest_and_have_names(void **state) {
    NAM_ONLY();
    Outer o = {{5, new_ramp(5)}, 0};
#pragma omp target
    for (int i = 0; i < o.inner.count; i++) o.total += o.inner.values[i]++;
    assert_true(o.total == 10 && o.inner.values[4] == 5);
    Mapped m = o.inner;
#pragma omp target data map(mapper(only_count), to : m)
    assert_true(is_present(&m.count) && !is_present(m.values));
    free(m.values);
}

static void modifiers_apply_to_a_mappers_items(void **state) {
    NAM_ONLY();
    Mapped m = {2, new_ramp(2)};
#pragma omp target enter data map(to : m)
    m.values[1] = 8;
#pragma omp target enter data map(always, to : m)
    assert_int_equal(device_value(m.values + 1), 8);
#pragma omp target exit data map(delete : m)
    assert_false(is_present(&m) || is_present(m.values));
    free(m.values);
}

#pragma omp declare target
int table[3] = {1, 2, 3};
int *into_table = table + 1;
int *global_values;
#pragma omp end declare target

int linked[2] = {5, 6};
#pragma omp declare target link(linked)

#pragma omp declare target
static int sum_of_linked(void) { return linked[0] + linked[1]; }
#pragma omp end declare target

static void a_declared_variable_is_always_present(void **state) {
    table[1] = 20;
    int seen = 0;
#pragma omp target map(table, seen)
    seen = (*into_table)++;
    assert_true(seen == 2 && table[1] == 20);
#pragma omp target exit data map(delete : table)
    assert_true(is_present(table));
#pragma omp target update from(table[1 : 1])
    assert_int_equal(table[1], 3);
    table[2] = 30;
#pragma omp target update to(table)
    assert_int_equal(device_value(table + 2), 30);
}

#ifdef __NAMCC__ /* clang itself refuses these updates */
#pragma omp declare target
static int hidden_count = 1, hidden_rows[2][3];
#pragma omp end declare target
#endif

static void a_static_variable_is_updated(void **state) {
    NAM_ONLY();
#ifdef __NAMCC__
    hidden_count = 7, hidden_rows[1][1] = 2;
#pragma omp target update to(hidden_count, hidden_rows[1][1 : ])
    assert_int_equal(device_value(&hidden_count), 7);
    add_on_device(hidden_rows[0], 6, 10);
#pragma omp target update from(hidden_rows)
    assert_true(hidden_rows[0][0] == 10 && hidden_rows[1][1] == 12);
#endif
}

static void a_declared_pointer_is_attached(void **state) {
    global_values = new_ramp(4);
#pragma omp target data map(global_values[1 : 3])
#pragma omp target
    global_values[3] += global_values[1];
#pragma omp target map(global_values, global_values[ : 4])
    global_values[3] += global_values[2];
    assert_int_equal(global_values[3], 6);
    free(global_values);
}

static void a_linked_variable_is_mapped_on_request(void **state) {
    assert_false(is_present(linked));
    for (int round = 0; round < 2; round++) {
#pragma omp target map(linked)
        linked[0] = sum_of_linked();
    }
    assert_true(linked[0] == 17 && !is_present(linked));
}

static int *plain_global;

static void a_global_pointer_is_like_any_other(void **state) {
    plain_global = new_ramp(4);
#pragma omp target enter data map(to : plain_global[ : 4])
#pragma omp target
    plain_global[2] += 10;
#pragma omp target map(plain_global[2 : 2])
    plain_global[3] += plain_global[2];
#pragma omp target exit data map(from : plain_global[ : 4])
    assert_int_equal(plain_global[3], 15);
    free(plain_global);
}

int test_pointers(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_mapped_alone),
        cmocka_unit_test(copies_keep_an_attached_pointer),
        cmocka_unit_test(always_keeps_an_attached_pointer),
        cmocka_unit_test(a_pointer_is_attached_again),
        cmocka_unit_test(a_pointee_does_not_count_for_its_struct),
        cmocka_unit_test(a_pointer_is_mapped_with_its_section),
        cmocka_unit_test(a_region_reaches_a_pointee_of_a_pointee),
        cmocka_unit_test(rows_are_attached_to_their_table),
        cmocka_unit_test(a_mapper_maps_each_element),
        cmocka_unit_test(mappers_nest_and_have_names),
        cmocka_unit_test(modifiers_apply_to_a_mappers_items),
        cmocka_unit_test(a_declared_variable_is_always_present),
        cmocka_unit_test(a_static_variable_is_updated),
        cmocka_unit_test(a_declared_pointer_is_attached),
        cmocka_unit_test(a_linked_variable_is_mapped_on_request),
        cmocka_unit_test(a_global_pointer_is_like_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
