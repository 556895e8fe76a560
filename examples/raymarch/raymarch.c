/* Draws a scene on the device, draws it again by calling the same function directly, and compares the two.
 *
 *     raymarch [FILE.png [WIDTH]] */
#include "../example.h"
#include "scene.h"

#include <nam.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Averages four rays to a pixel. */
static NAM void render(const nam_space *space, uint32_t *pixel) {
    nam_float2 centre = nam_ndc(space);
    float quarter = 0.5f / (float)space->size_y;
    vec3 color = {0, 0, 0};
    for (int ray = 0; ray < 4; ray++) {
        float x = centre.x * nam_aspect_ratio(space) + (ray & 1 ? quarter : -quarter);
        float y = centre.y + (ray & 2 ? quarter : -quarter);
        color = along(color, scene_color(x, y), 0.25f);
    }
    *pixel = nam_rgb_color(color.x, color.y, color.z);
}

/* Returns the seconds that the device took, or NaN. */
static double draw_on_device(nam_device *device, uint32_t *pixels, size_t width, size_t height) {
    nam_vec(uint32_t) image = nam_vec_new(device, uint32_t, width *height);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, render, nam_gpu_xy(width, height), image.cells); /* a first frame, to warm the device up */
    nam_mark start = nam_flow_mark(flow);
    nam_run(flow, render, nam_gpu_xy(width, height), image.cells);
    nam_mark end = nam_flow_mark(flow);
    double seconds = nam_flow_end(flow) || nam_read(image, pixels) ? NAN : nam_elapsed(start, end);
    nam_vec_free(&image);
    return seconds;
}

/* Returns how many pixels differ from a direct call's. */
static size_t check_directly(const uint32_t *pixels, size_t width, size_t height) {
    size_t wrong = 0;
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            nam_space point = nam_cpu_xy(x, y, width, height);
            uint32_t pixel;
            render(&point, &pixel);
            wrong += pixel != pixels[nam_index(&point)];
        }
    }
    return wrong;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Turns the pixels from 0xAARRGGBB into bytes of red, green and blue, in place, and writes those. */
static void save(const char *path, uint32_t *pixels, size_t width, size_t height) {
    uint8_t *bytes = (uint8_t *)pixels;
    for (size_t i = 0; i < width * height; i++) {
        uint32_t pixel = pixels[i];
        for (size_t channel = 0; channel < 3; channel++)
            bytes[3 * i + channel] = (uint8_t)(pixel >> (16 - 8 * channel));
    }
    save_png(path, bytes, width, height, 3);
}

static bool demonstrate(nam_device *device, const char *path, uint32_t *pixels, size_t width, size_t height) {
    double seconds = draw_on_device(device, pixels, width, height);
    if (isnan(seconds)) return false;
    printf("%10.2f ms on %s\n", seconds * 1e3, nam_info(device)->name);
    fflush(stdout);

    double start = now();
    size_t wrong = check_directly(pixels, width, height);
    printf("%10.2f ms in direct calls, on one core\n", (now() - start) * 1e3);

    save(path, pixels, width, height);
    printf("%s: %zu x %zu pixels, of which %zu differ between the two\n", path, width, height, wrong);
    return wrong == 0;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "raymarch.png";
    size_t width = argc > 2 ? strtoul(argv[2], NULL, 10) : 960, height = width * 9 / 16;
    if (argc > 3 || path[0] == '-' || width < 2 || width > 16384) {
        fputs("usage: raymarch [FILE.png [WIDTH]], with a width from 2 to 16384\n", stderr);
        return 2;
    }
    uint32_t *pixels = calloc(width * height, sizeof *pixels);
    if (!pixels) perror("raymarch");
    nam_device *device = nam_open(NULL);
    bool done = pixels && device && demonstrate(device, path, pixels, width, height);
    nam_close(device);
    free(pixels);
    return !done;
}
