/* E4002 on the heap: overruns, use after free and bad frees are stopped and reported, and right code is not. */
#include "planted.h"

#include <stdlib.h>

static void expect_misuse(nam_status status, int line, const char *words) {
    assert_int_equal(status, NAM_ERROR_OUT_OF_BOUNDS);
    expect_words(words);
    assert_int_equal(test_errors.line, line);
}

/* The bug lies `line_offset` lines after the macro. */
#define MISUSE(name, line_offset, words) \
    PLANT(name, expect_misuse(run_planted(name##_nam), __LINE__ + (line_offset), words))

MISUSE(past_a_new_block, 2, "a write of 4 bytes is out of bounds at byte 400 of a block on the heap, which has 12") {
    int *numbers = malloc(3 * sizeof *numbers);
    numbers[100 * one] = 1;
}

typedef struct {
    char *text;
} holder;
NAM_TYPE(holder);

static NOINLINE holder *hold(const char *text) {
    holder *made = malloc(sizeof *made);
    made->text = strdup(text);
    return made;
}

MISUSE(a_byte_past_a_block_in_a_block, 1, "a read of 1 byte is out of bounds of its block on the heap") {
    *out = (uint8_t)hold("four")->text[4 + one];
}

MISUSE(a_copy_over_the_end, 1, "a write of 40 bytes is out of bounds of its block") {
    memcpy(hold("fifteen letters")->text, in.ptr, 40 * (size_t)one);
}

MISUSE(a_null_block, 0, "goes through a null") { *(int *)malloc(SIZE_MAX / (size_t)one) = 1; }

MISUSE(a_read_after_free, 3, "a use after free: a read of 4 bytes") {
    int *number = calloc(1, sizeof *number);
    free(number);
    *out = *number;
}

MISUSE(a_pointer_from_before_realloc, 2, "a use after free: a write of 1 byte") {
    char *old = malloc(8), *now = realloc(old, 9);
    *old = *now = 1;
}

MISUSE(a_double_free, 3, "a double free") {
    holder *held = hold("");
    free(held->text);
    free(held->text);
}

MISUSE(a_free_inside_a_block, 2, "not the start of a block") {
    char *block = malloc(64);
    free(block + 16 * one);
}

MISUSE(a_free_of_a_vector, 0, "not the start of a block") { free(out); }

SILENT(every_byte_of_every_size) {
    char *text = NULL;
    for (size_t size = 1; size < 36; size++) {
        holder *held = malloc(sizeof *held);
        held->text = realloc(text, size);
        text = held->text;
        held->text[size - 1] = (char)size;
        *out += held->text[size / 2];
        free(held);
    }
    free(text);
    free(malloc(0));
    free(NULL);
}

NAM void name_each(const nam_space *s, holder *h) { h->text = strdup("name"); }
NAM void free_each(const nam_space *s, const holder *h) { free(h->text); }

enum { LINE_OF_READ = __LINE__ + 1 };
NAM void read_each(const nam_space *s, const holder *h, int index, int *out) { *out = !h->text[index]; }

static nam_status read_later(bool is_freed, int index) {
    nam_vec(holder) holders = nam_vec_new(test_device, holder, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, name_each, nam_gpu_x(CELLS), holders.cells);
    if (is_freed) nam_run(flow, free_each, nam_gpu_x(CELLS), holders.cells);
    nam_run(flow, read_each, nam_gpu_x(CELLS), holders.cells, index, nam_vec_new(test_device, int, CELLS).cells);
    assert_ok(nam_flow_end(flow));
    return nam_wait(test_device);
}

static void in_a_later_dispatch(void **state) {
    assert_ok(read_later(false, 4));
    expect_misuse(read_later(false, 5), LINE_OF_READ, "out of bounds of its block");
    expect_misuse(read_later(true, 0), LINE_OF_READ, "a use after free");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(past_a_new_block),    cmocka_unit_test(a_byte_past_a_block_in_a_block),
        cmocka_unit_test(a_copy_over_the_end), cmocka_unit_test(a_null_block),
        cmocka_unit_test(a_read_after_free),   cmocka_unit_test(a_pointer_from_before_realloc),
        cmocka_unit_test(a_double_free),       cmocka_unit_test(a_free_inside_a_block),
        cmocka_unit_test(a_free_of_a_vector),  cmocka_unit_test(every_byte_of_every_size),
        cmocka_unit_test(in_a_later_dispatch)};
    return RUN_DEVICE_TESTS(tests);
}
