/* Finds each query's nearest point in a k-d tree, with a stack of the branches that are still to be tried. */
#include "suite/kernel.h"

enum { POINTS, QUERIES, NEAREST };
enum { MAX_DEPTH = 32 };

typedef struct {
    float at[3];
} point;
NAM_TYPE(point);

typedef struct {
    int node, axis;
    float gap; /* no point in the branch has a smaller squared distance */
} branch;

HELPER float squared_distance(const point *a, const point *b) {
    float sum = 0;
    for (int d = 0; d < 3; d++) sum += (a->at[d] - b->at[d]) * (a->at[d] - b->at[d]);
    return sum;
}

/* Node i has the children 2i + 1 and 2i + 2. */
KERNEL void search(const nam_space *s, nam_slice(point) tree, const point *query, int *nearest) {
    (void)s;
    branch stack[MAX_DEPTH], root = {0, 0, 0};
    int n = tree.len, top = 0, found = -1;
    float best = 1e30f;
    stack[top++] = root;
    while (top > 0) {
        branch b = stack[--top];
        if (b.gap >= best) continue;
        while (b.node < n) {
            const point *p = &tree.ptr[b.node];
            float distance = squared_distance(p, query), side = query->at[b.axis] - p->at[b.axis];
            if (distance < best) {
                best = distance;
                found = b.node;
            }
            b.axis = (b.axis + 1) % 3;
            branch other = {2 * b.node + (side < 0 ? 2 : 1), b.axis, side * side};
            if (other.node < n) stack[top++] = other;
            b.node = 2 * b.node + (side < 0 ? 1 : 2);
        }
    }
    *nearest = found;
}

/* Each point cuts its box near the middle. */
static void plant(problem *task, point *tree, int n, int node, int axis, point low, point high) {
    if (node >= n) return;
    for (int d = 0; d < 3; d++) {
        double margin = d == axis ? 0.4 * (high.at[d] - low.at[d]) : 0;
        tree[node].at[d] = (float)random_real(task, low.at[d] + margin, high.at[d] - margin);
    }
    point below = high, above = low;
    below.at[axis] = above.at[axis] = tree[node].at[axis];
    plant(task, tree, n, 2 * node + 1, (axis + 1) % 3, low, below);
    plant(task, tree, n, 2 * node + 2, (axis + 1) % 3, above, high);
}

static void pose(problem *task) {
    int queries = task->width = by_scale(task, 301, 15000, 1000000),
        n = task->height = by_scale(task, 500, 100000, 1000000);
    point low = {{0, 0, 0}}, high = {{1, 1, 1}};
    plant(task, INPUT(point, POINTS, n), n, 0, 0, low, high);
    add_random_floats(task, QUERIES, 3 * queries, 0, 1);
    OUTPUT(UINT32, NEAREST, queries);
}

static void solve(const job *work) {
    RUN(search, nam_gpu_x(work->width), SLICE(point, POINTS), CELLS(point, QUERIES), CELLS(int, NEAREST));
}

/* A rounding can decide between two points. */
BENCHMARK(kd_tree, 0, 1e-4, TUNING);
