/* What the command line asks for. */
#ifndef NAM_DRIVER_OPTIONS_H
#define NAM_DRIVER_OPTIONS_H

#include "compile.h"

typedef struct {
    const char *name, *value; /* the value only if it is a separate argument */
} Flag;

typedef struct {
    StringList clang;        /* all but namcc's own flags, in order, with the inputs */
    StringList own;          /* namcc's own flags */
    LIST(Flag) flags;        /* clang's */
    StringList host_view;    /* the flags that decide what the source means on the host */
    StringList device;       /* and those that apply to device code */
    StringList inputs;       /* of any kind */
    StringList sources;      /* the C inputs; "-" is standard input */
    StringList with;         /* --with */
    StringList preprocessed; /* the inputs that are preprocessed C */
    StringList prefix_maps;  /* OLD=NEW */
    const char *output;      /* or NULL */
    const char *explain;     /* an error code, or NULL */
    bool wants_help, wants_version;
    DeviceFormat format;
    StringList disabled_passes;
    bool private_globals, checked;
    bool compiles;           /* it goes further than preprocessing, and is more than a question */
    bool preprocesses;       /* it stops there, and shows more than macros */
    bool lists_dependencies; /* -M, -MD and the like */
    bool lists_system_headers;
    bool links; /* a program or a shared library, with the default libraries */
    bool is_library, is_static;
    bool shared_runtime; /* -shared-libnam */
    bool names_runtime;  /* -lnam */
    bool debug_info;     /* more than line tables */
} Options;

Options parse_options(StringList arguments);

#endif
