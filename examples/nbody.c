/* Two discs of stars pass each other. Each tile of bodies loads the others into its own memory a tile at a time. It
 * checks some accelerations against direct calls, reports how well energy is kept, and draws the end.
 *
 *     nbody [FILE.png [BODIES [STEPS]]] */
#include "example.h"

#include <math.h>
#include <nam.h>

typedef struct {
    _Alignas(16) float x;
    float y, z, w; /* w is a body's mass, or the potential that goes with an acceleration */
} quad;
NAM_TYPE(quad);

enum { TILE = 128, WIDTH = 640, HEIGHT = 360, CHECKED_BODIES = 64 };
static const float SOFTENING = 0.1f, TIME_STEP = 0.02f;

/* The order of the sum does not depend on the tile, so a direct call, in a tile of one, gives the same bits. */
static NAM void attract(const nam_space *space, nam_slice(quad) bodies, const quad *self, quad *pull,
                        NAM_TILE quad near[TILE]) {
    quad sum = {0};
    for (size_t first = 0; first < bodies.len; first += space->tile_size_x) {
        size_t mine = first + space->cell_x;
        near[space->cell_x] = mine < bodies.len ? bodies.ptr[mine] : (quad){0};
        nam_sync(space);
        for (size_t i = 0; i < space->tile_size_x; i++) {
            float x = near[i].x - self->x, y = near[i].y - self->y, z = near[i].z - self->z;
            float inverse = 1 / sqrtf(x * x + y * y + z * z + SOFTENING * SOFTENING);
            float potential = near[i].w * inverse, strength = potential * inverse * inverse;
            sum = (quad){sum.x + x * strength, sum.y + y * strength, sum.z + z * strength, sum.w - potential};
        }
        nam_sync(space);
    }
    *pull = sum;
}

static NAM void advance(const nam_space *space, quad *value, const quad *rate, float time) {
    value->x += rate->x * time;
    value->y += rate->y * time;
    value->z += rate->z * time;
}

typedef struct {
    size_t count;
    quad *bodies, *velocities, *pulls;
} stars;

/* Bodies 0 and 1 are the heavy cores, and the rest circle them in turn, spread by the golden angle. */
static void place(const stars *s) {
    for (size_t i = 0; i < s->count; i++) {
        float side = i % 2 ? 1 : -1, angle = (float)fmod(2.399963 * (double)(i >> 1), 2 * M_PI);
        float radius = i < 2 ? 0 : 0.15f + 0.75f * (float)i / (float)s->count;
        float speed = radius * sqrtf(1.05f) * powf(radius * radius + SOFTENING * SOFTENING, -0.75f);
        float mass = i < 2 ? 1 : 0.1f / (float)s->count;
        s->bodies[i] = (quad){2 * side + radius * cosf(angle), -1.1f * side + radius * sinf(angle), 0, mass};
        s->velocities[i] = (quad){-0.42f * side + speed * sinf(angle), -speed * cosf(angle), 0, 0};
    }
}

static double energy(const stars *s) {
    double sum = 0;
    for (size_t i = 0; i < s->count; i++) {
        quad v = s->velocities[i];
        double mass = s->bodies[i].w, potential = s->pulls[i].w + mass / SOFTENING; /* less its own share */
        sum += 0.5 * mass * (v.x * v.x + v.y * v.y + v.z * v.z + potential);
    }
    return sum;
}

/* Leapfrog. With no steps it only finds the pulls. */
static void simulate(nam_device *gpu, const stars *s, size_t steps) {
    nam_vec(quad) bodies = nam_vec_from(gpu, quad, s->bodies, s->count), pulls = nam_vec_new(gpu, quad, s->count);
    nam_vec(quad) velocities = nam_vec_from(gpu, quad, s->velocities, s->count);
    nam_space all = nam_tiled(nam_gpu_x(s->count), TILE);
    for (size_t step = 0; step <= steps; step++) {
        float kick = TIME_STEP / 2 * (float)((step > 0) + (step < steps));
        nam_flow *flow = nam_flow_begin(gpu);
        if (step) nam_run(flow, advance, all, bodies.cells, velocities.cells, TIME_STEP);
        nam_run(flow, attract, all, bodies.slice, bodies.cells, pulls.cells, NAM_TILE_MEM);
        nam_run(flow, advance, all, velocities.cells, pulls.cells, kick);
        if (nam_flow_end(flow) || (step % 8 == 0 && nam_wait(gpu))) exit(1);
        show_progress("step", step, steps);
    }
    if (nam_read(bodies, s->bodies) || nam_read(velocities, s->velocities) || nam_read(pulls, s->pulls)) exit(1);
    nam_vec_free(&bodies);
    nam_vec_free(&velocities);
    nam_vec_free(&pulls);
}

static size_t check_directly(const stars *s) {
    size_t wrong = 0;
    for (size_t i = 0; i < s->count; i += s->count / CHECKED_BODIES + 1) {
        nam_space point = nam_cpu_x(i, s->count);
        quad direct, near[TILE];
        attract(&point, (nam_slice(quad)){s->bodies, s->count}, &s->bodies[i], &direct, near);
        wrong += memcmp(&direct, &s->pulls[i], sizeof direct) != 0;
    }
    return wrong;
}

static void draw(const char *path, const stars *s) {
    static float density[HEIGHT][WIDTH];
    static uint8_t pixels[HEIGHT][WIDTH][3];
    for (size_t i = 0; i < s->count; i++) {
        float x = WIDTH * 0.5f + 70 * s->bodies[i].x, y = HEIGHT * 0.5f - 70 * s->bodies[i].y;
        if (!(x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT)) continue;
        float level = density[(int)y][(int)x] += 8192.0f / (float)s->count;
        glow(level / (level + 0.8f), pixels[(int)y][(int)x]);
    }
    save_png(path, pixels, WIDTH, HEIGHT, 3);
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "nbody.png";
    if (argc > 4 || path[0] == '-') die("usage: nbody [FILE.png [BODIES [STEPS]]]");
    size_t count = number_argument(argc, argv, 2, 4096, 2, 1 << 22);
    size_t steps = number_argument(argc, argv, 3, 350, 0, 1000000000);
    quad *all = zeroed(3 * count, sizeof *all);
    stars s = {count, all, all + count, all + 2 * count};
    place(&s);

    nam_device *gpu = nam_open(NULL);
    if (!gpu) exit(1);
    simulate(gpu, &s, 0);
    double before = energy(&s);
    simulate(gpu, &s, steps);
    nam_close(gpu);

    size_t wrong = check_directly(&s);
    double drift = fabs(energy(&s) / before - 1);
    draw(path, &s);
    printf("%s: %zu bodies, %zu steps; the energy moved by %.3f%%; %zu of the pulls checked differ from direct calls\n",
           path, count, steps, 100 * drift, wrong);
    free(all);
    return wrong != 0;
}
