/* Iterations of PageRank. Each page divides its rank among its links, and then gathers from those that link to it. */
#include "suite/graph.h"

enum { STARTS, SOURCES, LINKS, SHARES, RANKS };
enum { ITERATIONS = 4 };

KERNEL void begin(const nam_space *s, float *rank) { *rank = 1.0f / (int)s->size_x; }

KERNEL void divide(const nam_space *s, const float *rank, const int *links, float *share) {
    (void)s;
    *share = *links > 0 ? *rank / *links : 0;
}

KERNEL void gather(const nam_space *s, nam_slice(int) starts, nam_slice(int) sources, nam_slice(float) shares,
                   float *rank, int n, float damping) {
    int v = s->x, end = starts.ptr[v + 1];
    float sum = 0;
    for (int e = starts.ptr[v]; e < end; e++) sum += shares.ptr[sources.ptr[e]];
    *rank = (1 - damping) / n + damping * sum;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 1003, 80000, 1000000), edges = add_graph(task, STARTS, SOURCES, n);
    const int *sources = (const int *)task->buffers[SOURCES].host;
    int *links = INPUT(int, LINKS, n);
    memset(links, 0, n * sizeof *links);
    for (int e = 0; e < edges; e++) links[sources[e]]++;
    SCRATCH(float, SHARES, n);
    OUTPUT(FLOAT, RANKS, n);
}

static void solve(const job *work) {
    int n = work->width;
    RUN(begin, nam_gpu_x(n), CELLS(float, RANKS));
    for (int i = 0; i < ITERATIONS; i++) {
        RUN(divide, nam_gpu_x(n), CELLS(float, RANKS), CELLS(int, LINKS), CELLS(float, SHARES));
        RUN(gather, nam_gpu_x(n), SLICE(int, STARTS), SLICE(int, SOURCES), SLICE(float, SHARES), CELLS(float, RANKS), n,
            0.85f);
    }
}

BENCHMARK(pagerank, 0, 1e-5, TUNING);
