/* Windows on a machine with no display. */
#include <harness.h>
#include <stdlib.h>

static bool never_called(void *user, struct VkInstance_T *instance, struct VkSurfaceKHR_T **surface) {
    fail();
    return false;
}

static void opening_says_that_there_is_no_display(void **state) {
    nam_window window = {.create_surface = never_called, .width = 2, .height = 2};
    assert_int_equal(nam_window_open(test_device, &window), NAM_ERROR_NO_DISPLAY);
    assert_int_equal(nam_window_resize(test_device, 4, 4), NAM_ERROR_NO_DISPLAY);
    assert_int_equal(nam_window_open(test_device, NULL), NAM_ERROR_BAD_ARGUMENT);
    assert_int_equal(nam_window_open(NULL, &window), NAM_ERROR_BAD_ARGUMENT);
    nam_window_close(test_device);
    nam_window_close(NULL);
}

static void a_flow_that_presents_does_not_run(void **state) {
    uint32_t pixel = 1;
    nam_vec(uint32_t) pixels = nam_vec_from(test_device, uint32_t, &pixel, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_fill(flow, pixels, 2);
    nam_present(flow, pixels);
    assert_int_equal(test_errors.line, __LINE__ - 1);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_NO_DISPLAY);
    assert_ok(nam_read(pixels, &pixel));
    assert_int_equal(pixel, 1);
}

int main(void) {
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    const struct CMUnitTest tests[] = {cmocka_unit_test(opening_says_that_there_is_no_display),
                                       cmocka_unit_test(a_flow_that_presents_does_not_run)};
    return RUN_DEVICE_TESTS(tests);
}
