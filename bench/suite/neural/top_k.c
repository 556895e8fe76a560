/* The router of a mixture of experts: a cell picks the k largest logits of its row, takes their softmax, and counts
 * each expert's tokens atomically. */
#include "suite/kernel.h"

enum { LOGITS, BIAS, CHOICES, GATES, LOADS };
enum { MAX_K = 8 };

KERNEL void route(const nam_space *s, nam_slice(float) logits, nam_slice(float) bias, nam_slice_mut(int) choices,
                  nam_slice_mut(float) gates, nam_slice_atomic(int) loads, int experts, int k) {
    int token = s->x, chosen[MAX_K];
    float best[MAX_K];
    for (int i = 0; i < k; i++) {
        best[i] = -1e30f;
        chosen[i] = 0;
    }
    for (int e = 0; e < experts; e++) {
        float logit = logits.ptr[token * experts + e] + bias.ptr[e];
        if (logit <= best[k - 1]) continue;
        int at = k - 1;
        for (; at > 0 && best[at - 1] < logit; at--) {
            best[at] = best[at - 1];
            chosen[at] = chosen[at - 1];
        }
        best[at] = logit;
        chosen[at] = e;
    }
    float largest = best[0], sum = 0;
    for (int i = 0; i < k; i++) sum += best[i] = expf(best[i] - largest);
    for (int i = 0; i < k; i++) {
        choices.ptr[token * k + i] = chosen[i];
        gates.ptr[token * k + i] = best[i] / sum;
        atomic_add(&loads.ptr[chosen[i]], 1);
    }
}

static void pose(problem *task) {
    int tokens = task->width = by_scale(task, 301, 6000, 300000), experts = task->height = by_scale(task, 40, 160, 160);
    int k = task->depth = 6;
    add_random_floats(task, LOGITS, tokens * experts, -4, 4);
    add_random_floats(task, BIAS, experts, -0.1f, 0.1f);
    OUTPUT(UINT32, CHOICES, tokens * k);
    OUTPUT(FLOAT, GATES, tokens * k);
    OUTPUT(UINT32, LOADS, experts);
}

static void solve(const job *work) {
    CLEAR(LOADS);
    RUN_UNCHECKED(route, nam_gpu_x(work->width), SLICE(float, LOGITS), SLICE(float, BIAS), SLICE_MUT(int, CHOICES),
                  SLICE_MUT(float, GATES), SLICE_ATOMIC(int, LOADS), work->height, work->depth);
}

BENCHMARK(top_k, 1e-6, 1e-5, HELD_OUT);
