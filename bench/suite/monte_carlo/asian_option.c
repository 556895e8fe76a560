/* The payoffs of an Asian call with a knock-out barrier, one path to a cell, with Box and Muller's normal deviates. */
#include "suite/random.h"

enum { PAYOFFS };

typedef struct {
    float spot, strike, barrier, rate, volatility, years;
    int steps;
} contract;

HELPER float next_normal(generator *g) {
    float radius = sqrtf(fabsf(2 * logf(next_uniform(g))));
    return radius * cosf(6.2831853f * next_uniform(g));
}

KERNEL void simulate(const nam_space *s, float *payoff, contract c, uint64_t seed) {
    generator g = seeded(seed, s->x);
    float dt = c.years / c.steps, drift = (c.rate - 0.5f * c.volatility * c.volatility) * dt;
    float price = c.spot, sum = 0;
    bool alive = true;
    for (int step = 0; step < c.steps; step++) {
        price *= expf(drift + c.volatility * sqrtf(dt) * next_normal(&g));
        if (price > c.barrier) {
            alive = false;
            break;
        }
        sum += price;
    }
    *payoff = alive ? expf(-c.rate * c.years) * fmaxf(sum / c.steps - c.strike, 0) : 0;
}

static void pose(problem *task) {
    task->height = 64;
    OUTPUT(FLOAT, PAYOFFS, task->width = by_scale(task, 1003, 10000, 2000000));
}

static void solve(const job *work) {
    contract c = {100, 95, 160, 0.03f, 0.25f, 1, (int)work->height};
    RUN(simulate, nam_gpu_x(work->width), CELLS(float, PAYOFFS), c, 2024);
}

/* A rounding can decide whether a path crosses the barrier. */
BENCHMARK(asian_option, 1e-4, 1e-3, HELD_OUT);
