/* From what the user named to the bytes of a shared library: by reading it, from the cache, or by running namcc. */
#ifndef NAM_RUNTIME_MODULE_SOURCE_H
#define NAM_RUNTIME_MODULE_SOURCE_H

#include "inputs.h"

/* A copy of all that the user gave, with flags for this machine. */
typedef struct {
    Bytes name; /* the file's path; or the text itself */
    bool is_text;
    Bytes flags;  /* each with its NUL */
    Bytes folder; /* the current one at loading */
    Bytes header; /* the path of the caller's nam/module.h, or empty */
} Source;

/* What a build leaves, even if it fails. Without inputs, the failure had nothing to do with the files. */
typedef struct {
    Bytes image;
    Inputs inputs;
    bool is_prebuilt; /* the user named the library itself */
} Product;

/* Whatever these two return, the caller frees the result. `flags` and `header` may be NULL. */
nam_status source_init(Source *source, const char *name, bool is_text, const char *const *flags, const char *header);
nam_status source_build(const Source *source, Product *product);

/* For messages. */
static inline const char *source_title(const Source *source) {
    return source->is_text ? "the source" : source->name.at;
}

void source_free(Source *source);

/* compiler.c. The first gives a path, or a name to look for on the PATH. */
void compiler_find(const Source *source, char namcc[PATH_MAX]);
nam_status compiler_run(const char *namcc, const Source *source, Product *product);

#endif
