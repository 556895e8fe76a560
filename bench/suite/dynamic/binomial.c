/* Prices American puts on a binomial lattice. A tile takes each option back from expiry, one level at a time. */
#include "suite/kernel.h"

enum { OPTIONS, PRICES };
enum { TILE = 256, STEPS = TILE - 1 };

typedef struct {
    float spot, strike, years, volatility;
} option;
NAM_TYPE(option);

typedef struct {
    float jump, up, rise, fall; /* the last two are discounted probabilities */
} lattice;

HELPER lattice lattice_for(option o, float rate, int steps) {
    float dt = o.years / steps, jump = o.volatility * sqrtf(dt), up = expf(jump), growth = expf(rate * dt);
    float p = (growth - 1 / up) / (up - 1 / up);
    lattice l = {jump, up, p / growth, (1 - p) / growth};
    return l;
}

KERNEL void price(const nam_space *s, nam_slice(option) options, nam_slice_mut(float) prices, float rate, int steps) {
    NAM_TILE float values[TILE];
    int j = s->cell_x;
    option o = options.ptr[s->tile_x];
    lattice l = lattice_for(o, rate, steps);
    float spot = o.spot * expf(l.jump * (2 * j - steps)), value = fmaxf(o.strike - spot, 0);
    for (int level = steps - 1; level >= 0; level--) {
        values[j] = value;
        nam_sync(s);
        spot *= l.up;
        if (j <= level) value = fmaxf(l.rise * values[j + 1] + l.fall * value, o.strike - spot);
        nam_sync(s);
    }
    if (j == 0) prices.ptr[s->tile_x] = value;
}

static const float interest = 0.03f;

static void pose(problem *task) {
    int n = task->width = by_scale(task, 3, 200, 10000);
    task->height = STEPS;
    option *o = (option *)add_random_floats(task, OPTIONS, 4 * n, 0.8f, 1.2f);
    for (int i = 0; i < n; i++) o[i].volatility *= 0.3f;
    OUTPUT(FLOAT, PRICES, n);
}

static void solve(const job *work) {
    RUN_UNCHECKED(price, nam_tiled(nam_gpu_x(work->width * TILE), TILE), SLICE(option, OPTIONS),
                  SLICE_MUT(float, PRICES), interest, work->height);
}

static void reference(const job *work) {
    for (size_t i = 0; i < work->width; i++) {
        option o = DATA(option, OPTIONS)[i];
        lattice l = lattice_for(o, interest, STEPS);
        float values[TILE];
        for (int level = STEPS; level >= 0; level--) {
            for (int j = 0; j <= level; j++) {
                float held = level == STEPS ? 0 : l.rise * values[j + 1] + l.fall * values[j];
                values[j] = fmaxf(held, o.strike - o.spot * expf(l.jump * (2 * j - level)));
            }
        }
        DATA(float, PRICES)[i] = values[0];
    }
}

COLLECTIVE_BENCHMARK(binomial, 5e-4, 2e-3, TUNING);
