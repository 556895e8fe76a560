/* What the command line asks for. */
#ifndef NAM_DRIVER_OPTIONS_H
#define NAM_DRIVER_OPTIONS_H

#include "compile.h"

typedef struct {
    StringList clang;        /* all but namcc's own flags, in order, with the inputs */
    StringList host_view;    /* the flags that decide what the source means on the host */
    StringList device;       /* and those that apply to device code */
    StringList sources;      /* the C inputs; "-" is standard input */
    StringList with;         /* --with */
    StringList preprocessed; /* the inputs that are preprocessed C */
    StringList prefix_maps;  /* OLD=NEW */
    const char *output;      /* or NULL */
    const char *explain;     /* an error code, or NULL */
    bool wants_help, wants_version;
    DeviceFormat format;
    bool private_globals, checked;
    bool compiles; /* it goes further than preprocessing, and is more than a question */
    bool links;    /* a program or a shared library, with the default libraries */
    bool shared_runtime;
    bool debug_info; /* more than line tables */
} Options;

Options parse_options(StringList arguments);

#endif
