/* The ray marcher in a window, with an orbiting camera. It loads its nam from view.c, and takes each edit to that file
 * or to scene.h while it runs. After a broken edit it shows the compiler's error over the last good scene.
 *
 * The space bar moves the nam between the default device and the CPU, and Escape quits. The title shows the frame time.
 *
 *     namcc -O2 orbit.c -lglfw -o orbit && ./orbit [WIDTH [SOURCE]] */
#include "banner.h"

#include <math.h>
#include <nam.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GLFW_INCLUDE_NONE
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

typedef struct {
    GLFWwindow *window;
    nam_module *module;
    const nam_kernel *render;
    uint64_t version;   /* of the module, when `render` was found */
    char problem[1024]; /* with the last edit, or empty */
    nam_device *devices[2];
    nam_vec(uint32_t) pixels[2], banners[2];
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

static bool is_float(const nam_parameter *parameter) {
    return parameter->kind == NAM_PARAMETER_VALUE && parameter->type->kind == NAM_KIND_FLOAT &&
           parameter->type->size == sizeof(float);
}

/* nam_launch converts nothing, so an edit must not change what the nam takes. */
static bool takes_our_arguments(const nam_kernel *nam) {
    const nam_parameter *p = nam->parameters;
    return nam->parameter_count == 3 && p->kind == NAM_PARAMETER_CELL && p->type->size == sizeof(uint32_t) &&
           is_float(p + 1) && is_float(p + 2);
}

/* Returns whether the code is new. */
static bool follow_edits(viewer *v) {
    bool is_broken = nam_module_reload(v->module), is_new = nam_module_version(v->module) != v->version;
    snprintf(v->problem, sizeof v->problem, "%s", is_broken ? nam_last_error()->message : "");
    if (is_new) v->render = nam_module_find(v->module, "render");
    if (v->render && !takes_our_arguments(v->render)) v->render = NULL;
    if (!is_broken && !v->render)
        strcpy(v->problem, "orbit needs NAM void render(const nam_space *, uint32_t *pixel, float sine, float cosine)");
    v->version = nam_module_version(v->module);
    return is_new;
}

static void show_problem(viewer *v, nam_flow *flow) {
    nam_vec(uint32_t) *banner = &v->banners[v->current], pixels = v->pixels[v->current];
    size_t count = (size_t)v->width * BANNER_ROWS, shown = count < pixels.len ? count : pixels.len;
    uint32_t *host = malloc(count * sizeof *host);
    if (host) draw_banner(host, v->width, v->problem);
    if (host && !nam_vec_resize(banner, shown) && !nam_write(*banner, host))
        nam_copy(flow, nam_sub(pixels.slice_mut, 0, shown), banner->slice);
    free(host);
}

static bool draw(viewer *v, double angle) {
    nam_device *device = v->devices[v->current];
    nam_vec(uint32_t) *pixels = &v->pixels[v->current];
    glfwGetFramebufferSize(v->window, &v->width, &v->height);
    size_t width = v->width, height = v->height;
    if (nam_window_resize(device, width, height) || nam_vec_resize(pixels, width * height)) return false;

    float sine = (float)sin(angle), cosine = (float)cos(angle);
    nam_flow *flow = nam_flow_begin(device);
    if (v->render)
        nam_launch(flow, v->render, nam_gpu_xy(width, height), (void *[]){&pixels->cells, &sine, &cosine}, 3);
    if (*v->problem) show_problem(v, flow);
    nam_present(flow, *pixels);
    return nam_flow_end(flow) == NAM_OK;
}

static void report(const viewer *v, double seconds) {
    char title[400];
    snprintf(title, sizeof title, "Nam: %.1f ms a frame, %d x %d, on %s (device %d of 2; space swaps)%s", seconds * 1e3,
             v->width, v->height, nam_info(v->devices[v->current])->name, v->current + 1,
             *v->problem ? "; the last edit is broken" : "");
    glfwSetWindowTitle(v->window, title);
    puts(title);
    fflush(stdout);
}

static bool run(viewer *v) {
    for (int i = 0; i < 2; i++) {
        v->devices[i] = nam_open(&(nam_options){.device = i ? "cpu" : NULL});
        if (!v->devices[i]) return false;
        v->pixels[i] = nam_vec_new(v->devices[i], uint32_t, 0);
        v->banners[i] = nam_vec_new(v->devices[i], uint32_t, 0);
    }
    if (move_window(v)) return false;
    double since = glfwGetTime();
    for (int frames = 1; !glfwWindowShouldClose(v->window); frames++) {
        double began = glfwGetTime();
        bool is_new = follow_edits(v);
        if (!draw(v, 0.3 * glfwGetTime())) return false;
        if (is_new && !nam_wait(v->devices[v->current]))
            printf("Nam: version %d of the scene took %.2f s to appear\n", (int)v->version, glfwGetTime() - began);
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
    if (argc > 3 || width < 16 || width > 8192) {
        fputs("usage: orbit [WIDTH [SOURCE]], with a width from 16 to 8192\n", stderr);
        return 2;
    }
    const char *slash = strrchr(__FILE__, '/');
    char beside[sizeof __FILE__ + sizeof "view.c"];
    snprintf(beside, sizeof beside, "%.*sview.c", slash ? (int)(strlen(__FILE__) - strlen(slash + 1)) : 0, __FILE__);
    viewer v = {.module = nam_module_load(argc > 2 ? argv[2] : beside, NULL)};
    glfwSetErrorCallback(on_error);
    if (!v.module || !glfwInit()) return 1;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    v.window = glfwCreateWindow((int)width, (int)width * 9 / 16, "Nam", NULL, NULL);
    if (v.window) {
        glfwSetWindowUserPointer(v.window, &v);
        glfwSetKeyCallback(v.window, on_key);
    }
    bool done = v.window && run(&v);
    nam_close(v.devices[0]);
    nam_close(v.devices[1]);
    nam_module_free(v.module);
    glfwTerminate();
    return !done;
}
