/* The 0/1 knapsack problem for every capacity: a launch for each item, which also records whether it is taken. */
#include "suite/kernel.h"

enum { WEIGHTS, VALUES, TAKEN, EVEN, ODD };
enum { ITEMS = 32 };

KERNEL void add_item(const nam_space *s, nam_slice(int) weights, nam_slice(int) values, nam_slice(int) before,
                     int *best, uint8_t *taken, int item) {
    int capacity = s->x, weight = weights.ptr[item], without = before.ptr[capacity];
    int with = capacity >= weight ? before.ptr[capacity - weight] + values.ptr[item] : 0;
    *best = imax(with, without);
    *taken = with > without;
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 1003, 300000, 3000000);
    task->height = ITEMS;
    int *weights = INPUT(int, WEIGHTS, ITEMS), *values = INPUT(int, VALUES, ITEMS);
    for (int i = 0; i < ITEMS; i++) {
        weights[i] = 1 + random_below(task, n / 8);
        values[i] = 1 + random_below(task, 1000);
    }
    OUTPUT(BYTE, TAKEN, ITEMS * n);
    OUTPUT(UINT32, EVEN, n);
    SCRATCH(int, ODD, n);
}

static void solve(const job *work) {
    int n = work->width;
    CLEAR(EVEN);
    for (int item = 0; item < ITEMS; item++) {
        int from = item % 2 ? ODD : EVEN, to = item % 2 ? EVEN : ODD;
        RUN(add_item, nam_gpu_x(n), SLICE(int, WEIGHTS), SLICE(int, VALUES), SLICE(int, from), CELLS(int, to),
            CELLS(uint8_t, TAKEN) + item * n, item);
    }
}

BENCHMARK(knapsack, 0, 0, TUNING);
