/* The driver: namcc as a `cc` command. main.c has the outline of a run. */
#pragma once

#include "driver/system.h"
#include "frontend/frontend.h"

/* ---- The command line ---- */

typedef struct {
    const char *name, *value; /* the value only if it is a separate argument */
} Flag;

typedef struct {
    StringList clang;        /* all but namcc's own flags, in order, with the inputs */
    StringList own;          /* namcc's own flags */
    LIST(Flag) flags;        /* clang's */
    StringList host_flags;   /* those that decide what a source means on the host */
    StringList device_flags; /* and those that apply to device code */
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
    bool compiles;           /* the command goes past preprocessing, and is no query such as -print-file-name */
    bool preprocesses;       /* it stops after preprocessing, and prints more than macros */
    bool lists_dependencies; /* -M, -MD and the like */
    bool lists_system_headers;
    bool links; /* a program or a shared library, with the default libraries */
    bool is_library, is_static;
    bool shared_runtime; /* -shared-libnam */
    bool names_runtime;  /* -lnam */
    bool debug_info;     /* more than line tables */
} Options;

/* Which compilations one of clang's flags applies to. Each scope includes those before it. */
typedef enum {
    SCOPE_OUTPUT, /* only the one that makes the user's output: warnings, files to write, linking */
    SCOPE_HOST,   /* those that read a source as the host does */
    SCOPE_DEVICE,
} FlagScope;

/* options.c */
Options parse_options(StringList arguments);

/* response_files.c. Leaves out the program's name, and expands `@FILE` and `--cmake-flags=FILE`. */
StringList expand_arguments(int argc, char **argv);

/* flags.c. `patterns` are shell patterns with spaces between them, and `value` is a flag's separate value, or NULL. */
bool matches(const char *text, const char *patterns);
bool any_matches(StringList texts, const char *patterns);
bool takes_value(const char *flag);
FlagScope scope_of(const char *flag, const char *value);

/* help.c. `explain` takes "E0009", "e9" or "9", and fails for a code that Nam does not have. */
void print_usage(void);
void explain(const char *code);

/* ---- installation.c ---- */

/* namcc's own file, and a path in the installation or the build tree that it belongs to. */
const char *own_path(void);
const char *installed(const char *relative);

/* The path of the device library for the AST's target. Fails if there is none; `source` is for that message. */
const char *find_device_library(const Ast *ast, const char *source);

/* Whether the command is for the target that the installed runtime was built for. */
bool targets_own_machine(const Options *o);

/* ---- Running clang ---- */

/* A source is compiled twice, with different flags and macros. */
typedef enum { FOR_HOST, FOR_DEVICE } Mode;

/* commands.c. These show no warning, and the caller adds the source. The first leaves it to the caller what to make,
 * the second is for parse_ast, and the third writes unoptimised bitcode to standard output. */
StringList silent_command(const Options *o, Mode mode);
StringList ast_command(const Options *o, Mode mode);
StringList bitcode_command(const Options *o, Mode mode);

/* The user's own command, with namcc's defaults and `extra` flags. The second makes only its diagnostics and its
 * dependency files. */
StringList user_command(const Options *o, StringList extra);
StringList syntax_check_command(const Options *o, StringList extra);

/* macros.c. Adds the -U and -D flags that correct clang's predefined macros. */
void add_macro_flags(StringList *command, const Options *o, Mode mode);

/* dependencies.c. The first makes a command list the files that it reads, and returns the path of that list. The second
 * reads such a list, in which files have the order in which clang met them. */
const char *request_dependencies(StringList *command, bool with_system_headers);
StringList read_dependencies(const char *list);

/* Adds the flags that put these files among the dependencies which the user's command writes. */
void add_dependencies(StringList *flags, StringList files);

/* Adds a path to a list, unless that list or `known` has it already. */
void add_new_path(StringList *paths, const char *path, StringList known);

/* link.c. Runs the user's command, with the runtime if it links, and returns its exit status. `has_nams` tells whether
 * its sources have any. */
int run_and_link(const Options *o, StringList command, const char *standard_input, bool has_nams);

/* ---- Sources ---- */

/* The temporary files that one run of bitcode_command writes. */
typedef struct {
    const char *bitcode, *errors, *dependencies;
} BitcodeFiles;

typedef struct {
    const char *path; /* as the user wrote it; "-" is standard input */
    Buffer text;
    bool is_input;           /* false if only --with names it */
    bool is_named_helper;    /* --with names it, so nams that another run of namcc compiles may read its statics */
    StringList exported;     /* its statics that the nams of other sources read */
    BitcodeFiles bitcode[2]; /* without generated code, by Mode; made when first needed */
    SignatureList nams;      /* compile_nams fills in these two */
    DeviceCode code;
} Source;

/* The state of one run of namcc. */
typedef struct {
    Options *options;
    LIST(Source) sources;       /* the inputs come first */
    const char *standard_input; /* a file to give to clang in its place, once namcc has read it */
    StringList dependencies;    /* files that went into device code, and that the host's compilation does not read */
    bool has_disabled_builtins;
} Build;

/* sources.c. Leaves out inputs that cannot be read: clang will say why. */
Build load_sources(Options *o);

/* The caller disposes of the result. */
Ast parse_source(const Build *build, const Source *file, Mode mode, bool reads_bodies);

/* Makes clang read the source with `code` after it, under the source's own name. Adds to the flags, or sets the file
 * for standard input. */
void append_to_source(const Source *file, const char *code, StringList *flags, const char **standard_input);

/* device_code.c. Returns false if it reported an error. */
bool compile_nams(Build *build, Source *file);

/* The C to append to an input, once all inputs have been through compile_nams. Empty if it needs none, and NULL if it
 * reported an error. */
const char *generate_host_code(const Build *build, Source *file);

/* preprocess.c. Runs the user's -E or -M command, and returns its exit status. */
int preprocess(const Options *o);
