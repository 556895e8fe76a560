/* Breadth-first search, a launch for each level: the vertices of the frontier claim their neighbours atomically. */
#include "suite/graph.h"

enum { STARTS, COLUMNS, LEVELS, FRONTIER };
enum { UNSEEN = 1000, DEPTH = 10 };

KERNEL void begin(const nam_space *s, int *level, int source) { *level = (int)s->x == source ? 0 : UNSEEN; }

KERNEL void mark_frontier(const nam_space *s, const int *level, uint8_t *in_frontier, int depth) {
    (void)s;
    *in_frontier = *level == depth;
}

KERNEL void expand(const nam_space *s, const uint8_t *in_frontier, nam_slice(int) starts, nam_slice(int) columns,
                   nam_slice_atomic(int) levels, int depth) {
    if (!*in_frontier) return;
    int v = s->x;
    for (int e = starts.ptr[v]; e < starts.ptr[v + 1]; e++) atomic_min(&levels.ptr[columns.ptr[e]], depth + 1);
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 1003, 50000, 1000000);
    add_graph(task, STARTS, COLUMNS, n);
    OUTPUT(UINT32, LEVELS, n);
    SCRATCH(uint8_t, FRONTIER, n);
}

static void solve(const job *work) {
    int n = work->width;
    RUN(begin, nam_gpu_x(n), CELLS(int, LEVELS), 0);
    for (int depth = 0; depth < DEPTH; depth++) {
        RUN(mark_frontier, nam_gpu_x(n), CELLS(int, LEVELS), CELLS(uint8_t, FRONTIER), depth);
        RUN(expand, nam_gpu_x(n), CELLS(uint8_t, FRONTIER), SLICE(int, STARTS), SLICE(int, COLUMNS),
            SLICE_ATOMIC(int, LEVELS), depth);
    }
}

BENCHMARK(bfs, 0, 0, TUNING);
