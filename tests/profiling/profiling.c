/* One run under NAM_PROFILE and NAM_TRACE, with more tasks than the profile can hold in flight. */
#include "runtime/common.h"

#include <stdio.h>
#include <unistd.h>

enum { LEN = 64, ROUNDS = 1100, RUNS = 3 };

static NAM void shift(const nam_space *s, nam_slice(uint32_t) from, uint32_t *to) {
    *to = from.ptr[(s->x + 1) % LEN] + 1;
}

static NAM void increment(const nam_space *s, uint32_t *cell) { ++*cell; }
static NAM void decrement(const nam_space *s, uint32_t *cell) { --*cell; }

static bool fuses;
static char *profile, *trace;
static uint32_t result;

static char *take_file(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t room = 0;
    assert_true(file && getdelim(&text, &room, 0, file) > 0);
    fclose(file);
    unlink(path);
    return text;
}

static void work(void) {
    nam_device *device = open_lesser("fusion-thresholds", (nam_options){0});
    nam_vec(uint32_t) a = nam_vec_from(device, uint32_t, (uint32_t[LEN]){0}, LEN), b = nam_vec_clone(a);
    nam_flow *flow = nam_flow_begin(device);
    nam_flow_mark(flow);
    nam_fill(flow, a, 5);
    for (int i = 0; i < ROUNDS; i++) {
        nam_run(flow, shift, nam_tiled(nam_gpu_x(LEN), 32), a.slice, b.cells);
        nam_copy(flow, a, b);
    }
    nam_flow_end(flow);
    flow = nam_flow_begin(device);
    nam_run(flow, shift, nam_tiled(nam_gpu_x(LEN), 32), a.slice, b.cells);
    nam_replay *replay = nam_flow_keep(flow);
    for (int i = 0; i < RUNS; i++) nam_replay_run(replay);
    flow = nam_flow_begin(device);
    nam_run(flow, increment, nam_gpu_x(LEN), b.cells);
    nam_run(flow, decrement, nam_gpu_x(LEN), b.cells);
    nam_flow_end(flow);
    fuses = nam_info(device)->subgroup_size > 1; /* the cpu device does not */
    nam_read(nam_sub(b.slice, 0, 1), &result);
    nam_close(device);
}

/* Returns what the action wrote to stderr. */
static char *stderr_of(void (*action)(void)) {
    char path[] = "/tmp/nam-stderr-XXXXXX";
    int saved = dup(STDERR_FILENO), captured = mkstemp(path);
    dup2(captured, STDERR_FILENO);
    action();
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(captured);
    return take_file(path);
}

static int run_observed(void **state) {
    char trace_path[] = "/tmp/nam-trace-XXXXXX";
    close(mkstemp(trace_path));
    setenv("NAM_PROFILE", "1", true);
    setenv("NAM_TRACE", trace_path, true);
    profile = stderr_of(work);
    unsetenv("NAM_PROFILE");
    trace = take_file(trace_path);
    return 0;
}

static void results_are_unchanged(void **state) {
    assert_int_equal(test_errors.count, 0);
    assert_int_equal(result, 5 + ROUNDS + 1);
}

static long calls_of(const char *name) {
    const char *line = strstr(profile, name);
    assert_non_null(line);
    while (line[-1] != '\n') line--;
    return strtol(line, NULL, 10);
}

static void the_profile_counts_every_call(void **state) {
    assert_int_equal(calls_of("  shift"), ROUNDS + RUNS);
    assert_int_equal(calls_of("  nam_copy"), ROUNDS);
    assert_int_equal(calls_of("  nam_fill"), 1);
    assert_int_equal(calls_of("  upload"), 1);
    assert_int_equal(calls_of("  download"), 1);
}

static void fused_nams_share_a_row(void **state) {
    if (!fuses) skip();
    assert_int_equal(calls_of("  increment + decrement"), 1);
    assert_null(strstr(profile, "  decrement"));
}

static int occurrences(const char *words) {
    int count = 0;
    for (const char *at = trace; (at = strstr(at, words)); at++) count++;
    return count;
}

static void the_trace_has_every_task_in_order(void **state) {
    assert_true(trace[0] == '[' && !strcmp(trace + strlen(trace) - 4, "}\n]\n"));
    assert_int_equal(occurrences("\"name\":\"shift\""), ROUNDS + RUNS);
    assert_int_equal(occurrences("{\"bytes\":512,\"space\":\"64 x 1 x 1\",\"tile\":\"32 x 1 x 1\"}"), ROUNDS + RUNS);
    assert_int_equal(occurrences("\"name\":\"barrier\""), 2 * ROUNDS + !fuses);
    double last = 0;
    for (const char *at = trace; (at = strstr(at, "\"name\":\"shift\",\"ts\":")); at++) {
        double start = strtod(strstr(at, "\"ts\":") + 5, NULL);
        assert_true(start >= last);
        last = start;
    }
    assert_true(last > 0);
}

static void fill_with_three(void) {
    nam_device *device = open_lesser("", (nam_options){0});
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, 1);
    RUN_FLOW(device, nam_fill(flow, v, 3));
    nam_read(v, &result);
    nam_close(device);
}

static void a_trace_that_cannot_be_written_costs_a_warning(void **state) {
    setenv("NAM_TRACE", "/nonexistent/trace.json", true);
    char *said = stderr_of(fill_with_three);
    assert_non_null(strstr(said, "/nonexistent/trace.json, which cannot be written"));
    free(said);
    assert_int_equal(test_errors.count, 0);
    assert_int_equal(result, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_unchanged),
        cmocka_unit_test(the_profile_counts_every_call),
        cmocka_unit_test(fused_nams_share_a_row),
        cmocka_unit_test(the_trace_has_every_task_in_order),
        cmocka_unit_test(a_trace_that_cannot_be_written_costs_a_warning),
    };
    return cmocka_run_group_tests(tests, run_observed, NULL);
}
