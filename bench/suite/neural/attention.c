/* Causal attention over short sequences. A cell takes one query through its keys, with a running softmax. */
#include "suite/kernel.h"

enum { QUERIES, KEYS, VALUES, OUT };
enum { HEAD = 32 };

typedef struct {
    float at[HEAD];
} embedding;
NAM_TYPE(embedding);

KERNEL void attend(const nam_space *s, const embedding *query, nam_slice(embedding) keys, nam_slice(embedding) values,
                   embedding *out, int length) {
    int token = s->x, first = token / length * length;
    float highest = -1e30f, total = 0, sum[HEAD] = {0};
    for (int j = first; j <= token; j++) {
        float score = 0;
        for (int d = 0; d < HEAD; d++) score += query->at[d] * keys.ptr[j].at[d];
        score /= sqrtf((float)HEAD);
        float next = fmaxf(highest, score), shrink = expf(highest - next), weight = expf(score - next);
        total = total * shrink + weight;
        for (int d = 0; d < HEAD; d++) sum[d] = sum[d] * shrink + weight * values.ptr[j].at[d];
        highest = next;
    }
    for (int d = 0; d < HEAD; d++) out->at[d] = sum[d] / total;
}

static void pose(problem *task) {
    int length = task->width = by_scale(task, 50, 128, 128),
        tokens = length * (task->height = by_scale(task, 3, 40, 1500));
    for (int input = QUERIES; input <= VALUES; input++) add_random_floats(task, input, tokens * HEAD, -2, 2);
    OUTPUT(FLOAT, OUT, tokens * HEAD);
}

static void solve(const job *work) {
    RUN(attend, nam_gpu_x(work->width * work->height), CELLS(embedding, QUERIES), SLICE(embedding, KEYS),
        SLICE(embedding, VALUES), CELLS(embedding, OUT), work->width);
}

BENCHMARK(attention, 1e-6, 1e-5, HELD_OUT);
