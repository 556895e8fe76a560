/* What the command line asks for. */
#ifndef NAM_DRIVER_OPTIONS_H
#define NAM_DRIVER_OPTIONS_H

#include "compile.h"

typedef struct {
    string_list clang;        /* all but namcc's own flags, in order, with the inputs */
    string_list host_view;    /* the flags that decide what the source means on the host */
    string_list device;       /* and those that apply to device code */
    string_list sources;      /* the C inputs; "-" is standard input */
    string_list with;         /* --with */
    string_list preprocessed; /* the inputs that are preprocessed C */
    string_list prefix_maps;  /* OLD=NEW */
    const char *output;       /* or NULL */
    const char *explain;      /* an error code, or NULL */
    bool wants_help, wants_version;
    device_format format;
    bool private_globals, checked;
    bool compiles; /* it goes further than preprocessing, and is more than a question */
    bool links;    /* a program or a shared library, with the default libraries */
    bool shared_runtime;
    bool debug_info; /* more than line tables */
} options;

options parse_options(string_list arguments);

#endif
