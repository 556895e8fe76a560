/* The scheduler against a model that compares every step with every earlier one. */
#include "runtime/graph/schedule.h"
#include "harness.h"

enum { RESOURCES = 4, READ = ACCESS_READ, WRITE = ACCESS_WRITE };

static Schedule schedule;

static int start(void **state) {
    schedule_clear(&schedule);
    assert_int_equal(RESERVE(schedule.resources, RESOURCES), NAM_OK);
    while (schedule.resources.count < RESOURCES) schedule.resources.at[schedule.resources.count++] = (Resource){0};
    return 0;
}

static Step *add_step(void) {
    assert_int_equal(RESERVE(schedule.steps, 1), NAM_OK);
    Step *step = &schedule.steps.at[schedule.steps.count++];
    *step = (Step){.first_access = (uint32_t)schedule.accesses.count};
    return step;
}

static void add_access(Step *step, uint32_t resource, uint32_t mode, uint64_t begin, uint64_t end) {
    assert_int_equal(RESERVE(schedule.accesses, 1), NAM_OK);
    schedule.accesses.at[schedule.accesses.count++] = (Access){begin, end, resource, mode};
    step->access_count++;
}

static bool clash(uint32_t a, uint32_t b) { return a && b && ((a | b) & WRITE); }

static bool stored_reaches(const Step *step, const Step *other) {
    for (uint32_t i = 0; i < other->access_count; i++) {
        const Access *access = &schedule.accesses.at[other->first_access + i];
        if (access->begin < access->end && schedule.resources.at[access->resource].addressed &&
            clash(step->indirect, access->mode))
            return true;
    }
    return false;
}

static bool conflict(const Step *a, const Step *b) {
    if (clash(a->indirect, b->indirect) || stored_reaches(a, b) || stored_reaches(b, a) || (a->prints && b->prints))
        return true;
    const Access *all = schedule.accesses.at;
    for (const Access *x = all + a->first_access; x < all + a->first_access + a->access_count; x++)
        for (const Access *y = all + b->first_access; y < all + b->first_access + b->access_count; y++)
            if (x->resource == y->resource && x->begin < x->end && y->begin < y->end && x->begin < y->end &&
                y->begin < x->end && clash(x->mode, y->mode))
                return true;
    return false;
}

static uint32_t model_level(const Step *step) {
    uint64_t level = 1;
    for (const Step *earlier = schedule.steps.at; earlier < step; earlier++) {
        if (step->is_fence || conflict(earlier, step)) level = max(level, earlier->level + 1);
        if (earlier->is_fence) level = max(level, earlier->level);
    }
    return (uint32_t)level;
}

static void add_random_step(rng *r, uint64_t unit, uint64_t units) {
    Step *step = add_step();
    step->is_fence = rng_below(r, 40) == 0;
    if (step->is_fence) return;
    step->prints = rng_below(r, 20) == 0;
    if (rng_below(r, 12) == 0) step->indirect = (uint8_t)rng_below(r, 4);
    for (uint64_t n = 1 + rng_below(r, 3); n; n--) {
        uint64_t begin = rng_below(r, units), end = begin + rng_below(r, min(units - begin, units / 4) + 1);
        if (rng_below(r, 10) == 0) begin = 0, end = units;
        add_access(step, (uint32_t)rng_below(r, RESOURCES), (uint32_t)rng_below(r, 4), begin * unit, end * unit);
    }
}

static void random_flows_get_the_earliest_safe_levels(void **state) {
    static const uint64_t units[] = {1, 12, 4096, (UINT64_C(1) << 31) + 1};
    for (uint64_t seed = 0; seed < 1000; seed++) {
        rng r = {seed};
        start(state);
        schedule.resources.at[seed % RESOURCES].addressed = schedule.resources.at[seed / 7 % RESOURCES].addressed =
            true;
        for (uint64_t n = 1 + rng_below(&r, 80); n; n--) add_random_step(&r, units[seed % 4], 4 + seed % 61);
        assert_int_equal(schedule_build(&schedule), NAM_OK);
        const Step *steps = schedule.steps.at;
        const uint32_t *order = schedule.order.at;
        assert_int_equal(schedule.order.count, schedule.steps.count);
        for (size_t i = 0; i < schedule.steps.count; i++) {
            assert_int_equal(steps[i].level, model_level(&steps[i]));
            if (i == 0) continue;
            uint32_t before = steps[order[i - 1]].level, after = steps[order[i]].level;
            assert_true(before < after || (before == after && order[i - 1] < order[i]));
        }
    }
}

static void independent_steps_share_a_level(void **state) {
    for (uint64_t round = 0; round < 3; round++) {
        for (uint64_t part = 0; part < 10; part++) {
            Step *step = add_step();
            add_access(step, 0, READ, 0, 1000);
            add_access(step, 1, READ | WRITE, 100 * part, 100 * part + 100);
        }
    }
    add_access(add_step(), 2, WRITE, 0, 1000);
    assert_int_equal(schedule_build(&schedule), NAM_OK);
    for (size_t i = 0; i < 30; i++) assert_int_equal(schedule.steps.at[i].level, 1 + i / 10);
    assert_int_equal(schedule.steps.at[30].level, 1);
}

/* With a flat list of ranges this shape takes quadratic time. */
static void many_parts_and_many_wholes_need_linear_room(void **state) {
    enum { COUNT = 100000 };
    for (uint64_t i = 0; i < COUNT; i++) add_access(add_step(), 0, WRITE, 4 * i, 4 * i + 4);
    for (uint64_t i = 0; i < COUNT; i++) add_access(add_step(), 0, READ, 0, 4 * (uint64_t)COUNT);
    assert_int_equal(schedule_build(&schedule), NAM_OK);
    assert_int_equal(schedule.steps.at[COUNT - 1].level, 1);
    assert_int_equal(schedule.steps.at[2 * COUNT - 1].level, 2);
    assert_true(schedule.nodes.count < (size_t)3 * COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_flows_get_the_earliest_safe_levels),
        cmocka_unit_test_setup(independent_steps_share_a_level, start),
        cmocka_unit_test_setup(many_parts_and_many_wholes_need_linear_room, start),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    schedule_free(&schedule);
    return failed;
}
