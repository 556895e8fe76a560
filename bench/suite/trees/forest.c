/* Evaluates a forest of regression trees on each sample, from the root of each tree to a leaf. */
#include "suite/kernel.h"

enum { NODES, ROOTS, SAMPLES, PREDICTIONS };
enum { TREES = 48, FEATURES = 24, MAX_DEPTH = 10 };

typedef struct {
    int feature; /* negative in a leaf */
    float value; /* the threshold, or a leaf's prediction */
    int left, right;
} node;
NAM_TYPE(node);

KERNEL void predict(const nam_space *s, nam_slice(node) nodes, nam_slice(int) roots, nam_slice(float) samples,
                    float *prediction, int features) {
    const float *sample = samples.ptr + (int)s->x * features;
    int trees = roots.len;
    float sum = 0;
    for (int t = 0; t < trees; t++) {
        const node *at = &nodes.ptr[roots.ptr[t]];
        while (at->feature >= 0) at = &nodes.ptr[sample[at->feature] < at->value ? at->left : at->right];
        sum += at->value;
    }
    *prediction = sum / trees;
}

static int grow(problem *task, node *nodes, int *count, int depth) {
    int at = (*count)++;
    node grown = {-1, (float)random_real(task, 0.2, 0.8), 0, 0};
    if (depth < 4 || (depth < MAX_DEPTH && random_below(task, 6))) {
        grown.feature = random_below(task, FEATURES);
        grown.left = grow(task, nodes, count, depth + 1);
        grown.right = grow(task, nodes, count, depth + 1);
    }
    nodes[at] = grown;
    return at;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 301, 6000, 500000), count = 0, room = TREES << (MAX_DEPTH + 1);
    node *nodes = INPUT(node, NODES, room);
    memset(nodes, 0, room * sizeof *nodes);
    int *roots = INPUT(int, ROOTS, TREES);
    for (int t = 0; t < TREES; t++) roots[t] = grow(task, nodes, &count, 0);
    add_random_floats(task, SAMPLES, n * FEATURES, 0, 1);
    OUTPUT(FLOAT, PREDICTIONS, n);
}

static void solve(const job *work) {
    RUN(predict, nam_gpu_x(work->width), SLICE(node, NODES), SLICE(int, ROOTS), SLICE(float, SAMPLES),
        CELLS(float, PREDICTIONS), FEATURES);
}

BENCHMARK(forest, 0, 1e-5, TUNING);
