/* Exits and forks. Each story runs as a program of its own, which is this one with the story's name as its argument. */
#include "common.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 120, CELLS = 100000, CHILD_STATUS = 7 };

NAM void step(const nam_space *s, uint32_t *cell) { *cell += 1; }

NAM void talk(const nam_space *s, uint32_t *cell) {
    printf("hello %u\n", *cell);
    assert(*cell == 1);
}

static bool counts_to_one(nam_device *device) {
    nam_vec(uint32_t) v = nam_vec_new(device, uint32_t, CELLS);
    return !RUN_FLOW(device, nam_run(flow, step, nam_gpu_x(CELLS), v.cells)) && element(v, CELLS - 1) == 1;
}

/* The child leaves by exit, with its handlers. */
static void in_child(void (*act)(void)) {
    int status;
    pid_t child = fork();
    if (!child) {
        alarm(HANG_SECONDS);
        act();
        exit(CHILD_STATUS);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, W_EXITCODE(CHILD_STATUS, 0));
}

/* The stories. */

static nam_vec(uint32_t) cells;
static nam_flow *open_flow;
static nam_replay *replay;
static nam_mark mark;

static void start_talking(void) {
    test_device = nam_open(NULL);
    cells = nam_vec_new(test_device, uint32_t, 1);
    assert_ok(RUN_FLOW(test_device, nam_run(flow, talk, nam_gpu_x(1), cells.cells)));
}

static void talk_and_read(void) {
    uint32_t got;
    start_talking();
    assert_int_equal(nam_read(cells, &got), NAM_ERROR_ABORTED);
}

static _Alignas(4096) uint32_t own_cells[1 << 22];

static void show_the_last_cell(void) { printf("last %u\n", own_cells[COUNT_OF(own_cells) - 1]); }

/* The handler stands for one that a software driver adds while it compiles. */
static void add_a_late_handler(void) {
    test_device = nam_open(NULL);
    cells = nam_vec_wrap(test_device, uint32_t, own_cells, COUNT_OF(own_cells));
    assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(cells.len), cells.cells)));
    if (strstr(nam_info(test_device)->name, "llvmpipe")) atexit(show_the_last_cell);
}

enum { FORGOTTEN_LINE = __LINE__ + 2 };
static void forget_a_flow(void) {
    open_flow = nam_flow_begin(test_device = nam_open(NULL));
    nam_fill(open_flow, nam_vec_new(test_device, int, 1), 1);
}

static void leave_at_once(const nam_error *error, void *user) { exit(0); }

static void exit_from_the_handler(void) {
    open_flow = nam_flow_begin(test_device = nam_open(&(nam_options){.on_error = leave_at_once}));
    nam_fill(open_flow, nam_vec_new(test_device, int, 1), 1);
    nam_run(open_flow, step, nam_gpu_x(1), cells.cells);
    fail();
}

static void do_nothing(void) {}

static void say_goodbye(void) { printf("goodbye\n"); }

static void talk_on_the_cpu(void) {
    atexit(say_goodbye);
    setenv("NAM_DEVICE", "cpu", true);
    start_talking();
}

static void fork_a_talker(void) {
    nam_close(nam_open(&(nam_options){.device = "cpu"}));
    assert_true(counts_to_one(nam_open(NULL)));
    in_child(talk_on_the_cpu);
}

static void fork_with_reports_due(void) {
    start_talking();
    nam_fill(nam_flow_begin(test_device), cells, 1);
    in_child(do_nothing);
}

static atomic_bool is_done;

static void *keep_launching(void *unused) {
    while (!is_done) {
        nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, CELLS);
        assert_ok(RUN_FLOW(test_device, nam_run(flow, step, nam_gpu_x(CELLS), v.cells)));
        nam_vec_free(&v);
    }
    return NULL;
}

static void try_a_flow(void) { assert_null(nam_flow_begin(test_device)); }

static void fork_while_launching(void) {
    pthread_t thread;
    assert_true(counts_to_one(test_device = open_lesser("", (nam_options){0})));
    assert_int_equal(pthread_create(&thread, NULL, keep_launching, NULL), 0);
    for (int i = 0; i < 20; i++) in_child(try_a_flow);
    is_done = true;
    pthread_join(thread, NULL);
    assert_true(counts_to_one(test_device));
    nam_close(test_device);
}

static void use_what_the_parent_has(void) {
    uint32_t got;
    nam_device *own = open_lesser("", (nam_options){.device = "cpu"});
    assert_true(counts_to_one(own));
    assert_fails(NAM_ERROR_DEVICE_LOST, "parent process", nam_wait(test_device));
    assert_true(!nam_flow_begin(test_device) && !nam_vec_new(test_device, int, 1).ptr);
    assert_true(nam_elapsed(mark, mark) != 0 && nam_last_error()->code == NAM_ERROR_DEVICE_LOST);
    assert_int_equal(nam_window_open(test_device, NULL), NAM_ERROR_DEVICE_LOST);
    assert_fails(NAM_ERROR_BAD_ARGUMENT, "parent process", nam_read(cells, &got));
    assert_fails(NAM_ERROR_BAD_ARGUMENT, "parent process", RUN_FLOW(own, nam_fill(flow, cells, 1)));
    assert_fails(NAM_ERROR_BAD_ARGUMENT, "parent process", nam_flow_end(open_flow));
    assert_fails(NAM_ERROR_BAD_ARGUMENT, "parent process", nam_replay_run(replay));
    nam_close(test_device);
    nam_close(own);
}

