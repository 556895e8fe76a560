/* E4002: each kind of out-of-bounds access is stopped and reported, and what only looks like one is allowed. */
#include "planted.h"

#include <stdlib.h>

static void expect_out_of_bounds(planted_nam *nam, int line, const char *words) {
    assert_int_equal(run_planted(nam), NAM_ERROR_OUT_OF_BOUNDS);
    expect_words(words);
    assert_int_equal(test_errors.line, line);
}

/* The bug lies `line_offset` lines after the macro. */
#define OUT_OF_BOUNDS(name, line_offset, words) \
    PLANT(name, expect_out_of_bounds(name##_nam, __LINE__ + (line_offset), words))

/* Arguments. */

OUT_OF_BOUNDS(past_a_slice, 1,
              "a read of 4 bytes is out of bounds at index 16 of the slice `in`, which has 16 elements") {
    *out = in.ptr[s->x + 1];
}

OUT_OF_BOUNDS(before_a_slice, 1, "a write of 4 bytes is out of bounds at index -1 of the slice `all`") {
    all.ptr[(int)s->x - 1] = 1;
}

OUT_OF_BOUNDS(far_from_a_slice, 1, "in `far_from_a_slice_nam`, in cell (5, 0, 0)") {
    all.ptr[s->x == 5 ? (size_t)one << 40 : s->x] = 1;
}

OUT_OF_BOUNDS(wider_than_the_rest, 1,
              "a read of 8 bytes is out of bounds at byte 60 of the slice `in`, which has 64 bytes") {
    *out = (int)*(const uint64_t *)(in.ptr + s->x);
}

OUT_OF_BOUNDS(an_atomic_bin, 1, "an atomic write of 4 bytes is out of bounds at index 4 of the slice `counts`") {
    atomic_fetch_add(&counts.ptr[s->x % 5], 1);
}

static NOINLINE void clear(int *numbers, int count) {
    for (int i = 0; i < count; i++) numbers[i] = 0;
}
OUT_OF_BOUNDS(a_neighbouring_cell, -2, "index 1 of this cell's element `out`, which has 1 element,") {
    clear(out, 2 * one);
}

OUT_OF_BOUNDS(a_slice_in_a_struct, 1, "index 3 of the slice `world.parts[0]`, which has 3 elements") {
    *out = world.parts[s->x % 2].ptr[3];
}

OUT_OF_BOUNDS(before_a_vector, 1, "index -1 of the vector behind `world.middle`, which has 24 elements") {
    *out = world.middle[-GUARD] + world.middle[-GUARD - one];
}

OUT_OF_BOUNDS(past_a_tile, 3, "index 8 of the tile array `tile`, which has 8 elements") {
    tile[s->cell_x] = one;
    nam_sync(s);
    int next = tile[s->cell_x + 1];
    nam_sync(s);
    *out = next;
}

static NAM void per_tile(const nam_space *s, NAM_PER_TILE const int *from, NAM_PER_TILE int *to, int i) {
    to[i / 2] = from[i % 2];
}

static void a_neighbouring_tile(void **state) {
    static const char *const places[] = {"", "index 1 of this tile's element `from`",
                                         "index 1 of this tile's element `to`"};
    nam_vec(int) from = nam_vec_new(test_device, int, CELLS / TILE), to = nam_vec_clone(from);
    for (int i = 0; i < 3; i++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, per_tile, nam_tiled(nam_gpu_x(CELLS), TILE), from.cells, to.cells, i);
        assert_ok(nam_flow_end(flow));
        assert_int_equal(nam_wait(test_device), i ? NAM_ERROR_OUT_OF_BOUNDS : NAM_OK);
        expect_words(places[i]);
    }
}

/* The cell's own objects, and constants. */

OUT_OF_BOUNDS(a_loop_too_long, 2, "index 4 of the local `window`, which has 4 elements") {
    int window[4];
    for (int i = 0; i <= 4; i++) window[i] = in.ptr[i];
    *out = window[s->x % 4];
}

static int third(const int *numbers) { return numbers[2]; }
OUT_OF_BOUNDS(a_constant_index, -1, "index 2 of the local `pair`") {
    int pair[2] = {one, one};
    *out = third(pair);
}

static int (*const readers[])(const int *) = {third, NULL};
OUT_OF_BOUNDS(a_local_before_an_indirect_call, 2, "index 3 of the local `trio`") {
    int trio[3] = {one, one, one};
    *out = readers[one - 1](trio) + trio[3 * one];
}

OUT_OF_BOUNDS(a_variable_length_array, 2, "index 3 of a local array of variable length, which has 3 elements") {
    int row[one + 2];
    for (int i = 0; i < 4; i++) row[i] = i;
    *out = row[s->x % 3];
}

static const int primes[] = {2, 3, 5, 7, 11};
OUT_OF_BOUNDS(a_constant_table, 0, "index 5 of `primes`, which has 5 elements") { *out = primes[s->x % 6]; }

static int sixth(const int *numbers) { return numbers[5]; }
OUT_OF_BOUNDS(a_constant_index_in_a_table, -1, "index 5 of `primes`") { *out = sixth(primes); }

static const char *const words[] = {"one", "three"};
OUT_OF_BOUNDS(a_table_of_strings, 1, "index 4 of a string literal, which has 4 elements") {
    *out = (unsigned char)words[s->x % 2][4];
}

static _Thread_local int history[3];
OUT_OF_BOUNDS(a_thread_local, 0, "index 3 of `history`") { *out = ++history[s->x % 4]; }

/* Null pointers. */

OUT_OF_BOUNDS(a_null_argument, 1, "of the vector behind `world.missing`, which has 0 elements") {
    *out = *world.missing;
}

typedef struct node {
    int value;
    const struct node *next;
} node;

OUT_OF_BOUNDS(the_end_of_a_list, 3, "a read of 4 bytes goes through a null or unset pointer") {
    const node nodes[2] = {{1, &nodes[1]}, {2, NULL}}, *at = nodes;
    for (size_t i = 0; i < s->x % 3; i++) at = at->next;
    *out = at->value;
}

OUT_OF_BOUNDS(a_failed_search, 0, "null") { *out = (unsigned char)*strchr(words[s->x % 2], 'o'); }

/* The library. */

OUT_OF_BOUNDS(a_long_copy, 2, "a write of 12 bytes is out of bounds at byte 0 of the local `pair`, which has 8 bytes") {
    int pair[2];
    memcpy(pair, in.ptr, (size_t)(one + 2) * sizeof(int));
    *out = pair[s->x % 2];
}

OUT_OF_BOUNDS(a_negative_length, 1, "a write of 18446744073709551615 bytes") {
    if (s->x == 0) memset(all.ptr, 0, (size_t)-one);
}

OUT_OF_BOUNDS(no_room_for_the_nul, 2, "index 5 of the local `name`") {
    char name[5];
    strcpy(name, words[s->x % 2]);
    *out = (unsigned char)name[one];
}

OUT_OF_BOUNDS(an_unterminated_string, 2, "index 3 of the local `tag`") {
    char tag[3] = {'a', 'b', (char)('a' + one)};
    printf("%s\n", tag);
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
OUT_OF_BOUNDS(a_count_in_bytes, -1, "of the local `keys`") {
    int keys[3] = {3, one, 2};
    qsort(keys, sizeof keys, sizeof *keys, by_value);
    *out = keys[0];
}

/* Pointers that pass through calls and memory. */

OUT_OF_BOUNDS(one_of_two_arrays, 2, "index 2 of the local `small`") {
    int small[2] = {1, 2}, large[4] = {1, 2, 3, 4}, *chosen = s->x % 2 ? small : large;
    *out = chosen[one + 1];
}

static int sum_tree(const int *heap, int at, int count) {
    return at > count ? 0 : heap[at] * 3 + sum_tree(heap, 2 * at + 1, count) * sum_tree(heap, 2 * at + 2, count);
}
OUT_OF_BOUNDS(recursion, -2, "index 16 of the slice `in`") { *out = sum_tree(in.ptr, 0, (int)in.len); }

static NOINLINE nam_slice(int) tail(nam_slice(int) whole) { return (nam_slice(int)){whole.ptr + 1, whole.len}; }
OUT_OF_BOUNDS(a_returned_slice, 0, "index 16 of the slice `in`") { *out = tail(in).ptr[s->x]; }

typedef struct {
    const int *at, *end;
    size_t taken;
} reader;

static NOINLINE int take(reader *r) { return r->taken++, *r->at++; }
static NOINLINE reader fork_reader(reader r) { return r; }
OUT_OF_BOUNDS(a_cursor_in_a_copied_struct, -2, "index 5 of the slice `world.parts[1]`") {
    reader r = fork_reader((reader){world.parts[1].ptr, world.parts[1].ptr + world.parts[1].len, 0});
    while (r.at <= r.end) *out += take(&r);
}

static int first(const int *numbers) { return numbers[0]; }
OUT_OF_BOUNDS(a_function_pointer, -1, "index 3 of the slice `world.parts[0]`") {
    static int (*const pick[])(const int *) = {first, third};
    *out = pick[s->x % 2](world.parts[0].ptr + 3 - 3 * (s->x % 2));
}

static NOINLINE int swapped_sum(const int **pair) {
    const int *first_of_pair = pair[0];
    pair[0] = pair[1], pair[1] = first_of_pair;
    return pair[0][4] + pair[1][4];
}
OUT_OF_BOUNDS(an_array_of_pointers, -2, "index 4 of the slice `world.parts[0]`") {
    *out = swapped_sum((const int *[]){world.parts[0].ptr, world.parts[1].ptr});
}

/* No bugs. */

SILENT(pointers_may_stray_if_unused) {
    const int *end = in.ptr + in.len, *from_one = in.ptr - one;
    *out = end[-1] + from_one[CELLS];
    memcpy(out, end, (size_t)(one - 1));
}

SILENT(an_integer_overwrites_a_pointer) {
    union {
        const int *pointer;
        uintptr_t bits;
    } slots[2] = {{world.parts[0].ptr}, {world.parts[0].ptr}};
    slots[one].bits = (uintptr_t)world.parts[1].ptr; /* the same address, in a longer slice */
    *out = slots[s->x % 2].pointer[s->x % 2 * 4];
}

static int by_target(const void *a, const void *b) { return **(const int *const *)a - **(const int *const *)b; }
SILENT(sorting_moves_pointers_as_bytes) {
    int high[1] = {9};
    const int *order[2] = {high, in.ptr};
    qsort(order, 2, sizeof *order, by_target);
    *out = order[0][CELLS - 1] + *order[1];
}

SILENT(a_member_leads_to_its_struct) {
    node whole = {one, NULL};
    const char *volatile member = (const char *)&whole.next;
    *out = ((const node *)(member - offsetof(node, next)))->value;
}

typedef struct {
    const int *data;
} row;
NAM_TYPE(row);

static NAM void follow(const nam_space *s, const row *stored, int *out) { *out = stored->data[1]; }

static void a_stored_handle_or_host_pointer(void **state) {
    int on_host[2] = {1, 2};
    nam_vec(int) data = nam_vec_from(test_device, int, on_host, 2), out = nam_vec_new(test_device, int, 1);
    const row stored[] = {{on_host}, {data.ptr}};
    for (size_t i = 0; i < COUNT_OF(stored); i++) {
        nam_vec(row) rows = nam_vec_from(test_device, row, &stored[i], 1);
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, follow, nam_gpu_x(1), rows.cells, out.cells);
        assert_ok(nam_flow_end(flow));
        assert_int_equal(nam_wait(test_device), NAM_ERROR_OUT_OF_BOUNDS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_handle_or_host_pointer),
        cmocka_unit_test(past_a_slice),
        cmocka_unit_test(before_a_slice),
        cmocka_unit_test(far_from_a_slice),
        cmocka_unit_test(wider_than_the_rest),
        cmocka_unit_test(an_atomic_bin),
        cmocka_unit_test(a_neighbouring_cell),
        cmocka_unit_test(a_slice_in_a_struct),
        cmocka_unit_test(before_a_vector),
        cmocka_unit_test(past_a_tile),
        cmocka_unit_test(a_neighbouring_tile),
        cmocka_unit_test(a_loop_too_long),
        cmocka_unit_test(a_constant_index),
        cmocka_unit_test(a_local_before_an_indirect_call),
        cmocka_unit_test(a_variable_length_array),
        cmocka_unit_test(a_constant_table),
        cmocka_unit_test(a_constant_index_in_a_table),
        cmocka_unit_test(a_table_of_strings),
        cmocka_unit_test(a_thread_local),
        cmocka_unit_test(a_null_argument),
        cmocka_unit_test(the_end_of_a_list),
        cmocka_unit_test(a_failed_search),
        cmocka_unit_test(a_long_copy),
        cmocka_unit_test(a_negative_length),
        cmocka_unit_test(no_room_for_the_nul),
        cmocka_unit_test(an_unterminated_string),
        cmocka_unit_test(a_count_in_bytes),
        cmocka_unit_test(one_of_two_arrays),
        cmocka_unit_test(recursion),
        cmocka_unit_test(a_returned_slice),
        cmocka_unit_test(a_cursor_in_a_copied_struct),
        cmocka_unit_test(a_function_pointer),
        cmocka_unit_test(an_array_of_pointers),
        cmocka_unit_test(pointers_may_stray_if_unused),
        cmocka_unit_test(an_integer_overwrites_a_pointer),
        cmocka_unit_test(sorting_moves_pointers_as_bytes),
        cmocka_unit_test(a_member_leads_to_its_struct),
    };
    return RUN_DEVICE_TESTS(tests);
}
