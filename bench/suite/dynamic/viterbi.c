/* The likeliest path through a hidden Markov model, with a tile for each sequence and a cell for each state. The
 * probabilities are logarithms. */
#include "suite/kernel.h"

enum { TRANSITIONS, EMISSIONS, STARTS, SYMBOLS, PATHS, SCORES };
enum { TILE = 64, MAX_LENGTH = 128, ALPHABET = 20 };

/* The state from which `to` is best reached. Sets `best` to the score on arrival. */
HELPER int best_source(const float *scores, const float *transitions, int to, int states, float *best) {
    int source = 0;
    *best = scores[0] + transitions[to];
    for (int from = 1; from < states; from++) {
        float score = scores[from] + transitions[from * states + to];
        if (score > *best) {
            *best = score;
            source = from;
        }
    }
    return source;
}

/* Writes the path, and returns its score. */
HELPER float trace_back(const float *scores, const uint8_t *sources, int *path, int length, int states) {
    int last = 0;
    for (int j = 1; j < states; j++)
        if (scores[j] > scores[last]) last = j;
    int state = path[length - 1] = last;
    for (int t = length - 1; t > 0; t--) path[t - 1] = state = sources[t * TILE + state];
    return scores[last];
}

KERNEL void decode(const nam_space *s, nam_slice(float) transitions, nam_slice(float) emissions, nam_slice(int) starts,
                   nam_slice(uint8_t) symbols, nam_slice_mut(int) paths, nam_slice_mut(float) totals, int states) {
    NAM_TILE float scores[2][TILE];
    NAM_TILE uint8_t sources[MAX_LENGTH * TILE];
    int j = s->cell_x, sequence = s->tile_x, first = starts.ptr[sequence], length = starts.ptr[sequence + 1] - first;
    for (int t = 0; t < length; t++) {
        if (j < states) {
            float best = 0;
            if (t > 0) sources[t * TILE + j] = best_source(scores[(t - 1) % 2], transitions.ptr, j, states, &best);
            scores[t % 2][j] = best + emissions.ptr[symbols.ptr[first + t] * states + j];
        }
        nam_sync(s);
    }
    if (j == 0) totals.ptr[sequence] = trace_back(scores[(length - 1) % 2], sources, paths.ptr + first, length, states);
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 3, 24, 8000), states = task->height = by_scale(task, 13, 61, 61);
    add_random_floats(task, TRANSITIONS, states * states, -8, -2);
    add_random_floats(task, EMISSIONS, ALPHABET * states, -6, -1);
    int *starts = INPUT(int, STARTS, n + 1);
    starts[0] = 0;
    for (int i = 0; i < n; i++) starts[i + 1] = starts[i] + MAX_LENGTH - random_below(task, MAX_LENGTH / 2);
    uint8_t *symbols = INPUT(uint8_t, SYMBOLS, starts[n]);
    for (int i = 0; i < starts[n]; i++) symbols[i] = (uint8_t)random_below(task, ALPHABET);
    OUTPUT(UINT32, PATHS, starts[n]);
    OUTPUT(FLOAT, SCORES, n);
}

static void solve(const job *work) {
    RUN_UNCHECKED(decode, nam_tiled(nam_gpu_x(work->width * TILE), TILE), SLICE(float, TRANSITIONS),
                  SLICE(float, EMISSIONS), SLICE(int, STARTS), SLICE(uint8_t, SYMBOLS), SLICE_MUT(int, PATHS),
                  SLICE_MUT(float, SCORES), work->height);
}

static void reference(const job *work) {
    int states = work->height;
    const float *transitions = DATA(float, TRANSITIONS), *emissions = DATA(float, EMISSIONS);
    float *totals = DATA(float, SCORES), scores[MAX_LENGTH][TILE];
    uint8_t sources[MAX_LENGTH * TILE];
    for (size_t i = 0; i < work->width; i++) {
        int first = DATA(int, STARTS)[i], length = DATA(int, STARTS)[i + 1] - first;
        for (int t = 0; t < length; t++) {
            for (int j = 0; j < states; j++) {
                float best = 0;
                if (t > 0) sources[t * TILE + j] = best_source(scores[t - 1], transitions, j, states, &best);
                scores[t][j] = best + emissions[DATA(uint8_t, SYMBOLS)[first + t] * states + j];
            }
        }
        totals[i] = trace_back(scores[length - 1], sources, DATA(int, PATHS) + first, length, states);
    }
}

COLLECTIVE_BENCHMARK(viterbi, 0, 0, HELD_OUT);
