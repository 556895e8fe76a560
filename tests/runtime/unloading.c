/* Work that is recorded or running outlasts the library that its nam came from. */
#include "common.h"

#include <dlfcn.h>

typedef void adder(const nam_space *s, uint32_t *cell);

/* Loads the library just long enough to record its nam. */
static adder *record_from(const char *path, nam_flow *flow, nam_vec(uint32_t) v) {
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    adder *add = (adder *)dlsym(library, "plugin_add");
    nam_run(flow, add, nam_gpu_x(v.len), v.cells);
    dlclose(library);
    assert_null(dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    return add;
}

/* The second library usually lands at the first one's address. */
static void recorded_work_still_runs(void **state) {
    nam_vec(uint32_t) v = nam_vec_new(test_device, uint32_t, 100);
    adder *gone = NULL;
    for (int round = 0; round < 3; round++)
        assert_ok(RUN_FLOW(test_device, record_from(PLUGIN_1, flow, v); gone = record_from(PLUGIN_20, flow, v)));
    assert_int_equal(element(v, 99), 63);
    assert_refused(1012, "`gone` is not a nam", nam_run(flow, gone, nam_gpu_x(1), v.cells));
}

static void a_fault_still_has_its_source(void **state) {
    nam_vec(uint32_t) v = nam_vec_from(test_device, uint32_t, (uint32_t[]){1000}, 1);
    assert_ok(RUN_FLOW(test_device, record_from(PLUGIN_1, flow, v)));
    assert_int_equal(nam_wait(test_device), NAM_ERROR_ABORTED);
    assert_true(strstr(nam_last_error()->file, "plugin.c") && strstr(test_errors.message, "`plugin_add`"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(recorded_work_still_runs),
                                       cmocka_unit_test(a_fault_still_has_its_source)};
    return RUN_DEVICE_TESTS(tests);
}
