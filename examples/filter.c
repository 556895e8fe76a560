/* Smooths a picture and keeps its edges, with a bilateral filter, and checks some pixels against direct calls. It reads
 * what stb_image does: PNG of every kind, JPEG, BMP and more. The result has 8 bits to a channel.
 *
 *     filter IN.png OUT.png [RADIUS] */
#include "example.h"

#include <nam.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_FAILURE_USERMSG
#include <stb/stb_image.h>

typedef struct {
    _Alignas(4) uint8_t channel[4]; /* red, green, blue and alpha */
} pixel;
NAM_TYPE(pixel);

enum { ALPHA = 3, CHECKED_PIXELS = 4096 };

/* Neighbours count for less the further they are in place or in colour, and the more transparent. */
static float weight_of(pixel centre, pixel other, long distance_squared, int radius) {
    float contrast = 1;
    for (int c = 0; c < ALPHA; c++) {
        float step = (float)(other.channel[c] - centre.channel[c]) / 128;
        contrast += step * step;
    }
    float spread = 1 + 4 * (float)distance_squared / (float)(radius * radius);
    return (float)other.channel[ALPHA] / (spread * contrast * contrast * contrast);
}

static long clamp(long position, size_t size) {
    return position < 0 ? 0 : position < (long)size ? position : (long)size - 1;
}

static NAM void smooth(const nam_space *space, nam_slice(pixel) in, pixel *out, int radius) {
    pixel centre = in.ptr[nam_index(space)];
    float sum[ALPHA] = {0}, total = 0;
    for (long dy = -radius; dy <= radius; dy++) {
        const pixel *row = in.ptr + clamp((long)space->y + dy, space->size_y) * space->size_x;
        for (long dx = -radius; dx <= radius; dx++) {
            pixel other = row[clamp((long)space->x + dx, space->size_x)];
            float weight = weight_of(centre, other, dx * dx + dy * dy, radius);
            for (int c = 0; c < ALPHA; c++) sum[c] += weight * (float)other.channel[c];
            total += weight;
        }
    }
    for (int c = 0; c < ALPHA && centre.channel[ALPHA]; c++) centre.channel[c] = (uint8_t)(sum[c] / total + 0.5f);
    *out = centre;
}

static pixel *load(const char *path, int *width, int *height) {
    FILE *file = fopen(path, "rb");
    if (!file) die("%s: %s", path, strerror(errno));
    stbi_convert_iphone_png_to_rgb(true);
    pixel *pixels = (pixel *)stbi_load_from_file(file, width, height, NULL, sizeof *pixels);
    if (!pixels) die("%s: %s", path, ferror(file) ? strerror(errno) : stbi_failure_reason());
    fclose(file);
    return pixels;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) die("usage: filter IN.png OUT.png [RADIUS]");
    int radius = (int)number_argument(argc, argv, 3, 5, 1, 50), width, height;
    pixel *before = load(argv[1], &width, &height);
    size_t count = (size_t)width * height, wrong = 0;
    pixel *after = zeroed(count, sizeof *after);

    nam_device *gpu = nam_open(NULL);
    nam_vec(pixel) in = nam_vec_from(gpu, pixel, before, count), out = nam_vec_new(gpu, pixel, count);
    nam_flow *flow = nam_flow_begin(gpu);
    nam_run(flow, smooth, nam_gpu_xy(width, height), in.slice, out.cells, radius);
    if (nam_flow_end(flow) || nam_read(out, after)) exit(1);
    nam_close(gpu);

    for (size_t i = 0; i < count; i += count / CHECKED_PIXELS + 1) {
        nam_space point = nam_cpu_xy(i % width, i / width, width, height);
        pixel direct;
        smooth(&point, (nam_slice(pixel)){before, count}, &direct, radius);
        wrong += memcmp(&direct, &after[i], sizeof direct) != 0;
    }
    save_png(argv[2], after, width, height, sizeof *after);
    printf("%s: %d x %d pixels; %zu of those checked differ from direct calls\n", argv[2], width, height, wrong);
    free(after);
    stbi_image_free(before);
    return wrong != 0;
}
