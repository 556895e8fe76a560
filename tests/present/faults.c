/* The fault sweep over a window's life. */
#include "../runtime/sweep.h"
#include "xlib.h"

enum { SIDE = 10 };

static bool attach(world *w) {
    return !nam_window_open(w->device, &(nam_window){create_surface, display, SIDE, SIDE, false});
}
static bool shrink(world *w) { return !nam_window_resize(w->device, SIDE / 2, SIDE / 2); }

static bool show(world *w) {
    nam_flow *flow = nam_flow_begin(w->device);
    nam_present(flow, w->a);
    return flow && !nam_flow_end(flow);
}

static const world story = {"", {open_device, make, attach, show, show, shrink, show, check}, .safe_steps = 2};

static void one_call_fails(void **state) { sweep(story, FAIL_ONCE); }
static void the_device_is_lost(void **state) { sweep(story, LOSE_DEVICE); }

int main(void) {
    if (!open_display()) return 1;
    create_window();
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_call_fails), cmocka_unit_test(the_device_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