static void fork_with_handles(void) {
    cells = nam_vec_new(test_device = open_lesser("", (nam_options){0}), uint32_t, 1);
    assert_ok(RUN_FLOW(test_device, mark = nam_flow_mark(flow)));
    nam_run(open_flow = nam_flow_begin(test_device), step, nam_gpu_x(1), cells.cells);
    replay = nam_flow_keep(open_flow);
    nam_run(open_flow = nam_flow_begin(test_device), step, nam_gpu_x(1), cells.cells);
    in_child(use_what_the_parent_has);
    assert_true(!nam_flow_end(open_flow) && !nam_replay_run(replay) && element(cells, 0) == 2);
    nam_close(test_device);
}

static void use_vulkan(void) {
    nam_device *device = nam_open(&(nam_options){.device = "vulkan"});
    assert_true(counts_to_one(device));
    nam_close(device);
}

static void be_refused_vulkan(void) {
    assert_null(open_lesser("", (nam_options){.device = "vulkan"}));
    assert_true(test_errors.code == NAM_ERROR_NO_DEVICE && strstr(test_errors.message, "fork before nam_open"));
    assert_int_equal(nam_device_count(), 1);
}

static void fork_before_and_after_vulkan(void) {
    assert_true(counts_to_one(test_device = nam_open(&(nam_options){.device = "cpu"})));
    in_child(use_vulkan);
    use_vulkan();
    in_child(be_refused_vulkan);
    nam_close(test_device);
}

#define STORY(name) {#name, name}

static const struct {
    const char *name;
    void (*live)(void);
} stories[] = {STORY(start_talking),         STORY(talk_and_read),         STORY(forget_a_flow),
               STORY(exit_from_the_handler), STORY(fork_with_reports_due), STORY(fork_while_launching),
               STORY(fork_with_handles),     STORY(fork_a_talker),         STORY(fork_before_and_after_vulkan),
               STORY(add_a_late_handler)};

/* The tests. */

static char output[8192];

/* The story must succeed. Leaves all that it printed in `output`. */
static void tell(const char *story) {
    int status;
    FILE *log = tmpfile();
    assert_non_null(log);
    pid_t child = fork();
    if (!child) {
        dup2(fileno(log), STDOUT_FILENO);
        dup2(fileno(log), STDERR_FILENO);
        setenv("CMOCKA_TEST_ABORT", "1", true); /* or an assertion outside a test would fail in silence */
        execl("/proc/self/exe", "processes", story, (char *)NULL);
        _exit(1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(fseek(log, 0, SEEK_SET), 0);
    output[fread(output, 1, sizeof output - 1, log)] = 0;
    fclose(log);
    if (status || strstr(output, "VUID-")) fail_msg("%s failed: %s", story, output);
}

static void assert_printed(const char *text, int times) {
    int found = 0;
    for (const char *at = output; (at = strstr(at, text)); at++) found++;
    if (found != times) fail_msg("expected \"%s\" %d times in: %s", text, times, output);
}

static void exit_shows_output_and_faults_once(void **state) {
    static const char *const names[] = {"start_talking", "talk_and_read", "fork_with_reports_due"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        tell(names[i]);
        assert_printed("hello 0\n", 1);
        assert_printed("E4001", 1);
        assert_printed("E2001", i == 2);
    }
}

static void exit_reports_a_flow_that_never_ended(void **state) {
    char place[64];
    snprintf(place, sizeof place, "processes.c:%d:", FORGOTTEN_LINE);
    tell("forget_a_flow");
    assert_printed("E2001", 1);
    assert_printed(place, 1);
    tell("exit_from_the_handler");
    assert_printed("E2001", 0);
}

static void a_software_driver_finishes_before_any_exit_handler(void **state) {
    tell("add_a_late_handler");
    if (!strstr(output, "last ")) skip();
    assert_printed("last 1\n", 1);
}

static void a_child_exits_while_its_parent_launches(void **state) { tell("fork_while_launching"); }
static void a_child_is_refused_what_its_parent_has(void **state) { tell("fork_with_handles"); }

static void a_child_has_reports_and_exit_handlers_of_its_own(void **state) {
    tell("fork_a_talker");
    assert_printed("hello 0\n", 1);
    assert_printed("E4001", 1);
    assert_printed("goodbye\n", 1);
}

static void a_child_has_vulkan_unless_its_parent_had(void **state) {
    const char *device = getenv("NAM_DEVICE");
    if (device && !strcmp(device, "cpu")) skip();
    tell("fork_before_and_after_vulkan");
}

/* The stories end with devices open, and a child cannot free its parent's. */
const char *__asan_default_options(void) { return "detect_leaks=0"; }

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < COUNT_OF(stories); i++) {
        if (strcmp(argv[1], stories[i].name) != 0) continue;
        alarm(HANG_SECONDS);
        stories[i].live();
        return 0;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(exit_shows_output_and_faults_once),
                                       cmocka_unit_test(exit_reports_a_flow_that_never_ended),
                                       cmocka_unit_test(a_software_driver_finishes_before_any_exit_handler),
                                       cmocka_unit_test(a_child_exits_while_its_parent_launches),
                                       cmocka_unit_test(a_child_is_refused_what_its_parent_has),
                                       cmocka_unit_test(a_child_has_reports_and_exit_handlers_of_its_own),
                                       cmocka_unit_test(a_child_has_vulkan_unless_its_parent_had)};
    return argc > 1 || cmocka_run_group_tests(tests, NULL, NULL);
}
