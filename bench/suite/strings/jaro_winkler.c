/* The Jaro-Winkler similarity of every pair of names from two lists, as in record linkage. */
#include "suite/kernel.h"

enum { NAMES, NAME_STARTS, QUERIES, QUERY_STARTS, SIMILARITIES };
enum { MIN_LENGTH = 4, MAX_LENGTH = 20, MAX_PREFIX = 4 };

HELPER float jaro(const char *a, int a_length, const char *b, int b_length) {
    int window = imax(imax(a_length, b_length) / 2 - 1, 0), matches = 0;
    uint32_t a_matched = 0, b_matched = 0;
    for (int i = 0; i < a_length; i++) {
        for (int j = imax(i - window, 0); j <= imin(i + window, b_length - 1); j++) {
            if ((b_matched >> j & 1) || a[i] != b[j]) continue;
            a_matched |= 1u << i;
            b_matched |= 1u << j;
            matches++;
            break;
        }
    }
    if (matches == 0) return 0;
    int misplaced = 0;
    for (int i = 0, j = 0; i < a_length; i++) {
        if (!(a_matched >> i & 1)) continue;
        while (!(b_matched >> j & 1)) j++;
        if (a[i] != b[j++]) misplaced++;
    }
    float m = matches;
    int transpositions = misplaced / 2;
    return (m / a_length + m / b_length + (matches - transpositions) / m) / 3;
}

KERNEL void compare(const nam_space *s, nam_slice(char) names, nam_slice(int) name_starts, nam_slice(char) queries,
                    nam_slice(int) query_starts, float *similarity, float prefix_weight) {
    int name = s->x, query = s->y;
    const char *a = queries.ptr + query_starts.ptr[query], *b = names.ptr + name_starts.ptr[name];
    int a_length = query_starts.ptr[query + 1] - query_starts.ptr[query];
    int b_length = name_starts.ptr[name + 1] - name_starts.ptr[name];
    int prefix = 0, limit = imin(imin(a_length, b_length), MAX_PREFIX);
    while (prefix < limit && a[prefix] == b[prefix]) prefix++;
    float score = jaro(a, a_length, b, b_length);
    *similarity = score + prefix * prefix_weight * (1 - score);
}

static void add_names(problem *task, int text_buffer, int starts_buffer, int count) {
    int *starts = INPUT(int, starts_buffer, count + 1);
    starts[0] = 0;
    for (int i = 0; i < count; i++)
        starts[i + 1] = starts[i] + MIN_LENGTH + random_below(task, MAX_LENGTH - MIN_LENGTH + 1);
    const char *by_frequency = "etaoinshrdlcumwfgypbvkjxqz";
    char *text = INPUT(char, text_buffer, starts[count]);
    for (int i = 0; i < starts[count]; i++) text[i] = by_frequency[random_below(task, 1 + random_below(task, 26))];
}

static void pose(problem *task) {
    add_names(task, NAMES, NAME_STARTS, task->width = by_scale(task, 37, 300, 4000));
    add_names(task, QUERIES, QUERY_STARTS, task->height = by_scale(task, 19, 100, 1500));
    OUTPUT(FLOAT, SIMILARITIES, task->width * task->height);
}

static void solve(const job *work) {
    RUN(compare, nam_gpu_xy(work->width, work->height), SLICE(char, NAMES), SLICE(int, NAME_STARTS),
        SLICE(char, QUERIES), SLICE(int, QUERY_STARTS), CELLS(float, SIMILARITIES), 0.1f);
}

BENCHMARK(jaro_winkler, 0, 1e-5, HELD_OUT);
