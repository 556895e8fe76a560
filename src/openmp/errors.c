#include "errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Thread_local const Ident *current_site;
_Thread_local bool tolerates_no_memory;

typedef struct {
    const char *at;
    int length;
} Span;

/* Takes the last field off a text of fields that each start with a semicolon. A path may hold semicolons too. */
static Span take_last_field(Span *text) {
    const char *mark = memrchr(text->at, ';', (size_t)text->length);
    if (!mark) return (Span){"", 0};
    Span field = {mark + 1, (int)(text->at + text->length - mark - 1)};
    text->length = (int)(mark - text->at);
    return field;
}

static void print_site(void) {
    Span rest = {"", 0};
    if (current_site && current_site->source) rest = (Span){current_site->source, (int)strlen(current_site->source)};
    for (int skipped = 0; skipped < 3; skipped++) take_last_field(&rest);
    Span line = take_last_field(&rest);
    take_last_field(&rest);
    if (line.length && line.at[0] != '0' && rest.length)
        fprintf(stderr, "%.*s:%.*s: ", rest.length - 1, rest.at + 1, line.length, line.at);
    else
        fputs("nam: ", stderr);
}

static void print_error(nam_status code, const char *format, va_list values) {
    fflush(stdout);
    flockfile(stderr);
    print_site();
    fprintf(stderr, "error[E%04d]: ", (int)code);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    funlockfile(stderr);
}

/* Exit handlers would wait for locks that this thread holds, or for the thread itself if it is one of libomp's. */
static _Noreturn void end_program(void) {
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void complain(nam_status code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_error(code, format, values);
    va_end(values);
}

void fatal(nam_status code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_error(code, format, values);
    va_end(values);
    end_program();
}

/* Where libnam's own help speaks of calls that an OpenMP program does not make. */
static const char *help_for(nam_status code) {
    switch (code) {
    case NAM_ERROR_STACK_OVERFLOW: return HELP "raise NAM_OPENMP_STACK_BYTES, or look for endless recursion";
    case NAM_ERROR_OUT_OF_MEMORY: return HELP "map less data at once, and check the lengths of array sections";
    case NAM_ERROR_OUT_OF_BOUNDS:
        return HELP "check the index and the mapped section; a struct's pointer needs map(s.p[0:n])";
    case NAM_ERROR_NOT_MAPPED:
        return HELP "map the array with its length, as in map(p[0:n]), here or in a `target data`";
    case NAM_ERROR_DATA_RACE: return HELP "make the variable private, or use `reduction` or `atomic`";
    case NAM_ERROR_ABORTED: return HELP "OMP_TARGET_OFFLOAD=disabled runs the region on the host, for a debugger";
    default: return NULL;
    }
}

void on_device_error(const nam_error *error, void *unused) {
    (void)unused;
    if (tolerates_no_memory && error->code == NAM_ERROR_OUT_OF_MEMORY) return;
    const char *help = help_for(error->code), *own_help = help ? strstr(error->message, HELP) : NULL;
    int length = (int)(own_help ? (size_t)(own_help - error->message) : strlen(error->message));
    if (!error->line) fatal(error->code, "%.*s%s", length, error->message, help ?: "");
    fflush(stdout);
    fprintf(stderr, "%s:%d: error[E%04d]: %.*s%s\n", error->file, error->line, (int)error->code, length, error->message,
            help ?: "");
    end_program();
}

const char *name_text(const char *name, char text[NAME_BYTES]) {
    if (!name || name[0] != ';' || !strncmp(name, ";unknown;unknown;", strlen(";unknown;unknown;"))) return "an item";
    snprintf(text, NAME_BYTES, "`%.*s`", (int)strcspn(name + 1, ";"), name + 1);
    return text;
}

void *must_have(void *memory) {
    if (!memory) fatal(NAM_ERROR_OUT_OF_MEMORY, "the host is out of memory" HELP "free some, or map fewer items");
    return memory;
}
