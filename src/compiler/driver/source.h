/* The C sources of one run, and the way from one of them to its device code. */
#ifndef NAM_DRIVER_SOURCE_H
#define NAM_DRIVER_SOURCE_H

#include "driver/commands.h"
#include "frontend/view.h"

typedef struct {
    const char *path; /* as the user wrote it; "-" is standard input */
    Buffer text;
    bool is_input;              /* false if only --with names it */
    bool is_named_helper;       /* --with names it, so the nams of another run may read its statics */
    StringList exported;        /* its statics that the nams of other sources read */
    const char *host_bitcode;   /* once something has needed it */
    const char *helper_bitcode; /* likewise */
    const char *helper_headers; /* a file that lists what that compilation read */
} Source;

typedef struct {
    const Options *options;
    LIST(Source) sources;
    const char *standard_input; /* a file to give to clang in its place, once namcc has read it */
    StringList dependencies;    /* files that went into device code, and that the host compilation does not read */
    bool prefers_own_functions;
} Workspace;

/* Leaves out inputs that cannot be read: clang will say why. */
Workspace load_sources(const Options *o);

/* The caller closes it. */
View open_side(const Workspace *w, const Source *file, Side s);

/* Leaves `nams` empty for a file with none. Returns false if it reported an error. */
bool compile_nams(Workspace *w, Source *file, SignatureList *nams, DeviceCode *code);

/* The C to append to an input, once all inputs have been through compile_nams. Empty if it needs none, and NULL if it
 * reported an error. */
const char *host_appendix(const Workspace *w, Source *file, SignatureList nams, const DeviceCode *code);

/* Makes clang read the source with more text after it, under its own name. Adds to the flags, or sets the file for
 * standard input. */
void append_to_source(const Source *file, const char *appendix, StringList *flags, const char **standard_input);

#endif
