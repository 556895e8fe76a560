/* Draws clouds with stb_perlin, as it comes, on the device, and checks them against direct calls.
 *
 *     clouds [FILE.png] */
#include "example.h"

#include <nam.h>
#include <stdio.h>

#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_perlin.h>

enum { WIDTH = 640, HEIGHT = 360, PIXELS = WIDTH * HEIGHT };

typedef struct {
    uint8_t red, green, blue;
} pixel;
NAM_TYPE(pixel);

static NAM void clouds(const nam_space *space, pixel *out) {
    nam_float2 uv = nam_uv(space);
    float cover = 0.3f + stb_perlin_fbm_noise3(4.0f * uv.x, 4.0f * uv.y, 0.5f, 2.0f, 0.5f, 7);
    cover = fminf(fmaxf(cover, 0.0f), 1.0f);
    *out = (pixel){(uint8_t)(70 + 185 * cover), (uint8_t)(130 + 125 * cover), (uint8_t)(215 + 40 * cover)};
}

int main(int argc, char **argv) {
    static pixel image[PIXELS];
    nam_device *gpu = nam_open(NULL);
    nam_vec(pixel) out = nam_vec_new(gpu, pixel, PIXELS);
    nam_flow *flow = nam_flow_begin(gpu);
    nam_run(flow, clouds, nam_gpu_xy(WIDTH, HEIGHT), out.cells);
    bool failed = nam_flow_end(flow) || nam_read(out, image);
    nam_close(gpu);
    if (failed) return 1;

    size_t wrong = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        nam_space point = nam_cpu_xy(i % WIDTH, i / WIDTH, WIDTH, HEIGHT);
        pixel direct;
        clouds(&point, &direct);
        wrong += memcmp(&direct, &image[i], sizeof direct) != 0;
    }

    const char *path = argc > 1 ? argv[1] : "clouds.png";
    save_png(path, image, WIDTH, HEIGHT, 3);
    printf("%s: %zu pixels differ from direct calls\n", path, wrong);
    return wrong != 0;
}
