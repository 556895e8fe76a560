/* The C sources of one run, and the way from one of them to its device code. */
#ifndef NAM_DRIVER_SOURCE_H
#define NAM_DRIVER_SOURCE_H

#include "driver/options.h"

typedef struct {
    const char *path; /* as the user wrote it; "-" is standard input */
    buffer text;
    bool is_input;              /* false if only --with names it */
    const char *helper_bitcode; /* once a nam has needed it */
    const char *helper_headers; /* a file that lists what that compilation included */
} source;

typedef struct {
    const options *options;
    LIST(source) sources;
    const char *standard_input; /* a file to give to clang in its place, once namcc has read it */
    string_list dependencies;   /* files that went into device code, and that the host compilation does not read */
} workspace;

/* Leaves out inputs that cannot be read: clang will say why. */
workspace load_sources(const options *o);

/* Leaves `nams` empty for a file with none. Returns false if it reported an error. */
bool compile_nams(workspace *w, source *file, signature_list *nams, device_code *code);

/* Makes clang read the source with more text after it, under its own name. Adds to the flags, or sets the file for
 * standard input. */
void append_to_source(const source *file, const char *appendix, string_list *flags, const char **standard_input);

#endif
