/* What namcc knows about clang's flags: which take a separate value, and which of its own compilations each affects. */
#ifndef NAM_DRIVER_FLAGS_H
#define NAM_DRIVER_FLAGS_H

#include "support/text.h"

/* Each reach includes those before it. */
typedef enum {
    REACH_OUTPUT,    /* only the compilation that makes the user's output: warnings, files to write, linking */
    REACH_HOST_VIEW, /* it may change what the host's source means, but must not touch device code */
    REACH_DEVICE,
} FlagReach;

/* Whether the text matches one of a list of shell patterns, separated by spaces. */
bool matches(const char *text, const char *patterns);
bool any_matches(StringList texts, const char *patterns);

bool takes_value(const char *flag);

/* `value` is the separate value, or NULL. */
FlagReach reach_of(const char *flag, const char *value);

#endif
