/* Work that is recorded or running outlasts the library that its nam came from. */
#include "common.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void adder(const nam_space *s, uint32_t *cell);

/* The cpu device runs the library's own code, so there a flow must end before its library goes. */
static bool runs_library_code(void) { return strstr(nam_info(test_device)->driver, " cpu,"); }

/* Loads the library just long enough to record its nam, or with `submit` to end the flow too. */
static adder *record_from(const char *path, nam_flow *flow, nam_vec(uint32_t) v, bool submit) {
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    adder *add = (adder *)dlsym(library, "plugin_add");
    nam_run(flow, add, nam_gpu_x(v.len), v.cells);
    if (submit) assert_ok(nam_flow_end(flow));
    dlclose(library);
    assert_null(dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    return add;
}

/* The second library usually lands at the first one's address. */
static void recorded_work_still_runs(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 100);
    adder *gone = NULL;
    for (int round = 0; round < 3; round++)
        assert_int_equal(
            RUN_FLOW(test_device, record_from(PLUGIN_1, flow, v, false); gone = record_from(PLUGIN_20, flow, v, false)),
            runs_library_code() ? NAM_ERROR_NOT_A_NAM : NAM_OK);
    assert_int_equal(element(v, 99), runs_library_code() ? 0 : 63);
    assert_refused(1012, "`gone` is not a nam", nam_run(flow, gone, nam_gpu_x(1), v.cells));
}

static void submitted_work_still_runs(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 1 << 22);
    record_from(PLUGIN_1, nam_flow_begin(test_device), v, true);
    record_from(PLUGIN_20, nam_flow_begin(test_device), v, true);
    assert_int_equal(element(v, v.len - 1), 21);
}

static void a_fault_still_has_its_source(void **state) {
    nam_vec(uint32_t) v = nam_vec_from(test_device, uint32_t, (uint32_t[]){1000}, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    record_from(PLUGIN_1, flow, v, runs_library_code());
    if (!runs_library_code()) assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    assert_true(strstr(nam_last_error()->file, "plugin.c") && strstr(test_errors.message, "`plugin_add`"));
}

/* The cpu device's addresses are the host's, which lets the test end this nam. */
static _Atomic uint32_t may_end;

static void *start_spinning(nam_device *device) {
    void *library = dlopen(PLUGIN_1, RTLD_NOW);
    void (*spin)(const nam_space *, uintptr_t) = (__typeof__(spin))dlsym(library, "plugin_spin");
    may_end = false;
    assert_ok(RUN_FLOW(device, nam_run_unchecked(flow, spin, nam_gpu_x(1), (uintptr_t)&may_end)));
    return library;
}

static void *end_later(void *nothing) {
    usleep(100000);
    may_end = true;
    return NULL;
}

static void a_timeout_does_not_take_running_code_away(void **state) {
    if (!runs_library_code()) skip();
    nam_device *device = open_lesser("", (nam_options){.timeout_seconds = 0.001});
    void *library = start_spinning(device);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, end_later, NULL), 0);
    dlclose(library);
    assert_true(may_end);
    pthread_join(thread, NULL);
    nam_close(device);
}

static void exit_does_not_wait_for_an_endless_nam(void **state) {
    if (!runs_library_code()) skip();
    fflush(NULL);
    if (!fork()) {
        execl("/proc/self/exe", "unloading", "--exit-while-spinning", NULL);
        _exit(1);
    }
    int status;
    assert_true(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv) {
    if (argc > 1) return alarm(60), !start_spinning(nam_open(NULL));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_work_still_runs), cmocka_unit_test(submitted_work_still_runs),
        cmocka_unit_test(a_fault_still_has_its_source), cmocka_unit_test(a_timeout_does_not_take_running_code_away),
        cmocka_unit_test(exit_does_not_wait_for_an_endless_nam)};
    return RUN_DEVICE_TESTS(tests);
}
