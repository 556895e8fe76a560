/* Pictures in a window, and the errors of presenting. */
#include "xlib.h"

static void resize(unsigned width, unsigned height) {
    XResizeWindow(display, window, width, height);
    XSync(display, False);
}

static void shows_the_last_of_many_frames(void **state) {
    for (int no_vsync = 0; no_vsync < 2; no_vsync++) {
        assert_ok(open_window(no_vsync));
        for (uint32_t frame = 0; frame <= 20u + no_vsync; frame++) draw(WIDTH, HEIGHT, frame);
        assert_shown(WIDTH, HEIGHT, 1, 20 + no_vsync);
    }
}

static void follows_the_window_size(void **state) {
    static const unsigned sizes[][2] = {{WIDTH, HEIGHT}, {199, 131}, {1, 1}, {33, 200}};
    for (uint32_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        resize(sizes[i][0], sizes[i][1]);
        assert_ok(nam_window_resize(test_device, sizes[i][0], sizes[i][1]));
        draw(sizes[i][0], sizes[i][1], i);
        assert_shown(sizes[i][0], sizes[i][1], 1, i);
    }
}

static void stretches_a_picture_of_another_size(void **state) {
    draw(WIDTH, HEIGHT, 1);
    resize(2 * WIDTH, 2 * HEIGHT);
    draw(WIDTH, HEIGHT, 2);
    assert_shown(WIDTH, HEIGHT, 2, 2);
}

static void runs_flows_while_minimised(void **state) {
    XUnmapWindow(display, window);
    XSync(display, False);
    for (uint32_t frame = 0; frame < 8; frame++) draw(WIDTH, HEIGHT, frame);
    assert_ok(nam_window_resize(test_device, 0, 0));
    draw(WIDTH, HEIGHT, 77);
    uint32_t first;
    assert_ok(nam_read(nam_sub(pixels.slice, 0, 1), &first));
    assert_int_equal(first & 0xFF, 77);

    XMapWindow(display, window);
    XSync(display, False);
    assert_ok(nam_window_resize(test_device, WIDTH, HEIGHT));
    draw(WIDTH, HEIGHT, 9);
    assert_shown(WIDTH, HEIGHT, 1, 9);
}

static void shows_a_slice_that_is_then_overwritten_and_freed(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, pattern, nam_gpu_xy(WIDTH, HEIGHT), pixels.cells + 3, 5);
    assert_ok(nam_flow_end(flow));
    flow = nam_flow_begin(test_device);
    nam_present(flow, pixels);
    nam_present(flow, nam_sub(pixels.slice, 3, 3 + WIDTH * HEIGHT));
    assert_ok(nam_flow_end(flow));
    flow = nam_flow_begin(test_device);
    nam_fill(flow, pixels, 0);
    assert_ok(nam_flow_end(flow));
    nam_vec_free(&pixels);
    assert_shown(WIDTH, HEIGHT, 1, 5);
}

static void a_replay_shows_its_picture_each_time(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, pattern, nam_gpu_xy(WIDTH, HEIGHT), pixels.cells, 40);
    nam_present(flow, pixels);
    nam_replay *replay = nam_flow_keep(flow);
    for (int run = 0; run < 3; run++) {
        draw(WIDTH, HEIGHT, 41);
        assert_shown(WIDTH, HEIGHT, 1, 41);
        assert_ok(nam_replay_run(replay));
        assert_shown(WIDTH, HEIGHT, 1, 40);
    }
    nam_replay_free(replay);
}

static void another_device_shows_what_this_one_cannot(void **state) {
    refusals = nam_info(test_device)->is_gpu || strstr(nam_info(test_device)->name, "llvmpipe");
    assert_ok(open_window(false));
    for (uint32_t frame = 0; frame <= 6; frame++) draw(WIDTH, HEIGHT, frame);
    assert_shown(WIDTH, HEIGHT, 1, 6);
}

static void refuses_a_write_after_presenting(void **state) {
    nam_vec(uint32_t) other = nam_vec_new(test_device, uint32_t, ROOM);
    for (int way = 0; way < 4; way++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_fill(flow, pixels, 0);
        nam_present(flow, pixels);
        if (way == 0) nam_run(flow, pattern, nam_gpu_x(1), pixels.cells, 0);
        if (way == 1) nam_fill(flow, pixels, 0);
        if (way == 2) nam_copy(flow, pixels, other);
        if (way == 3) nam_copy(flow, other, pixels);
        assert_int_equal(nam_flow_end(flow), way == 3 ? NAM_OK : NAM_ERROR_PRESENTED);
    }
    assert_non_null(strstr(test_errors.message, "the target of nam_copy"));
}

static nam_status present(nam_slice(uint32_t) view) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_present(flow, view);
    return nam_flow_end(flow);
}

static void refuses_bad_views(void **state) {
    assert_int_equal(present(nam_sub(pixels.slice, 1, WIDTH * HEIGHT)), NAM_ERROR_TOO_FEW_PIXELS);
    assert_non_null(strstr(test_errors.message, "3071 pixels, but the window takes 64 x 48"));
    assert_int_equal(present(nam_sub(pixels.slice, 0, ROOM + 1)), NAM_ERROR_RANGE);
    assert_int_equal(present((nam_slice(uint32_t)){(uint32_t *)((char *)pixels.ptr + 2), ROOM - 1}),
                     NAM_ERROR_BAD_ARGUMENT);
    assert_ok(nam_window_resize(test_device, ROOM, 1));
    assert_int_equal(present(pixels.slice), NAM_ERROR_LIMIT);
    assert_ok(nam_window_resize(test_device, WIDTH, HEIGHT));
    draw(WIDTH, HEIGHT, 3);
    assert_shown(WIDTH, HEIGHT, 1, 3);
}

static void reports_a_window_that_is_gone(void **state) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_present(flow, pixels);
    nam_window_close(test_device);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_NO_DISPLAY);

    refusals = 1000;
    assert_int_equal(open_window(false), NAM_ERROR_NO_DISPLAY);
    assert_non_null(strstr(test_errors.message, "made no surface"));
    refusals = 0;
}

int main(void) {
    if (!open_display()) return 1;
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(shows_the_last_of_many_frames),
        WINDOW_TEST(follows_the_window_size),
        WINDOW_TEST(stretches_a_picture_of_another_size),
        WINDOW_TEST(runs_flows_while_minimised),
        WINDOW_TEST(shows_a_slice_that_is_then_overwritten_and_freed),
        WINDOW_TEST(a_replay_shows_its_picture_each_time),
        WINDOW_TEST(another_device_shows_what_this_one_cannot),
        WINDOW_TEST(refuses_a_write_after_presenting),
        WINDOW_TEST(refuses_bad_views),
        WINDOW_TEST(reports_a_window_that_is_gone),
    };
    return RUN_DEVICE_TESTS(tests);
}
