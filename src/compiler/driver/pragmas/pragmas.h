/* clang gets a few OpenMP directives wrong, so namcc rewrites them in the text that it shows to clang. This happens
 * before macros are expanded: a directive from a header or a macro, or one that cannot be read, stays as it is. */
#pragma once

#include "support/text.h"

typedef struct {
    Buffer text;
    bool hides_all;          /* no variable is exported unless it asks to be */
    bool is_before_openmp_5; /* by -fopenmp-version */
} PragmaSource;

/* The source with those directives replaced, and each line where it was. If it has none, this is the same buffer. */
Buffer rewrite_pragmas(const PragmaSource *file);
