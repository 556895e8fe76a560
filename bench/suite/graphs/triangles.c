/* Counts the triangles at each vertex, and in all, by merging sorted lists of neighbours. */
#include "suite/graph.h"

enum { STARTS, COLUMNS, COUNTS, TOTAL };

HELPER int count_common(const int *a, int a_length, const int *b, int b_length) {
    int i = 0, j = 0, common = 0;
    while (i < a_length && j < b_length) {
        if (a[i] < b[j]) {
            i++;
        } else if (a[i] > b[j]) {
            j++;
        } else {
            common++;
            i++;
            j++;
        }
    }
    return common;
}

KERNEL void count_triangles(const nam_space *s, nam_slice(int) starts, nam_slice(int) columns, int *count,
                            nam_atomic(int) *total) {
    int u = s->x, first = starts.ptr[u], last = starts.ptr[u + 1], found = 0;
    for (int e = first; e < last; e++) {
        int v = columns.ptr[e];
        if (v < u) continue;
        found += count_common(columns.ptr + first, last - first, columns.ptr + starts.ptr[v],
                              starts.ptr[v + 1] - starts.ptr[v]);
    }
    *count = found;
    if (found) atomic_add(total, found);
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 503, 10000, 500000);
    add_graph(task, STARTS, COLUMNS, n);
    OUTPUT(UINT32, COUNTS, n);
    OUTPUT(UINT32, TOTAL, 1);
}

static void solve(const job *work) {
    CLEAR(TOTAL);
    RUN(count_triangles, nam_gpu_x(work->width), SLICE(int, STARTS), SLICE(int, COLUMNS), CELLS(int, COUNTS),
        ATOMIC(int, TOTAL));
}

BENCHMARK(triangles, 0, 0, HELD_OUT);
