/* Traces paths of light among some hundreds of balls, through a tree whose pointers come from nam_address, and checks
 * some pixels against direct calls on a tree in host memory.
 *
 *     pathtrace [FILE.png [WIDTH [SAMPLES]]] */
#include "../example.h"
#include "tree.h"

NAM_TYPE(vec);

enum { GRID = 22, MAX_BALLS = GRID * GRID + 3, MAX_BOUNCES = 6, CHECKED_PIXELS = 512 };

/* From 0 up to 1. */
static float draw_lot(uint32_t *state) {
    uint32_t bits = *state += 0x9E3779B9;
    bits = (bits ^ bits >> 16) * 0x85EBCA6B;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35;
    return (float)(bits >> 8) * 0x1p-24f;
}

static vec unit(vec v) { return v / sqrtf(dot(v, v)); }

static vec any_direction(uint32_t *state) {
    for (;;) {
        vec v = {0};
        for (int axis = 0; axis < 3; axis++) v[axis] = 2 * draw_lot(state) - 1;
        if (dot(v, v) < 1 && dot(v, v) > 1e-6f) return unit(v);
    }
}

static vec sky(vec direction) {
    bool is_sun = dot(direction, (vec){-0.6f, 0.7f, -0.387f}) > 0.9f;
    return is_sun ? (vec){3.8f, 3.2f, 2.4f} : (vec){0.75f, 0.72f, 0.7f} - direction[1] * (vec){0.55f, 0.38f, 0.05f};
}

static vec follow(const node *tree, vec from, vec direction, uint32_t *state) {
    vec share = {1, 1, 1};
    for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        float reach = direction[1] < 0 ? -from[1] / direction[1] : INFINITY; /* to the floor */
        const ball *hit = nearest(tree, from, direction, &reach);
        if (reach == INFINITY) return share * sky(direction);
        from += direction * reach;
        vec normal = hit ? unit(from - hit->centre) : (vec){0, 1, 0};
        float roughness = hit ? hit->roughness : 1;
        vec mirrored = direction - 2 * dot(direction, normal) * normal;
        direction = unit((roughness < 1 ? mirrored : normal * 1.001f) + roughness * any_direction(state));
        from += normal * 0.001f;
        if (from[1] <= 0) break;
        share *= hit ? hit->color : (vec){0.5f, 0.5f, 0.5f};
    }
    return (vec){0};
}

static NAM void add_sample(const nam_space *space, nam_slice(node) tree, vec *light, uint32_t sample) {
    uint32_t state = (uint32_t)nam_index(space) * 0x2C1B3C6D ^ sample * 0x297A2D39;
    nam_float2 at = nam_ndc(space);
    float pixel = 2 / (float)space->size_y;
    float x = at.x * nam_aspect_ratio(space) + pixel * (draw_lot(&state) - 0.5f);
    float y = at.y + pixel * (draw_lot(&state) - 0.5f);
    *light += follow(tree.ptr, (vec){0, 2.6f, -11}, unit((vec){x, y - 0.62f, 3.6f}), &state);
}

static size_t scatter(ball *balls) {
    uint32_t state = 0;
    size_t count = 0;
    balls[count++] = (ball){{-2.4f, 1, 0}, {0.75f, 0.12f, 0.08f}, 1, 1};
    balls[count++] = (ball){{0, 1, 0}, {0.9f, 0.9f, 0.9f}, 1, 0};
    balls[count++] = (ball){{2.4f, 1, 0}, {0.9f, 0.65f, 0.25f}, 1, 0.25f};
    for (int i = 0; i < GRID * GRID; i++) {
        div_t square = div(i, GRID);
        ball small = {.centre = {0.8f * (float)square.rem - 8.6f, 0.2f, 0.8f * (float)square.quot - 6}, .radius = 0.2f};
        for (int axis = 0; axis < 3; axis += 2) small.centre[axis] += 0.4f * draw_lot(&state);
        for (int channel = 0; channel < 3; channel++) small.color[channel] = 0.05f + 0.85f * draw_lot(&state);
        small.roughness = i % 5 ? 1 : 0.05f;
        if (fabsf(small.centre[0]) > 3.4f || fabsf(small.centre[2]) > 0.95f) balls[count++] = small;
    }
    return count;
}

static void render(ball *balls, size_t count, nam_space picture, size_t samples, vec *result) {
    static node nodes[2 * MAX_BALLS];
    nam_device *gpu = nam_open(NULL);
    nam_vec(node) tree = nam_vec_new(gpu, node, 2 * count - 1);
    nam_vec(vec) light = nam_vec_new(gpu, vec, nam_cell_count(&picture));
    if (!tree.ptr || !light.ptr) exit(1);
    build(nodes, nam_address(tree.ptr), balls, count, true);
    if (nam_write(tree, nodes)) exit(1);
    for (uint32_t sample = 0; sample < samples; sample++) {
        nam_flow *flow = nam_flow_begin(gpu);
        nam_run(flow, add_sample, picture, tree.slice, light.cells, sample);
        if (nam_flow_end(flow) || (sample % 4 == 0 && nam_wait(gpu))) exit(1);
        show_progress("sample", sample + 1, samples);
    }
    if (nam_read(light, result)) exit(1);
    nam_close(gpu);
}

static size_t check_directly(ball *balls, size_t count, nam_space picture, size_t samples, const vec *light) {
    static node nodes[2 * MAX_BALLS];
    build(nodes, nodes, balls, count, true);
    size_t pixels = nam_cell_count(&picture), wrong = 0;
    for (size_t i = 0; i < pixels; i += pixels / CHECKED_PIXELS + 1) {
        nam_space point = nam_cpu_xy(i % picture.size_x, i / picture.size_x, picture.size_x, picture.size_y);
        vec direct = {0};
        for (uint32_t sample = 0; sample < samples; sample++)
            add_sample(&point, (nam_slice(node)){nodes, 2 * count - 1}, &direct, sample);
        wrong += direct[0] != light[i][0] || direct[1] != light[i][1] || direct[2] != light[i][2];
    }
    return wrong;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "pathtrace.png";
    if (argc > 4 || path[0] == '-') die("usage: pathtrace [FILE.png [WIDTH [SAMPLES]]]");
    size_t width = number_argument(argc, argv, 2, 640, 2, 16384), height = width * 9 / 16;
    size_t samples = number_argument(argc, argv, 3, 128, 1, 1000000);

    static ball balls[MAX_BALLS];
    size_t count = scatter(balls);
    vec *light = zeroed(width * height, sizeof *light);
    render(balls, count, nam_gpu_xy(width, height), samples, light);
    size_t wrong = check_directly(balls, count, nam_gpu_xy(width, height), samples, light);

    uint8_t *bytes = zeroed(width * height, 3);
    for (size_t i = 0; i < 3 * width * height; i++)
        bytes[i] = (uint8_t)(255 * sqrtf(fminf(light[i / 3][i % 3] / (float)samples, 1)));
    save_png(path, bytes, width, height, 3);
    printf("%s: %zu balls, %zu samples; %zu of the pixels checked differ from direct calls\n", path, count, samples,
           wrong);
    free(bytes);
    free(light);
    return wrong != 0;
}
