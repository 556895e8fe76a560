/* Metropolis sweeps of the Ising model on a periodic lattice, each in two launches, like a chessboard's colours. */
#include "suite/random.h"

enum { START, SPINS };
enum { SWEEPS = 2 };

KERNEL void update(const nam_space *s, nam_slice_mut(int8_t) spins, int n, int colour, float beta, uint64_t seed) {
    int y = s->y, x = 2 * (int)s->x + (y + colour) % 2;
    int left = x > 0 ? x - 1 : n - 1, right = x < n - 1 ? x + 1 : 0, up = y > 0 ? y - 1 : n - 1,
        down = y < n - 1 ? y + 1 : 0;
    int8_t *spin = spins.ptr;
    int around = spin[y * n + left] + spin[y * n + right] + spin[up * n + x] + spin[down * n + x];
    int cost = 2 * spin[y * n + x] * around;
    generator g = seeded(seed, y * n + x);
    if (cost <= 0 || next_uniform(&g) < expf(-beta * cost)) spin[y * n + x] = -spin[y * n + x];
}

static void pose(problem *task) {
    int n = task->width = task->height = by_scale(task, 50, 700, 6000);
    int8_t *spins = INPUT(int8_t, START, n *n);
    for (int i = 0; i < n * n; i++) spins[i] = random_below(task, 2) ? 1 : -1;
    OUTPUT(BYTE, SPINS, n * n);
}

static void solve(const job *work) {
    int n = work->width;
    COPY(SPINS, START);
    for (int half = 0; half < 2 * SWEEPS; half++)
        RUN_UNCHECKED(update, nam_gpu_xy(n / 2, n), SLICE_MUT(int8_t, SPINS), n, half % 2, 0.44f, 1000003u * half);
}

/* A rounding can decide a flip. */
BENCHMARK(ising, 1e-5, 1e-4, TUNING);
