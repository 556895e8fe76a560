/* Coded compile errors: `file:line:col: error[E0009]: ...`, the source line, notes and a line of help. */
#pragma once

typedef enum {
    E_HOST_FUNCTION = 1,
    E_TYPE = 4,
    E_ASSEMBLY = 6,
    E_WRITTEN_GLOBAL = 7,
    E_DIVERGENT_COLLECTIVE = 9,
    E_SIGNATURE = 11,
    E_OTHER_CELL = 12,
    E_READ_ONLY = 13,
    E_TOO_LARGE = 14,
    E_OPENMP = 15,
    E_INTERNAL = 9999,
} ErrorCode;

typedef struct {
    const char *file; /* NULL if unknown */
    unsigned line, column;
} Location;

/* The file that has the text of `<stdin>`, once namcc has read that. */
extern const char *copy_of_standard_input;

/* Empty if the file cannot be read. */
const char *source_line(Location at);

/* An error is one report_error, any number of notes, and one report_help. Each ends with printf's arguments. */
#define report_error(at, code, ...) print_diagnostic(at, "error", code, __VA_ARGS__)
#define report_note(at, ...) print_diagnostic(at, "note", 0, __VA_ARGS__)
#define report_help(...) print_diagnostic((Location){0}, "help", 0, __VA_ARGS__)
void print_diagnostic(Location at, const char *label, int code, const char *pattern, ...)
    __attribute__((format(printf, 4, 5)));
