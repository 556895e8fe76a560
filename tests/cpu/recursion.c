/* Recursion, which gangs do in lockstep on the thread's own stack. */
#include "rows.h"

typedef struct {
    double weight;
    uint32_t visits, deepest;
    uint64_t hash;
} Tally;

typedef struct {
    float x, y, z;
} Point;

static uint32_t odd_steps(uint32_t x, uint32_t left);
static uint32_t even_steps(uint32_t x, uint32_t left) {
    return !left || x < 2 ? x : (x & 1 ? odd_steps(3 * x + 1, left - 1) : even_steps(x / 2, left - 1)) * 3 + left;
}
static uint32_t odd_steps(uint32_t x, uint32_t left) {
    return x % 8 ? even_steps(x / 2, left) ^ x : odd_steps(x / 4 + 1, left) * x;
}

ROW_NAM(functions_call_each_other, uint32_t) { *own = even_steps(*own % 5000, n % 41); }

/* The node is the same for all cells, but each prunes for itself. */
static Point pull(const uint8_t *nodes, uint32_t node, float x) {
    if (node > 60 || (float)nodes[node] < x) return (Point){x, (float)node, 1};
    Point a = pull(nodes, 2 * node + 1, x), b = pull(nodes, 2 * node + 2, x * 1.5f);
    return (Point){a.x - b.y, a.y * 0.5f + b.z, a.z + b.x};
}

ROW_NAM(structs_are_returned, Point) { *own = pull(read.ptr + n, 0, (float)(s->x % 90)); }

static Tally visit(uint64_t x, uint32_t depth, Tally *all) {
    Tally own = {1.0 / (depth + 1), 1, depth, x};
    for (uint64_t i = 0; depth < 4 && i < x % 4; i++) {
        Tally below = visit(x / 4 + i, depth + 1, i ? all : &own);
        own.weight += below.weight;
        own.hash = own.hash * 31 + below.hash + below.visits;
    }
    all->visits++;
    if (depth > all->deepest) all->deepest = depth;
    return own;
}

ROW_NAM(objects_are_passed_down, Tally) {
    Tally all = {0};
    Tally top = visit(own->hash, 0, &all);
    *own = (Tally){top.weight, all.visits, all.deepest, top.hash};
}

static void sort(uint16_t *values, int count) {
    if (count < 2) return;
    int low = 0;
    for (int i = 0; i < count; i++) {
        uint16_t value = values[i];
        if (value <= values[count - 1]) values[i] = values[low], values[low++] = value;
    }
    sort(values + low, count - low);
    sort(values, low - 1);
}

ROW_NAM(parts_of_arrays_are_passed_down, uint64_t) {
    uint16_t values[20];
    int count = (int)(n % 17) + 3;
    for (int i = 0; i < count; i++) values[i] = ((const uint16_t *)read.ptr)[nam_index(s) + (size_t)i];
    sort(values, count);
    *own = values[0] + 3u * values[count / 2] + 5u * values[count - 1];
}

/* One parameter is a local array at one call, and the device's memory at another. */
static uint32_t fold(const uint32_t *words, uint32_t count) {
    return count == 1 ? *words : fold(words, count / 2) * 7 ^ fold(words + count / 2, count - count / 2);
}

ROW_NAM(pointers_are_of_either_kind, uint32_t) {
    uint32_t words[8];
    for (uint32_t i = 0; i < 8; i++) words[i] = *own >> i;
    *own = fold(words, n % 8 + 1) + fold((const uint32_t *)read.ptr + s->x, (uint32_t)s->x % 5 + 1);
}

static uint64_t descend(uint64_t depth) { return depth ? descend(depth - 1) * 3 ^ depth : 1; }

static NAM void go_deep(const nam_space *s, uint64_t depth, uint64_t *out) {
    *out = descend(s->x == 21 ? depth : s->x);
}

static nam_status descend_with(size_t stack_bytes, uint64_t depth) {
    nam_device *device = nam_open(&(nam_options){"cpu", record_error, &test_errors, .stack_bytes = stack_bytes});
    assert_non_null(device);
    nam_vec(uint64_t) out = nam_vec_new(device, uint64_t, 40);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, go_deep, nam_gpu_x(40), depth, out.cells);
    assert_ok(nam_flow_end(flow));
    uint64_t got[40], wanted = 1;
    nam_status status = nam_read(out, got);
    for (uint64_t i = 1; !status && i <= depth; i++) wanted = wanted * 3 ^ i;
    if (!status) assert_int_equal(got[21], wanted);
    nam_close(device);
    return status;
}

/* The last depth would not fit a thread's usual stack. */
static void the_stack_is_as_deep_as_asked(void **state) {
    assert_ok(descend_with(64 << 10, 4000));
    assert_ok(descend_with(64 << 20, 4000000));
    assert_int_equal(descend_with(4 << 10, 5000), NAM_ERROR_STACK_OVERFLOW);
    assert_non_null(strstr(nam_last_error()->message, "(21, "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_call_each_other),   cmocka_unit_test(structs_are_returned),
        cmocka_unit_test(objects_are_passed_down),     cmocka_unit_test(parts_of_arrays_are_passed_down),
        cmocka_unit_test(pointers_are_of_either_kind), cmocka_unit_test(the_stack_is_as_deep_as_asked),
    };
    return RUN_DEVICE_TESTS(tests);
}
