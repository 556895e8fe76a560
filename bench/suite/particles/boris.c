/* Pushes charged particles through a magnetic mirror by Boris's method, for several steps. Each is a struct. */
#include "suite/kernel.h"

enum { BEFORE, AFTER };

typedef struct {
    double x, y, z;
} vector;

typedef struct {
    vector position, velocity;
    double charge, mass;
} particle;

typedef struct {
    vector electric;
    double strength, length, dt;
    int steps;
} settings;

HELPER vector add_scaled(vector a, double k, vector b) {
    vector sum = {a.x + k * b.x, a.y + k * b.y, a.z + k * b.z};
    return sum;
}

HELPER vector cross(vector a, vector b) {
    vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

HELPER vector field_at(vector r, const settings *trap) {
    double k = trap->strength / (trap->length * trap->length);
    vector b = {-k * r.x * r.z, -k * r.y * r.z, trap->strength + k * r.z * r.z};
    return b;
}

KERNEL void push(const nam_space *s, const particle *before, particle *after, settings trap) {
    (void)s;
    particle p = *before;
    double h = 0.5 * trap.dt * p.charge / p.mass;
    for (int step = 0; step < trap.steps; step++) {
        vector b = field_at(p.position, &trap), minus = add_scaled(p.velocity, h, trap.electric);
        vector turned = add_scaled(minus, h, cross(minus, b));
        double k = 2 * h / (1 + h * h * (b.x * b.x + b.y * b.y + b.z * b.z));
        p.velocity = add_scaled(add_scaled(minus, k, cross(turned, b)), h, trap.electric);
        p.position = add_scaled(p.position, trap.dt, p.velocity);
    }
    *after = p;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 501, 40000, 2000000);
    particle *p = (particle *)add_random_doubles(task, BEFORE, 8 * n, -1, 1);
    for (int i = 0; i < n; i++) {
        p[i].charge = i % 2 ? 1 : -1;
        p[i].mass = i % 2 ? 4 : 1;
    }
    OUTPUT(DOUBLE, AFTER, 8 * n);
}

static void solve(const job *work) {
    settings trap = {{0.01, 0, 0.02}, 2, 3, 0.05, 20};
    RUN(push, nam_gpu_x(work->width), CELLS(particle, BEFORE), CELLS(particle, AFTER), trap);
}

BENCHMARK(boris, 0, 1e-12, HELD_OUT);
