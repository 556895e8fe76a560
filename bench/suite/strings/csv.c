/* Parses lines of comma-separated decimal numbers, one line to a cell, and gives each line's count and sum. */
#include "suite/kernel.h"

enum { TEXT, STARTS, FIELDS, SUMS };
enum { MAX_FIELDS = 8, MAX_FIELD = 10 };

HELPER bool is_digit(char c) { return c >= '0' && c <= '9'; }

HELPER const char *parse_number(const char *p, double *value) {
    bool negative = *p == '-';
    if (negative) p++;
    double digits = 0, divisor = 1;
    while (is_digit(*p)) digits = digits * 10 + (*p++ - '0');
    if (*p == '.') {
        for (p++; is_digit(*p); p++) {
            digits = digits * 10 + (*p - '0');
            divisor *= 10;
        }
    }
    *value = (negative ? -digits : digits) / divisor;
    return p;
}

KERNEL void parse_line(const nam_space *s, nam_slice(char) text, const int *start, int *fields, double *sum) {
    (void)s;
    const char *p = text.ptr + *start;
    int count = 0;
    double total = 0;
    while (*p != '\n') {
        if (*p != '-' && !is_digit(*p)) {
            p++;
            continue;
        }
        double value;
        p = parse_number(p, &value);
        total += value;
        count++;
    }
    *fields = count;
    *sum = total;
}

static char *write_digits(problem *task, char *p, int most) {
    for (int n = 1 + random_below(task, most); n > 0; n--) *p++ = (char)('0' + random_below(task, 10));
    return p;
}

static void pose(problem *task) {
    int lines = task->width = by_scale(task, 301, 60000, 2000000), room = lines * MAX_FIELDS * MAX_FIELD;
    char *text = INPUT(char, TEXT, room), *p = text;
    int *starts = INPUT(int, STARTS, lines);
    memset(text, '\n', room);
    for (int line = 0; line < lines; line++) {
        starts[line] = (int)(p - text);
        for (int left = MAX_FIELDS - random_below(task, 4); left > 0; left--) {
            if (random_below(task, 4) == 0) *p++ = '-';
            p = write_digits(task, p, 4);
            if (random_below(task, 3)) {
                *p++ = '.';
                p = write_digits(task, p, 3);
            }
            *p++ = left > 1 ? ',' : '\n';
        }
    }
    OUTPUT(UINT32, FIELDS, lines);
    OUTPUT(DOUBLE, SUMS, lines);
}

static void solve(const job *work) {
    RUN(parse_line, nam_gpu_x(work->width), SLICE(char, TEXT), CELLS(int, STARTS), CELLS(int, FIELDS),
        CELLS(double, SUMS));
}

BENCHMARK(csv, 0, 1e-12, TUNING);
