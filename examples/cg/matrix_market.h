/* Reads a real symmetric matrix from a Matrix Market file, in coordinate or array form, into compressed rows. Repeated
 * entries add up. Whatever else is wrong ends the program with the line and the cause. */
#ifndef CG_MATRIX_MARKET_H
#define CG_MATRIX_MARKET_H

#include "../example.h"

#include <math.h>
#include <strings.h>

typedef struct {
    size_t size;
    uint32_t *starts; /* of each row, and one more */
    uint32_t *columns;
    double *values;
} matrix;

typedef struct {
    uint32_t row, column;
    double value;
} entry;

enum { MAX_WORDS = 6, MAX_ENTRIES = 1 << 30 };

typedef struct {
    const char *path;
    char *text, *rest;
    size_t line;
    char *words[MAX_WORDS];
    int word_count;
    bool is_array, is_pattern, is_symmetric;
} reader;

#define refuse(r, format, ...) die("%s:%zu: " format, (r)->path, (r)->line, ##__VA_ARGS__)

static char *read_text(const char *path) {
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    char *text = NULL;
    size_t room = 0;
    ssize_t length = file ? getdelim(&text, &room, '\0', file) : -1;
    if (length < 0) die("%s: %s", path, file && feof(file) ? "the file is empty" : strerror(errno));
    if (!strncmp(text, "\x1F\x8B", 2)) die("%s: this is compressed; unpack it with tar or gunzip", path);
    if (!strncmp(text, "\xFF\xFE", 2) || !strncmp(text, "\xFE\xFF", 2))
        die("%s: this is UTF-16; save it as UTF-8", path);
    if (!text[length - 1]) die("%s: this is no plain text; unpack it if it is an archive, or save it as UTF-8", path);
    fclose(file);
    return text;
}

/* Splits the next line that has any words, and takes any of the three line endings. False at the end. */
static bool next_line(reader *r, bool skips_comments) {
    for (r->word_count = 0; !r->word_count && *r->rest;) {
        char *line = r->rest, *end = line + strcspn(line, "\r\n"), *position;
        r->rest = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
        r->line++;
        *end = 0;
        if (skips_comments) line[strcspn(line, "%")] = 0;
        for (char *word; r->word_count < MAX_WORDS && (word = strtok_r(line, " \t\x1A", &position)); line = NULL)
            r->words[r->word_count++] = word;
    }
    return r->word_count;
}

static bool word_is(const reader *r, int index, const char *text) { return !strcasecmp(r->words[index], text); }

static void read_banner(reader *r) {
    if (!strncmp(r->rest, "\xEF\xBB\xBF", 3)) r->rest += 3;
    if (!next_line(r, false) || r->word_count != 5 ||
        strcasecmp(r->words[0] + strspn(r->words[0], "%"), "MatrixMarket") != 0 || !word_is(r, 1, "matrix") ||
        !(word_is(r, 2, "coordinate") || word_is(r, 2, "array")))
        refuse(r, "expected a first line such as \"%%%%MatrixMarket matrix coordinate real symmetric\"");
    r->is_array = word_is(r, 2, "array");
    r->is_pattern = !r->is_array && word_is(r, 3, "pattern");
    r->is_symmetric = word_is(r, 4, "symmetric") || word_is(r, 4, "hermitian");
    if (!r->is_pattern && !word_is(r, 3, "real") && !word_is(r, 3, "double") && !word_is(r, 3, "integer"))
        refuse(r, "the values are %s, and must be real or integer", r->words[3]);
    if (!r->is_symmetric && !word_is(r, 4, "general")) refuse(r, "the matrix is %s, not symmetric", r->words[4]);
}

/* Fortran writes 1.5D+03. */
static double number_at(const reader *r, int index) {
    char *word = r->words[index], *end;
    double value = strtod(word, &end);
    if (end > word && (*end == 'D' || *end == 'd')) *end = 'e', value = strtod(word, &end);
    if (*end || !isfinite(value))
        refuse(r, "\"%.40s\" is no finite number%s", word,
               *end == ',' ? "; use decimal points, and spaces between" : "");
    return value;
}

/* MATLAB's -ascii writes these as floats too. */
static size_t whole_at(const reader *r, int index, size_t least, size_t most) {
    double value = number_at(r, index);
    if (value != floor(value) || value < (double)least || value > (double)most)
        refuse(r, "\"%.40s\" is no whole number from %zu to %zu", r->words[index], least, most);
    return (size_t)value;
}

