/* What is particular to the cpu device: when it is chosen, and that its threads are not the program's. */
#include "harness.h"

#include <dirent.h>
#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static nam_device *open_cpu(const char *threads, double timeout_seconds) {
    setenv("NAM_THREADS", threads, true);
    nam_options options = {"cpu", record_error, &test_errors, .timeout_seconds = timeout_seconds};
    nam_device *device = nam_open(&options);
    assert_non_null(device);
    return device;
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (const struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static NAM void third(const nam_space *s, float *cell) { *cell = 1 / (3 + *cell); }

static float first_third(nam_device *device, size_t cells) {
    nam_vec(float) v = nam_vec_new(device, float, cells);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, third, nam_gpu_x(cells), v.cells);
    assert_ok(nam_flow_end(flow));
    float result = 0;
    assert_ok(nam_read(nam_sub(v.slice, 0, 1), &result));
    return result;
}

static void only_large_work_starts_the_threads(void **state) {
    int before = count_threads();
    nam_device *device = open_cpu("5", 0);
    assert_true(first_third(device, 32) == 1.0f / 3);
    assert_int_equal(count_threads(), before);
    assert_true(first_third(device, 1 << 20) == 1.0f / 3);
    assert_int_equal(count_threads(), before + 5);
    nam_close(device);
}

static void the_programs_rounding_mode_changes_nothing(void **state) {
    static const float nearest = 1.0f / 3;
    nam_device *device = open_cpu("2", 0);
    fesetround(FE_DOWNWARD);
    float small = first_third(device, 1), large = first_third(device, 1 << 20);
    fesetround(FE_TONEAREST);
    assert_true(small == nearest && large == nearest);
    nam_close(device);
}

/* The cpu device's addresses are the host's, which lets the test end this loop. */
static NAM void wait_for(const nam_space *s, uintptr_t flag) {
    _Atomic uint32_t *is_set = (_Atomic uint32_t *)flag;
    while (!atomic_load(is_set)) continue;
}

static void even_one_endless_cell_trips_the_timeout(void **state) {
    static _Atomic uint32_t flag;
    nam_device *device = open_cpu("2", 0.02);
    nam_flow *flow = nam_flow_begin(device);
    nam_run_unchecked(flow, wait_for, nam_gpu_x(1), (uintptr_t)&flag);
    assert_ok(nam_flow_end(flow));
    assert_int_equal(nam_wait(device), NAM_ERROR_TIMEOUT);
    assert_non_null(strstr(test_errors.message, "`wait_for`"));
    flag = 1;
    nam_status status = NAM_ERROR_TIMEOUT;
    while (status == NAM_ERROR_TIMEOUT) status = nam_wait(device);
    assert_ok(status);
    nam_close(device);
}

static void it_is_the_default_without_vulkan(void **state) {
    unsetenv("NAM_DEVICE");
    setenv("VK_ICD_FILENAMES", "/nonexistent", true);
    setenv("VK_DRIVER_FILES", "/nonexistent", true);
    nam_device *device = nam_open(NULL);
    assert_non_null(strstr(nam_info(device)->driver, " cpu,"));
    assert_false(nam_info(device)->is_gpu);
    assert_int_equal(nam_device_count(), 1);
    assert_null(nam_open(&(nam_options){"vulkan", record_error, .user = &test_errors}));
    assert_int_equal(test_errors.code, NAM_ERROR_NO_DEVICE);
    nam_close(device);
}

static NAM void count_digits(const nam_space *s, uint32_t *digits) {
    for (size_t rest = s->x; rest; rest /= 10) ++*digits;
}

static NAM void add_position(const nam_space *s, uint32_t *cell) { *cell += (uint32_t)s->x; }

/* The cost of the first has no bound, and the others' are from a few pieces' worth to more than the most. */
static void every_command_of_a_stage_runs_once(void **state) {
    enum { MOST = 1 << 21 };
    static const char *const threads[] = {"1", "2", "3", "17"};
    static const size_t counts[] = {1000, 5000, 70001, MOST};
    static uint32_t got[MOST];
    for (size_t t = 0; t < COUNT_OF(threads); t++) {
        nam_device *cpu = open_cpu(threads[t], 0);
        nam_vec(uint32_t) vectors[COUNT_OF(counts)];
        nam_flow *flow = nam_flow_begin(cpu);
        for (size_t v = 0; v < COUNT_OF(counts); v++) {
            vectors[v] = nam_vec_new(cpu, uint32_t, counts[v]);
            nam_run(flow, v ? add_position : count_digits, nam_gpu_x(counts[v]), vectors[v].cells);
        }
        assert_ok(nam_flow_end(flow));
        for (size_t v = 0; v < COUNT_OF(counts); v++) {
            assert_ok(nam_read(vectors[v], got));
            size_t wrong = 0;
            for (size_t x = 0; x < counts[v]; x++) wrong += got[x] != (v ? x : (size_t)((x > 0) + (x > 9) + (x > 99)));
            assert_int_equal(wrong, 0);
        }
        nam_close(cpu);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_large_work_starts_the_threads),
        cmocka_unit_test(the_programs_rounding_mode_changes_nothing),
        cmocka_unit_test(even_one_endless_cell_trips_the_timeout),
        cmocka_unit_test(every_command_of_a_stage_runs_once),
        cmocka_unit_test(it_is_the_default_without_vulkan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
