/* The OpenCL twin of raymarch.c. */
#include "peers/opencl.h"

#include "raymarch.h"

#ifdef DEVICE_SIDE
static uint channel(float value) { return (uint)(clamped(value) * 255.0f); }

kernel void render(global uint *pixels) {
    size_t x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float u = (x + 0.5f) / width, v = (y + 0.5f) / height;
    vec3 color = scene_color((2.0f * u - 1.0f) * ((float)width / height), 1.0f - 2.0f * v);
    pixels[y * width + x] = 0xFF000000u | channel(color.x) << 16 | channel(color.y) << 8 | channel(color.z);
}
#else
TWIN(raymarch) { LAUNCH(render, ((range){.cells = {work->width, work->height}}), BUFFER(PIXELS)); }
#endif