static void expect_numbers(reader *r, int count, const char *what) {
    if (!next_line(r, true))
        refuse(r, "the file ends where %s should be; it is cut short, or its sizes are wrong", what);
    if (r->word_count != count)
        refuse(r, "expected %s: %d number%s, with spaces between", what, count, count > 1 ? "s" : "");
}

static entry *read_entries(reader *r, size_t *size, size_t *count) {
    expect_numbers(r, r->is_array ? 2 : 3, "the sizes");
    size_t n = *size = whole_at(r, 0, 1, MAX_ENTRIES), sides[2] = {0};
    if (whole_at(r, 1, 1, MAX_ENTRIES) != n) refuse(r, "the matrix is %zu x %s, not square", n, r->words[1]);
    size_t stated = !r->is_array ? whole_at(r, 2, 0, MAX_ENTRIES) : r->is_symmetric ? n * (n + 1) / 2 : n * n;
    if (stated > MAX_ENTRIES) refuse(r, "%zu entries are too many", stated);
    if (stated < n) refuse(r, "%zu entries cannot fill a diagonal of %zu, so the matrix is singular", stated, n);
    entry *entries = zeroed(2 * stated, sizeof *entries), at = {0};
    for (size_t i = *count = 0; i < stated; i++) {
        expect_numbers(r, r->is_array ? 1 : 3 - r->is_pattern, "an entry");
        if (!r->is_array) at = (entry){(uint32_t)whole_at(r, 0, 1, n) - 1, (uint32_t)whole_at(r, 1, 1, n) - 1, 0};
        at.value = r->is_pattern ? 1 : number_at(r, r->word_count - 1);
        entries[(*count)++] = at;
        if (r->is_symmetric && at.row != at.column) {
            entries[(*count)++] = (entry){at.column, at.row, at.value};
            sides[at.row < at.column]++;
            if (sides[0] && sides[1]) refuse(r, "a symmetric file holds one triangle; for both, call it general");
        }
        if (r->is_array && ++at.row == n) at.column++, at.row = r->is_symmetric ? at.column : 0;
    }
    if (next_line(r, true)) refuse(r, "there are more entries than the %zu stated", stated);
    return entries;
}

static int by_place(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : (a->column > b->column) - (a->column < b->column);
}

/* Returns how many are left. */
static size_t sort_and_merge(entry *entries, size_t count) {
    qsort(entries, count, sizeof *entries, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && !by_place(&entries[kept - 1], &entries[i]))
            entries[kept - 1].value += entries[i].value;
        else
            entries[kept++] = entries[i];
    }
    return kept;
}

/* It allows for the rounding of whatever assembled the two halves. */
static void check_symmetric(const char *path, const entry *entries, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) largest = fmax(largest, fabs(entries[i].value));
    for (const entry *e = entries; e < entries + count; e++) {
        const entry *twin = bsearch(&(entry){e->column, e->row, 0}, entries, count, sizeof *e, by_place);
        if (fabs(e->value - (twin ? twin->value : 0)) > 1e-14 * largest)
            die("%s: the matrix is not symmetric: (%u, %u) is %.15g, and (%u, %u) is %.15g", path, e->row + 1,
                e->column + 1, e->value, e->column + 1, e->row + 1, twin ? twin->value : 0);
    }
}

/* The path "-" is the standard input. */
static matrix read_matrix(const char *path) {
    reader r = {.path = path};
    r.rest = r.text = read_text(path);
    read_banner(&r);
    size_t size, count;
    entry *entries = read_entries(&r, &size, &count);
    count = sort_and_merge(entries, count);
    if (!r.is_symmetric) check_symmetric(path, entries, count);
    matrix m = {size, zeroed(size + 1, sizeof(uint32_t)), zeroed(count, sizeof(uint32_t)),
                zeroed(count, sizeof(double))};
    for (size_t row = 0, i = 0, kept = 0; row < size; m.starts[++row] = (uint32_t)kept) {
        for (; i < count && entries[i].row == row; i++) {
            m.columns[kept] = entries[i].column;
            m.values[kept] = entries[i].value;
            kept += entries[i].value != 0;
        }
    }
    free(entries);
    free(r.text);
    return m;
}

#endif
