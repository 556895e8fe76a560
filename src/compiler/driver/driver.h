/* The driver: namcc as a `cc` command. main.c and device_main.c have the outline of a run. */
#pragma once

#include "driver/system.h"
#include "frontend/frontend.h"
#include "support/map.h"
#include "support/records.h"

/* ---- The command line ---- */

typedef struct {
    const char *name, *value; /* the value only if it is a separate argument */
} Flag;

typedef struct {
    StringList clang;            /* all but namcc's own flags, in order, with the inputs */
    StringList own;              /* namcc's own flags */
    LIST(Flag) flags;            /* clang's */
    StringList host_flags;       /* those that decide what a source means on the host */
    StringList device_flags;     /* and those that apply to device code */
    StringList inputs;           /* of any kind */
    StringList sources;          /* the C inputs; "-" is standard input */
    StringList with;             /* --with */
    StringList preprocessed;     /* the inputs that are preprocessed C */
    StringList prefix_maps;      /* OLD=NEW */
    StringList precompiled;      /* the headers behind -include-pch */
    const char *output;          /* or NULL */
    const char *dependency_file; /* if a flag names it */
    const char *linker;          /* --link-with: the compiler that runs the command in clang's place; or NULL */
    const char *input_list;      /* --list-inputs, or NULL */
    const char *explain;         /* an error code, or NULL */
    bool wants_help, wants_version;
    DeviceFormat format;
    StringList disabled_passes, executors;
    bool private_globals, checked, omits_source;
    bool offloads; /* -fopenmp-targets=nam */
    bool has_precompiled_header;
    bool compiles;           /* the command goes past preprocessing, and is no query such as -print-file-name */
    bool preprocesses;       /* it stops after preprocessing, and prints more than macros */
    bool lists_dependencies; /* -M, -MD and the like */
    bool lists_system_headers;
    bool makes_objects, makes_assembly; /* and stops there */
    bool runs_linker;
    bool links; /* a program or a shared library, with the default libraries */
    bool is_library, is_static, is_relocatable;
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

/* The value of a flag in any of its spellings (`-o x`, `-ox`, `--output x`, `--output=x`), or NULL for another flag.
 * `next` is the argument after it. The short name may be NULL. */
const char *flag_value(const char *flag, const char *next, const char *short_name, const char *long_name);

/* The name that clang gives its output for a source, and a path with another extension. */
const char *default_output(const char *source, const char *extension);
const char *with_extension(const char *path, const char *extension);
const char *base_name(const char *path);

/* response_files.c. Leaves out the program's name, and expands `@FILE`, `-Wl,@FILE` and `--cmake-flags=FILE`. */
StringList expand_arguments(int argc, char **argv);

/* flags.c. `patterns` are shell patterns with spaces between them, and `value` is a flag's separate value, or NULL. */
bool matches(const char *text, const char *patterns);
bool any_matches(StringList texts, const char *patterns);
bool takes_value(const char *flag);
FlagScope scope_of(const char *flag, const char *value);

/* Whether a flag has a part in an object's contents, and whether it says which machine that is for. */
bool shapes_object(const char *flag, const char *value);
bool names_target(const char *flag);

/* help.c. `explain` takes "E0009", "e9" or "9", and fails for a code that Nam does not have. */
void print_usage(void);
void explain(const char *code);

/* ---- installation.c ---- */

#define DEVICE_PROGRAM "lib/nam/namcc-device"

/* A path in the installation or the build tree that namcc belongs to. */
const char *installed(const char *relative);

/* For caches. The first goes on with a file's size and time, and the second has those of namcc and of clang. */
Hash hash_file_status(Hash hash, const char *path);
Hash compiler_identity(void);

/* The path of the device library for a target. Fails if there is none; `source` is for that message. */
const char *device_library_for(const char *triple, const char *source);

/* The target that the installed runtime was built for, as Debian names it, and whether the command is for that. */
const char *own_target(void);
bool targets_own_machine(const Options *o);

/* The target that the command is for, as clang names it. */
const char *target_triple(const Options *o);

/* ---- Running clang ---- */

/* A source is compiled twice, with different flags and macros. OpenMP's target regions take a third compilation. */
typedef enum { FOR_HOST, FOR_DEVICE, FOR_REGIONS, MODE_COUNT } Mode;

/* What bitcode keeps of its source, beyond the lines: the names of values, and full debug information. */
typedef struct {
    bool has_names, has_variables;
} Detail;

/* commands.c. These show no warning, and the caller adds the source. The first leaves it to the caller what to make,
 * the second is for parse_ast, and the third writes unoptimised bitcode to standard output. */
StringList silent_command(const Options *o, Mode mode);
StringList ast_command(const Options *o, Mode mode);
StringList bitcode_command(const Options *o, Mode mode, Detail detail);
void add_nam_headers(StringList *command);

/* The user's own command, with namcc's defaults and `extra` flags. The second makes only its diagnostics and its
 * dependency files. */
StringList user_command(const Options *o, StringList extra);
StringList syntax_check_command(const Options *o, StringList extra);

/* macros.c. Adds the -U and -D flags that correct clang's predefined macros. */
void add_macro_flags(StringList *command, const Options *o, Mode mode);

/* clang's predefined macros for the host, each as `define NAME VALUE`. ask_for_macros starts clang, so that other work
 * can go on until host_definitions is called. */
void ask_for_macros(const Options *o);
StringList host_definitions(const Options *o);

/* dependencies.c. The first makes a command list the files that it reads, and returns the path of that list. The second
 * reads such a list, in which files have the order in which clang met them. */
const char *request_dependencies(StringList *command, bool with_system_headers);
StringList read_dependencies(const char *list);

/* Likewise, beside the user's own list. This one has the files that #include names, even those that count as system
 * headers, but for those of is_system_file. */
const char *request_include_graph(StringList *command);
StringList own_files_in_graph(const char *graph);

/* Whether the user's own list lacks the headers of system folders, as under -MMD. */
static inline bool omits_system_headers(const Options *o) { return o->lists_dependencies && !o->lists_system_headers; }

/* Adds the flags that put these files among the dependencies which the user's command writes. */
void add_dependencies(StringList *flags, StringList files);

/* Adds a path to a list, unless that list or `known` has it already. */
void add_new_path(StringList *paths, const char *path, StringList known);

/* link.c. Runs the user's command, with the runtime if it links, and returns its exit status. `has_nams` tells whether
 * its sources have any. */
int run_and_link(const Options *o, StringList command, Streams streams, bool has_nams);
StringList with_shared_runtime(StringList plain, bool has_run_path);

/* link_inputs.c. The first takes a command's -Wl and -Xlinker apart, and the second finds a flag's values in the
 * result. */
StringList linker_arguments(StringList command);
StringList values_of(StringList words, const char *short_name, const char *long_name);

/* The file that `-l` and this name mean, if it is static. */
const char *archive_name(const char *library);

bool is_in_c_library(const char *symbol);

/* Whether another object's definition takes the place of the C library's in nams that are finished already. An
 * allocator does not: a device has a heap of its own. */
bool is_replaceable(const char *symbol);
bool is_allocator(const char *symbol);

/* OpenMP's regions count too. */
bool object_has_nams(Mapping object);

/* Of the objects with snapshots that a command may link. If the first is set, the others may be wrongly clear. */
typedef struct {
    bool has_pending_nams, has_nams;
    bool has_own_functions; /* that are replaceable */
    bool may_redirect;      /* a flag or a script may bind a symbol otherwise than C does */
} LinkInputs;

static inline bool may_outdate_nams(LinkInputs inputs) { return inputs.has_own_functions || inputs.may_redirect; }

/* It takes LLVM to tell whether link-time bitcode has such functions. With no test, any counts as having them. */
typedef bool (*BitcodeTest)(Mapping object);
LinkInputs survey_link_inputs(const Options *o, BitcodeTest test);

/* ---- Sources ---- */

/* One run of bitcode_command. All its files are temporary. */
typedef struct {
    const char *path;                  /* NULL if it failed */
    const char *errors, *dependencies; /* NULL if it came from the cache */
    pid_t child;                       /* until finish_bitcode; else 0 */
    Detail detail;
    Hash key; /* in the cache, or 0 */
} Bitcode;

typedef struct {
    Location at;
    const char *text;
} Directive;

typedef struct Build Build;

typedef struct {
    Build *build;
    const char *path; /* as the user wrote it; "-" is standard input */
    Buffer text;
    bool is_input;               /* false if only --with names it */
    bool is_named_helper;        /* --with names it, so nams that another run of namcc compiles may read its statics */
    Bitcode bitcode[MODE_COUNT]; /* without generated code, by Mode; this and the next are made when first needed */
    Ast with_bodies;
    LIST(Directive) directives; /* of its `target` constructs, once directives_at has read them */
    ExportList exports;         /* its statics that nams in other objects read */
    Hash key;                   /* from key_of_source, or 0 */
    bool has_new_exports;       /* since its snapshot */
    bool is_reopened;           /* the link compiles all its nams, and its object, again */

    /* From compile_nams. */
    SignatureList nams;
    DeviceCode code;
    OffloadCode offload;
    StringList pending;      /* the names of the nams that are not finished */
    Hash id;                 /* in the names by which its object and the link find each other */
    StringList helpers;      /* the paths of the other sources that it has looked at, if --with names them */
    StringList siblings;     /* and if not */
    ExportList guessed;      /* the definitions that it took from those, if they may not be the program's */
    StringList device_files; /* all that went into its device code */
    StringList dependencies; /* those of them that the host's compilation does not read */

    /* From add_host_code, for the host's compilation. */
    StringList flags;
    const char *standard_input;
    const char *host_code;
} Source;

/* Sources with their options: those of this run of namcc, or of the one that made a snapshot. */
struct Build {
    Options *options;
    LIST(Source) sources;       /* the inputs come first */
    const char *standard_input; /* a file to give to clang in its place, once namcc has read it */
    StringList flags;           /* more for the user's command */
    const char *errors;         /* a file for that command's diagnostics, or NULL */
    StringList builtin_flags;   /* -fno-builtin-NAME for each that the program defines */
    bool has_disabled_builtins; /* that list is made */

    RecordList snapshot;
    Hash object_hash;          /* for caches: unlike the snapshot, its object changes with all that clang has read */
    const char *root;          /* where its absolute paths start, once it is unpacked */
    const char *coverage_file; /* likewise: where its object counts for gcov, or NULL */
};

/* sources.c. Leaves out inputs that cannot be read: clang will say why. */
Build *load_sources(Options *o);

/* The source's text, with the OpenMP directives that clang would get wrong spelt out. */
Buffer text_for_clang(const Source *file);
Buffer text_with_code(const Source *file, const char *code);

/* Makes clang read that text with `code` after it, under the source's own name. Adds to the flags, or sets the file
 * for standard input. `code` may be NULL, for the text alone. */
void append_to_source(const Source *file, const char *code, StringList *flags, const char **standard_input);

/* Adds the flags that make clang read another file under the source's name. */
void remap_source(const Source *file, const char *other, StringList *flags);

/* macros.c. The second tells whether a source, any of these files or a flag names a macro that differs on the device.
 */
bool has_word(Buffer text, const char *word);
bool may_differ_on_device(const Source *file, StringList files);

/* includes.c. `files` are those that the host's compilation has read. */
bool may_include_more(const Source *file, StringList files);

/* objects.c. Both return an exit status. The second compiles each source to a temporary object, and gives the options
 * that link those in the sources' places. */
int run_user_command(const Build *build);
int compile_for_link(const Build *build, Options *link);

/* ---- snapshot.c: the copy of its source that an object keeps ---- */

typedef struct {
    Mapping packed, object;
    uint64_t size;
    bool has_pending_nams, is_of_other_release;
} Snapshot;

typedef LIST(Snapshot) SnapshotList;

/* Whether it is a header of the system, of clang or of Nam, which snapshots leave out. */
bool is_system_file(const char *path);

/* `files` are those that the source reads. The hash is of its flags and of their contents. */
Buffer make_snapshot(const Source *file, StringList files, const char *object);
Hash identify_source(const Source *file, StringList files);

SnapshotList snapshots_in(Mapping object);

/* NULL if it is damaged. clang can read its sources only once they are unpacked, which does nothing to another build.
 */
Build *open_snapshot(Snapshot snapshot);
void unpack_snapshot(Build *build);

/* ---- The rest is in namcc-device alone ---- */

/* input_list.c. After the first, the files that the others are told of are listed when namcc exits. `errors` are
 * clang's, or NULL. */
void list_inputs_at_exit(Options *o, char **argv);
void note_inputs(StringList files);
void note_missing_header(const char *errors);

/* early_start.c. For a module, two commands may start before their input is known: the one that makes the device's
 * bitcode, and the user's own. The second function of each pair lets it run, or returns false if it cannot serve. */
void start_bitcode_early(const Build *build);
bool feed_early_bitcode(const Source *file, const char *code, Bitcode *made);
void start_library_early(const Build *build);
bool finish_early_library(const Build *build, int *status);

/* views.c. The caller disposes of the result. */
Ast parse_source(const Source *file, Mode mode, bool reads_bodies);
const char *find_device_library(const Ast *ast, const char *source);

/* `code` is appended to the source, unless it is NULL. finish_bitcode waits, and returns whether clang succeeded. */
Bitcode start_bitcode(const Source *file, Mode mode, Detail detail, const char *code);
bool finish_bitcode(Bitcode *made);

/* Of the source as it stands. The second gives a path, or NULL once it has reported an error. */
const Bitcode *bitcode_of(Source *file, Mode mode, Detail detail);
const char *host_bitcode(Source *file);

/* The `target` constructs' directives on a line, with their macros expanded. */
StringList directives_at(Source *file, Location at);

/* Makes the host's bitcode of many sources side by side, for bitcode_of to find. */
typedef LIST(Source *) SourceList;
void prepare_host_bitcode(SourceList sources);

/* Reports why one of those failed; `errors` are its own. Always false. */
bool report_failure(const Source *file, Mode mode, const char *errors);

/* A text with the paths of an unpacked snapshot as they were at first. */
const char *without_tree(const Build *build, const char *text);

/* system_symbols.c. The second takes the result of the first. */
Map find_declarations(const Ast *ast);
bool is_system_symbol(const Map *declared, const char *symbol);

/* device_code.c. Returns false if it reported an error. */
bool compile_nams(Source *file);

/* host_code.c. For each input, once all have been through compile_nams. Returns false if it reported an error. */
bool add_host_code(Source *file);

/* Adds the flags that link the executors for debuggers of so many nams. */
void link_executors(StringList *flags, const DeviceCode *code, size_t count);

/* Gives a static an accessor, and returns its name. Before a link, a file's key is key_of_source, and then its id. */
const char *export_static(Source *file, Hash file_key, const char *symbol);
Hash key_of_source(Source *file);

/* preprocess.c. Runs the user's -E or -M command, and returns its exit status. */
int preprocess(const Options *o);
