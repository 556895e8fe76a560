/* The OpenMP twin of raymarch.c. */
#include "raymarch.h"
#include "peers/twin.h"

static uint32_t channel(float value) { return (uint32_t)(clamped(value) * 255.0f); }

TWIN(raymarch) {
    size_t width = work->width, height = work->height;
    uint32_t *pixels = DATA(uint32_t, PIXELS);
#pragma omp parallel for schedule(dynamic)
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            float u = ((float)x + 0.5f) / (float)width, v = ((float)y + 0.5f) / (float)height;
            vec3 color = scene_color((2.0f * u - 1.0f) * ((float)width / (float)height), 1.0f - 2.0f * v);
            pixels[y * width + x] = 0xFF000000u | channel(color.x) << 16 | channel(color.y) << 8 | channel(color.z);
        }
    }
}
