/* The ray marcher in a window, with an orbiting camera. The space bar moves the same nam between the default device
 * and the CPU, and Escape quits. The title shows the frame time.
 *
 *     namcc -O2 orbit.c -lglfw -o orbit && ./orbit [WIDTH] */
#include "scene.h"

#include <nam.h>
#include <stdio.h>
#include <stdlib.h>

#define GLFW_INCLUDE_NONE
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

/* About the upright axis. */
static vec3 turned(vec3 v, float sine, float cosine) {
    return vec(cosine * v.x - sine * v.z, v.y, sine * v.x + cosine * v.z);
}

static NAM void render(const nam_space *space, uint32_t *pixel, float sine, float cosine) {
    nam_float2 at = nam_ndc(space);
    vec3 ray = camera_ray(at.x * nam_aspect_ratio(space), at.y);
    vec3 color = seen(turned(SCENE_EYE, sine, cosine), turned(ray, sine, cosine));
    *pixel = nam_rgb_color(color.x, color.y, color.z);
}

typedef struct {
    GLFWwindow *window;
    nam_device *devices[2];
    nam_vec(uint32_t) pixels[2];
    int current, wanted; /* devices */
    int width, height;
} viewer;

static bool create_surface(void *window, VkInstance instance, VkSurfaceKHR *surface) {
    return glfwCreateWindowSurface(instance, window, NULL, surface) == VK_SUCCESS;
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    viewer *v = glfwGetWindowUserPointer(window);
    if (action == GLFW_PRESS && key == GLFW_KEY_SPACE) v->wanted = !v->wanted;
    if (action == GLFW_PRESS && key == GLFW_KEY_ESCAPE) glfwSetWindowShouldClose(window, true);
}

static void on_error(int code, const char *message) { fprintf(stderr, "orbit: %s\n", message); }

static nam_status move_window(viewer *v) {
    nam_window_close(v->devices[v->current]);
    v->current = v->wanted;
    return nam_window_open(v->devices[v->current], &(nam_window){.create_surface = create_surface, .user = v->window});
}

static bool draw(viewer *v, double angle) {
    nam_device *device = v->devices[v->current];
    nam_vec(uint32_t) *pixels = &v->pixels[v->current];
    glfwGetFramebufferSize(v->window, &v->width, &v->height);
    size_t width = v->width, height = v->height;
    if (nam_window_resize(device, width, height) || nam_vec_resize(pixels, width * height)) return false;

    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, render, nam_gpu_xy(width, height), pixels->cells, (float)sin(angle), (float)cos(angle));
    nam_present(flow, *pixels);
    return nam_flow_end(flow) == NAM_OK;
}

static void report(const viewer *v, double seconds) {
    char title[400];
    snprintf(title, sizeof title, "Nam: %.1f ms a frame, %d x %d, on %s (device %d of 2; space swaps)", seconds * 1e3,
             v->width, v->height, nam_info(v->devices[v->current])->name, v->current + 1);
    glfwSetWindowTitle(v->window, title);
    puts(title);
    fflush(stdout);
}

static bool run(viewer *v) {
    for (int i = 0; i < 2; i++) {
        v->devices[i] = nam_open(&(nam_options){.device = i ? "cpu" : NULL});
        if (!v->devices[i]) return false;
        v->pixels[i] = nam_vec_new(v->devices[i], uint32_t, 0);
    }
    if (move_window(v)) return false;
    double since = glfwGetTime();
    for (int frames = 1; !glfwWindowShouldClose(v->window); frames++) {
        if (!draw(v, 0.3 * glfwGetTime())) return false;
        bool moves = v->wanted != v->current;
        if (moves || glfwGetTime() - since > 0.5) {
            report(v, (glfwGetTime() - since) / frames);
            if (moves && move_window(v)) return false;
            since = glfwGetTime();
            frames = 0;
        }
        if (glfwGetWindowAttrib(v->window, GLFW_ICONIFIED))
            glfwWaitEvents();
        else
            glfwPollEvents();
    }
    return true;
}

int main(int argc, char **argv) {
    long width = argc > 1 ? strtol(argv[1], NULL, 10) : 960;
    if (argc > 2 || width < 16 || width > 8192) {
        fputs("usage: orbit [WIDTH], with a width from 16 to 8192\n", stderr);
        return 2;
    }
    glfwSetErrorCallback(on_error);
    if (!glfwInit()) return 1;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    viewer v = {.window = glfwCreateWindow((int)width, (int)width * 9 / 16, "Nam", NULL, NULL)};
    if (v.window) {
        glfwSetWindowUserPointer(v.window, &v);
        glfwSetKeyCallback(v.window, on_key);
    }
    bool done = v.window && run(&v);
    nam_close(v.devices[0]);
    nam_close(v.devices[1]);
    glfwTerminate();
    return !done;
}
