/* Seeded flows over a few vectors of bytes must leave the same bits fused, unfused and in direct calls. An argument
 * gives the number of flows. */
#include "devices.h"
#include "nams.h"

enum { VECTORS = 3, MOST_CELLS = 1400, BYTES = 64 * MOST_CELLS + 256, MOST_STEPS = 7 };

static unsigned flow_count = 30;

typedef struct {
    size_t vector, offset;
} place;

typedef struct {
    const operation *op;
    place in, out;
    uint32_t k;
    bool has_mark;
} step;

typedef struct {
    size_t size[3], step_count;
    step steps[MOST_STEPS];
} plan;

typedef struct {
    _Alignas(16) uint8_t at[VECTORS][BYTES];
} contents;

static size_t cells_of(const plan *p) { return p->size[0] * p->size[1] * p->size[2]; }

static place random_place(rng *r, size_t align) {
    return (place){rng_below(r, VECTORS), rng_below(r, 10) ? 0 : align * rng_below(r, 20)};
}

/* Most steps keep the size of an element, so that long runs can be fused. */
static step random_step(rng *r, size_t usual_size) {
    const operation *op;
    do op = &operations[rng_below(r, operation_count)];
    while (op->in_size != usual_size && op->out_size != usual_size && rng_below(r, 40));
    step made = {op, random_place(r, op->align), random_place(r, op->align), (uint32_t)rng_next(r), !rng_below(r, 20)};
    if (made.in.vector != made.out.vector) return made;
    if (op->in_size == op->out_size)
        made.in = made.out;
    else
        made.in.vector = (made.in.vector + 1) % VECTORS;
    return made;
}

static plan random_plan(rng *r) {
    static const size_t shapes[][3] = {{1031, 1, 1}, {1400, 1, 1}, {1024, 1, 1}, {271, 1, 1}, {37, 29, 1}, {3, 1, 1}};
    plan p = {.size = {11, 9, 13}, .step_count = 1 + rng_below(r, MOST_STEPS)};
    if (rng_below(r, 8)) memcpy(p.size, shapes[rng_below(r, COUNT_OF(shapes))], sizeof p.size);
    size_t usual_size = operations[rng_below(r, operation_count)].out_size;
    for (size_t i = 0; i < p.step_count; i++) p.steps[i] = random_step(r, usual_size);
    return p;
}

static void run_on(nam_device *device, const plan *p, contents *data) {
    nam_vec(uint8_t) vectors[VECTORS];
    for (size_t i = 0; i < VECTORS; i++) vectors[i] = nam_vec_from(device, uint8_t, data->at[i], BYTES);
    nam_flow *flow = nam_flow_begin(device);
    for (const step *s = p->steps; s < p->steps + p->step_count; s++) {
        s->op->run(flow, nam_gpu_xyz(p->size[0], p->size[1], p->size[2]), vectors[s->in.vector].cells + s->in.offset,
                   vectors[s->out.vector].cells + s->out.offset, s->k);
        if (s->has_mark) nam_flow_mark(flow);
    }
    assert_ok(nam_flow_end(flow));
    for (size_t i = 0; i < VECTORS; i++) {
        assert_ok(nam_read(vectors[i], data->at[i]));
        nam_vec_free(&vectors[i]);
    }
}

/* False if some step has no exact result. */
static bool run_directly(const plan *p, contents *data) {
    for (const step *s = p->steps; s < p->steps + p->step_count; s++) {
        if (!s->op->call) return false;
        for (size_t i = 0; i < cells_of(p); i++) {
            size_t row = i / p->size[0];
            nam_space cell =
                nam_cpu_xyz(i % p->size[0], row % p->size[1], row / p->size[1], p->size[0], p->size[1], p->size[2]);
            s->op->call(&cell, data->at[s->in.vector] + s->in.offset + i * s->op->in_size,
                        data->at[s->out.vector] + s->out.offset + i * s->op->out_size, s->k);
        }
    }
    return true;
}

static void check_same(const plan *p, const contents *a, const contents *b, const char *what) {
    if (!memcmp(a, b, sizeof *a)) return;
    for (const step *s = p->steps; s < p->steps + p->step_count; s++)
        print_error("%s(%zu + %zu, %zu + %zu)\n", s->op->name, s->in.vector, s->in.offset, s->out.vector,
                    s->out.offset);
    fail_msg("on %zu x %zu x %zu cells, fusion differs from %s", p->size[0], p->size[1], p->size[2], what);
}

static void check_plan(const plan *p, rng *r) {
    static contents fused, unfused, direct;
    for (size_t i = 0; i < sizeof direct; i++) direct.at[i / BYTES][i % BYTES] = (uint8_t)rng_next(r);
    fused = unfused = direct;
    run_on(eager, p, &fused);
    run_on(plain, p, &unfused);
    check_same(p, &fused, &unfused, "single dispatches");
    if (run_directly(p, &direct)) check_same(p, &fused, &direct, "direct calls");
}

static bool is_among(const char *name, const char *names) { return strstr(names, name); }

static bool is_cpu_device(void) { return strstr(nam_info(eager)->driver, " cpu,"); }

static void each_nam_twice(void **state) {
    rng r = {1};
    for (const operation *op = operations; op < operations + operation_count; op++) {
        step once = {op, {0, 0}, {1, 0}, (uint32_t)rng_next(&r), false};
        check_plan(&(plan){{1031, 1, 1}, 2, {once, once}}, &r);
        counts done = take_counts(eager);
        bool fuses = !is_among(op->name, "by_tile index_triple");
        bool packs = fuses && !is_among(op->name, "in_a_loop copy_block sum_block");
        /* Only a single dispatch can tell that the driver has cut its loop short. */
        if (nam_info(eager)->max_loop_iterations && is_among(op->name, "in_a_loop")) fuses = false;
        if (is_cpu_device()) fuses = !is_among(op->name, "by_tile"), packs = false;
        if (done.fused != 2 * fuses || done.packed != 2 * packs)
            fail_msg("%s: %d fused and %d packed", op->name, (int)done.fused, (int)done.packed);
    }
}

static void random_flows(void **state) {
    size_t steps = 0;
    for (unsigned seed = 0; seed < flow_count; seed++) {
        rng r = {seed};
        plan p = random_plan(&r);
        check_plan(&p, &r);
        steps += p.step_count;
    }
    counts done = take_counts(eager), not_done = take_counts(plain);
    assert_true(done.fused > steps / 5 && (done.packed > steps / 5 || is_cpu_device()));
    assert_int_equal(not_done.fused + not_done.packed, 0);
}

int main(int argc, char **argv) {
    if (argc > 1) flow_count = (unsigned)strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_nam_twice), cmocka_unit_test(random_flows)};
    return cmocka_run_group_tests(tests, open_both, close_both);
}
