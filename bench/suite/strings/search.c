/* Marks where any of several words starts in a text, ignoring case, with a cell for each position. */
#include "suite/kernel.h"

enum { TEXT, WORDS, MATCHES };
enum { WORD_COUNT = 8 };

typedef struct {
    int length;
    char letters[12];
} word;
NAM_TYPE(word);

HELPER char lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

KERNEL void find(const nam_space *s, nam_slice(char) text, nam_slice(word) words, uint8_t *match) {
    int at = s->x, n = text.len, count = words.len, found = 0;
    for (int w = 0; w < count; w++) {
        const word *sought = &words.ptr[w];
        if (at + sought->length > n) continue;
        int i = 0;
        while (i < sought->length && lower(text.ptr[at + i]) == sought->letters[i]) i++;
        if (i == sought->length) {
            found = w + 1;
            break;
        }
    }
    *match = (uint8_t)found;
}

static void pose(problem *task) {
    static const word sought[WORD_COUNT] = {{3, "the"}, {4, "then"},   {3, "ion"},  {5, "stone"},
                                            {2, "as"},  {6, "nation"}, {4, "heat"}, {7, "senator"}};
    static const char letters[] = "eeettaaooiinnsshhrrdl    ETAS";
    int n = task->width = by_scale(task, 5003, 600000, 30000000);
    char *text = INPUT(char, TEXT, n);
    for (int i = 0; i < n; i++) text[i] = letters[random_below(task, sizeof letters - 1)];
    memcpy(INPUT(word, WORDS, WORD_COUNT), sought, sizeof sought);
    OUTPUT(BYTE, MATCHES, n);
}

static void solve(const job *work) {
    RUN(find, nam_gpu_x(work->width), SLICE(char, TEXT), SLICE(word, WORDS), CELLS(uint8_t, MATCHES));
}

BENCHMARK(search, 0, 0, HELD_OUT);
