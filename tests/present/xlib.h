/* An X11 window whose pictures are read back from the server and compared with direct calls. Xlib stands for the
 * toolkit. */
#ifndef NAM_TEST_PRESENT_XLIB_H
#define NAM_TEST_PRESENT_XLIB_H

#include <harness.h>

#define VK_NO_PROTOTYPES
#define VK_USE_PLATFORM_XLIB_KHR
#include <X11/Xutil.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

enum { WIDTH = 64, HEIGHT = 48, ROOM = 200 * 200, PATIENCE_MS = 20000 };

static Display *display;
static Window window;
static nam_vec(uint32_t) pixels;
static unsigned refusals;  /* of surfaces, before one is made */
static bool reads_as_rgba; /* the server takes every picture for BGRA */

/* The channels all differ, and alpha is not opaque. */
static NAM void pattern(const nam_space *space, uint32_t *pixel, uint32_t frame) {
    *pixel = (uint32_t)(0x40000000 | space->x << 16 | (255 - space->y) << 8) | frame;
}

static bool create_surface(void *user, VkInstance instance, VkSurfaceKHR *surface) {
    if (refusals) return !refusals--;
    PFN_vkGetInstanceProcAddr find = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
    PFN_vkCreateXlibSurfaceKHR create = (PFN_vkCreateXlibSurfaceKHR)find(instance, "vkCreateXlibSurfaceKHR");
    VkXlibSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, .dpy = user, .window = window};
    return create(instance, &info, NULL, surface) == VK_SUCCESS;
}

static inline nam_status open_window(bool no_vsync) {
    return nam_window_open(test_device, &(nam_window){create_surface, display, WIDTH, HEIGHT, no_vsync});
}

static void create_window(void) {
    window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, WIDTH, HEIGHT, 0, 0, 0);
    XMapWindow(display, window);
    XSync(display, False);
}

static inline int set_up(void **state) {
    create_window();
    pixels = nam_vec_new(test_device, uint32_t, ROOM);
    return open_window(false);
}

static inline int tear_down(void **state) {
    nam_window_close(test_device);
    XDestroyWindow(display, window);
    nam_vec_free(&pixels);
    return 0;
}

static inline void draw(size_t width, size_t height, uint32_t frame) {
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, pattern, nam_gpu_xy(width, height), pixels.cells, frame);
    nam_present(flow, pixels);
    assert_ok(nam_flow_end(flow));
}

static inline size_t count_wrong(size_t width, size_t height, size_t zoom, uint32_t frame) {
    XImage *shot = XGetImage(display, window, 0, 0, width * zoom, height * zoom, AllPlanes, ZPixmap);
    size_t wrong = 0;
    for (int y = 0; y < shot->height; y++) {
        for (int x = 0; x < shot->width; x++) {
            nam_space point = nam_cpu_xy(x / zoom, y / zoom, width, height);
            uint32_t direct;
            pattern(&point, &direct, frame);
            if (reads_as_rgba) direct = __builtin_bswap32(direct) >> 8;
            wrong += ((XGetPixel(shot, x, y) ^ direct) & 0xFFFFFF) != 0;
        }
    }
    XDestroyImage(shot);
    return wrong;
}

/* A picture reaches the server some time after its flow has ended. */
static inline void assert_shown(size_t width, size_t height, size_t zoom, uint32_t frame) {
    for (int waited = 0; waited < PATIENCE_MS && count_wrong(width, height, zoom, frame); waited += 10) usleep(10000);
    assert_int_equal(count_wrong(width, height, zoom, frame), 0);
}

#define WINDOW_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static bool open_display(void) {
    XInitThreads();
    display = XOpenDisplay(NULL);
    return display;
}

#endif
