/* Gillespie's direct method on a network of chemical reactions, given as a table, with one trajectory to a cell. */
#include "suite/random.h"

enum { REACTIONS, POPULATIONS };
enum { FREE_GENE, BOUND_GENE, RNA, PROTEIN, SPECIES, NONE = -1 };
enum { MAX_REACTIONS = 16, MAX_EVENTS = 10000 };

typedef struct {
    float rate;
    int reactants[2], change[SPECIES];
} reaction;
NAM_TYPE(reaction);

HELPER float propensity(const reaction *r, const int *counts) {
    float a = r->rate;
    for (int i = 0; i < 2 && r->reactants[i] != NONE; i++) a *= counts[r->reactants[i]];
    return a;
}

KERNEL void react(const nam_space *s, nam_slice(reaction) reactions, nam_slice_mut(float) populations, int n,
                  float duration, uint64_t seed) {
    int run = s->x, counts[SPECIES] = {1, 0, 0, 0};
    generator g = seeded(seed, run);
    float t = 0, cumulative[MAX_REACTIONS];
    for (int event = 0; event < MAX_EVENTS; event++) {
        float total = 0;
        for (int r = 0; r < n; r++) cumulative[r] = total += propensity(&reactions.ptr[r], counts);
        if (total == 0) break;
        t -= logf(next_uniform(&g)) / total;
        if (t > duration) break;
        float target = next_uniform(&g) * total;
        int chosen = 0;
        while (chosen < n - 1 && cumulative[chosen] < target) chosen++;
        for (int i = 0; i < SPECIES; i++) counts[i] += reactions.ptr[chosen].change[i];
    }
    for (int i = 0; i < SPECIES; i++) populations.ptr[run * SPECIES + i] = counts[i];
}

/* The network is a gene whose protein represses it. */
static void pose(problem *task) {
    const reaction network[] = {
        {4, {FREE_GENE, NONE}, {0, 0, 1, 0}},
        {3, {RNA, NONE}, {0, 0, 0, 1}},
        {1, {RNA, NONE}, {0, 0, -1, 0}},
        {0.3f, {PROTEIN, NONE}, {0, 0, 0, -1}},
        {0.03f, {FREE_GENE, PROTEIN}, {-1, 1, 0, -1}},
        {0.5f, {BOUND_GENE, NONE}, {1, -1, 0, 1}},
    };
    task->height = sizeof network / sizeof *network;
    memcpy(INPUT(reaction, REACTIONS, task->height), network, sizeof network);
    task->width = by_scale(task, 301, 1000, 300000);
    OUTPUT(FLOAT, POPULATIONS, SPECIES * task->width);
}

static void solve(const job *work) {
    RUN_UNCHECKED(react, nam_gpu_x(work->width), SLICE(reaction, REACTIONS), SLICE_MUT(float, POPULATIONS),
                  work->height, 12.0f, 2024);
}

/* A rounding can decide whether the last event is in time, and with loose arithmetic which reaction fires. */
BENCHMARK(gillespie, 5e-4, 5e-3, HELD_OUT);
