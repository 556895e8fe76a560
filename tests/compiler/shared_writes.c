/* E1009 for local structs that hold shared pointers beside private ones: only a write through the first needs
 * nam_run_unchecked. The helpers stay calls, so that the structs stay in memory. */
#include "oracle.h"

typedef struct node {
    struct node *next;
    int value;
} node;
NAM_TYPE(node);

typedef struct {
    int *weights;
    int scale;
} scene;

typedef struct {
    int *sum;
    int count;
} tally;

typedef struct {
    node *at;
    tally result;
    scene world;
    node *pending[4];
    int *out;
} search;

enum { CELLS = 4 };

static NOINLINE void add_to(tally *t, int value) { *t->sum += value, t->count++; }

static NOINLINE void walk(search *s, int depth) {
    if (!s->at) return;
    s->pending[depth & 3] = s->at;
    s->at = s->at->next;
    walk(s, depth + 1);
    add_to(&s->result, s->pending[depth & 3]->value * s->world.weights[depth] * s->world.scale);
    *s->out = *s->result.sum;
}

#define SEARCH(name, ...)                                                                    \
    static NOINLINE void name##_ending(search *s, int which) { __VA_ARGS__; }                \
    static NAM void name(const nam_space *space, const node *start, scene world, int *out) { \
        int sum = 0;                                                                         \
        search first = {start->next, {&sum, 0}, world, .out = out};                          \
        walk(&first, 0);                                                                     \
        search copy = first;                                                                 \
        name##_ending(&copy, (int)space->x & 3);                                             \
    }

SEARCH(reads, *s->result.sum += s->pending[which] != NULL, *s->out = *s->result.sum)
SEARCH(writes_a_node, s->at->value = which)
SEARCH(writes_a_pending_node, s->pending[which]->value = 1)
SEARCH(writes_the_first_pending_node, s->pending[0]->value = which)
SEARCH(writes_a_weight, s->world.weights[which] = 1)
SEARCH(writes_either, *(which ? s->result.sum : &s->at->value) = 1)

static NAM void writes_after_replacing(const nam_space *space, const node *start, scene world, int *out) {
    int sum = 0;
    search s = {start->next, {&sum, 0}, world, .out = out};
    walk(&s, 0);
    s.result.sum = &start->next->value;
    add_to(&s.result, 1);
}

typedef struct {
    node *at;
    int *sum;
} task;

/* Adds up the values that follow an even one and an odd one, with a stack of tasks. */
static int add_with_stack(node *first, bool writes_nodes) {
    int sums[2] = {0}, count = 1;
    task stack[8] = {{first, sums}};
    while (count) {
        task top = stack[--count];
        if (!top.at) continue;
        *(writes_nodes ? &top.at->value : top.sum) += top.at->value;
        stack[count++] = (task){NULL, sums};
        stack[count++] = (task){top.at->next, &sums[top.at->value & 1]};
    }
    return 10 * sums[0] + sums[1];
}

typedef struct candidate {
    node *at;
    struct candidate *next;
    int rank;
} candidate;

/* The values from the largest down, as digits, by way of a sorted list. */
static int sort_in_list(node *first, bool writes_nodes) {
    candidate pool[8], *head = NULL, *fresh = pool;
    for (node *at = first; at; at = at->next, fresh++) {
        candidate **link = &head;
        while (*link && (*link)->rank > at->value) link = &(*link)->next;
        *fresh = (candidate){at, *link, at->value};
        *link = fresh;
    }
    int digits = 0;
    for (candidate *each = head; each; each = each->next) {
        if (each->next) *(writes_nodes ? &each->at->value : &each->next->rank) = each->rank - 1;
        digits = 10 * digits + each->rank;
    }
    return digits;
}

/* The array is filled in pairs and read singly. */
static NAM void writes_a_paired_node(const nam_space *space, const node *start, scene world, int *out) {
    node *found[16];
    node **end = found + 1;
    found[0] = NULL;
    for (node *at = start->next; at; at = at->next, end += 2) end[0] = at, end[1] = at->next;
    if (found[world.scale]) found[world.scale]->value = 0;
}

#define CALLING(name, function, writes_nodes)                                                \
    static NAM void name(const nam_space *space, const node *start, scene world, int *out) { \
        *out = function(start->next, writes_nodes);                                          \
    }

CALLING(stacks, add_with_stack, false)
CALLING(writes_a_stacked_node, add_with_stack, true)
CALLING(sorts, sort_in_list, false)
CALLING(writes_a_listed_node, sort_in_list, true)

typedef void search_nam(const nam_space *, const node *, scene, int *);

/* On the list 1, 2, 3, 4 with the weights 1, 10, 100. */
static nam_status run(search_nam *nam, int *results) {
    nam_vec(node) nodes = nam_vec_new(test_device, node, CELLS);
    node host[CELLS];
    for (int i = 0; i < CELLS; i++) host[i] = (node){i + 1 < CELLS ? nam_address(nodes.ptr + i + 1) : NULL, i + 1};
    assert_ok(nam_write(nodes, host));
    int factors[CELLS] = {1, 10, 100};
    nam_vec(int) weights = nam_vec_from(test_device, int, factors, CELLS), out = nam_vec_new(test_device, int, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, nam, nam_gpu_x(CELLS), nodes.cells, (scene){weights.ptr, 2}, out.cells);
    nam_status status = nam_flow_end(flow);
    return status ? status : nam_read(out, results);
}

static NOINLINE void bump(int **places, size_t which) { ++*places[which]; }

static NAM void writes_through_an_array(const nam_space *space, const node *start, scene world, int *out) {
    int own = 0, *places[4] = {&own, &own, &own, &own};
    places[space->x & 3] = world.weights;
    bump(places, (size_t)start->value & 3);
    *out = own;
}

static void writes_to_the_cells_own_memory_pass(void **state) {
    int results[CELLS];
    assert_ok(run(reads, results));
    assert_memory_equal(results, ((int[]){865, 87, 8, 0}), sizeof results);
    assert_ok(run(stacks, results));
    assert_memory_equal(results, ((int[]){54, 34, 40, 0}), sizeof results);
    assert_ok(run(sorts, results));
    assert_memory_equal(results, ((int[]){432, 43, 4, 0}), sizeof results);
}

static void writes_through_the_shared_pointers_do_not(void **state) {
    search_nam *const nams[] = {writes_a_node,          writes_a_pending_node, writes_the_first_pending_node,
                                writes_a_weight,        writes_either,         writes_after_replacing,
                                writes_a_stacked_node,  writes_a_listed_node,  writes_a_paired_node,
                                writes_through_an_array};
    int results[CELLS];
    for (size_t i = 0; i < sizeof nams / sizeof *nams; i++)
        if (run(nams[i], results) != NAM_ERROR_SHARED_WRITE) fail_msg("nam %zu is not refused", i);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(writes_to_the_cells_own_memory_pass),
                                       cmocka_unit_test(writes_through_the_shared_pointers_do_not)};
    return RUN_DEVICE_TESTS(tests);
}
