/* Finds communities by label propagation: in each round, a vertex takes the label with the most weight among its
 * neighbours, or the lowest of several such. */
#include "suite/graph.h"

enum { STARTS, COLUMNS, WEIGHTS, LABELS, OTHER_LABELS };
enum { MAX_LABELS = 64, ROUNDS = 4 };

KERNEL void begin(const nam_space *s, int *label) { *label = s->x; }

KERNEL void vote(const nam_space *s, nam_slice(int) starts, nam_slice(int) columns, nam_slice(int) weights,
                 nam_slice(int) labels, int *chosen) {
    int v = s->x, seen[MAX_LABELS], votes[MAX_LABELS], count = 0;
    for (int e = starts.ptr[v]; e < starts.ptr[v + 1]; e++) {
        int label = labels.ptr[columns.ptr[e]], slot = 0;
        while (slot < count && seen[slot] != label) slot++;
        if (slot == MAX_LABELS) continue;
        if (slot == count) {
            seen[count] = label;
            votes[count++] = 0;
        }
        votes[slot] += weights.ptr[e];
    }
    int best = labels.ptr[v], most = 0;
    for (int slot = 0; slot < count; slot++) {
        if (votes[slot] > most || (votes[slot] == most && seen[slot] < best)) {
            most = votes[slot];
            best = seen[slot];
        }
    }
    *chosen = best;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 503, 5000, 400000), edges = add_graph(task, STARTS, COLUMNS, n);
    int *weights = INPUT(int, WEIGHTS, edges);
    for (int e = 0; e < edges; e++) weights[e] = 1 + random_below(task, 5);
    OUTPUT(UINT32, LABELS, n);
    SCRATCH(int, OTHER_LABELS, n);
}

static void solve(const job *work) {
    RUN(begin, nam_gpu_x(work->width), CELLS(int, LABELS));
    for (int pass = 0; pass < ROUNDS; pass++) {
        int from = pass % 2 ? OTHER_LABELS : LABELS, to = pass % 2 ? LABELS : OTHER_LABELS;
        RUN(vote, nam_gpu_x(work->width), SLICE(int, STARTS), SLICE(int, COLUMNS), SLICE(int, WEIGHTS),
            SLICE(int, from), CELLS(int, to));
    }
}

BENCHMARK(label_propagation, 0, 0, HELD_OUT);
