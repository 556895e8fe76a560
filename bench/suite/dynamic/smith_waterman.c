/* Scores the best local alignment of a query with each of many reads, with affine gaps and two rows in local arrays. */
#include "suite/kernel.h"

enum { QUERY, READS, STARTS, SCORES };
enum { MAX_QUERY = 64, MATCH = 2, MISMATCH = -3, GAP_OPEN = 5, GAP_EXTEND = 2 };

KERNEL void align(const nam_space *s, nam_slice(char) query, nam_slice(char) reads, nam_slice(int) starts, int *score) {
    int id = s->x, m = query.len, best = 0, h[MAX_QUERY], e[MAX_QUERY];
    for (int j = 0; j < m; j++) h[j] = e[j] = 0;
    for (int i = starts.ptr[id]; i < starts.ptr[id + 1]; i++) {
        char base = reads.ptr[i];
        int diagonal = 0, left = 0, f = 0;
        for (int j = 0; j < m; j++) {
            e[j] = imax(e[j] - GAP_EXTEND, h[j] - GAP_OPEN);
            f = imax(f - GAP_EXTEND, left - GAP_OPEN);
            left = imax(imax(diagonal + (base == query.ptr[j] ? MATCH : MISMATCH), 0), imax(e[j], f));
            diagonal = h[j];
            h[j] = left;
            if (left > best) best = left;
        }
    }
    *score = best;
}

static void add_bases(problem *task, int index, int count) {
    char *bases = INPUT(char, index, count);
    for (int i = 0; i < count; i++) bases[i] = "ACGT"[random_below(task, 4)];
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 101, 1500, 150000);
    int *starts = INPUT(int, STARTS, n + 1);
    starts[0] = 0;
    for (int i = 0; i < n; i++) starts[i + 1] = starts[i] + 60 + random_below(task, 41);
    add_bases(task, QUERY, task->height = 50);
    add_bases(task, READS, starts[n]);
    OUTPUT(UINT32, SCORES, n);
}

static void solve(const job *work) {
    RUN(align, nam_gpu_x(work->width), SLICE(char, QUERY), SLICE(char, READS), SLICE(int, STARTS), CELLS(int, SCORES));
}

BENCHMARK(smith_waterman, 0, 0, HELD_OUT);
