/* Finishing pending nams when namcc links. finish.c has the outline. */
#pragma once

#include "driver/driver.h"
#include "driver/object_files.h"

/* ---- symbols.c ---- */

typedef enum { BINDING_UNDEFINED, BINDING_WEAK, BINDING_STRONG } Binding;

typedef struct {
    const char *name;
    Binding binding;
    bool is_function;
} Symbol;

typedef LIST(Symbol) SymbolList;

/* The global symbols of an object, of LLVM's or gcc's link-time bitcode, or of a shared library. */
SymbolList symbols_of(Mapping file);
bool has_local_symbol(Mapping object, const char *name);

/* ---- program.c: the objects of a link, as the linker itself chose them ---- */

typedef struct {
    const char *file;   /* its own path, or its archive's */
    const char *member; /* or NULL */
    Mapping bytes;
    SymbolList symbols;
    SnapshotList snapshots;
    SourceList sources;      /* of those; see sources_of */
    const char *replacement; /* a file to link in its place, or NULL */
} Object;

typedef LIST(Object *) ObjectList;

typedef struct Trial Trial;

typedef struct {
    StringList command;
    Trial *trial;
    bool private_globals;                 /* the link itself has that flag */
    ObjectList objects, shared_libraries; /* in the order in which the linker took them */
    StringList extracted;                 /* the symbols that only nams need, for which it must search archives too */
    Map winners;                          /* the Object that defines each symbol, by text_key */
    StringList wrapped;                   /* the symbols of --wrap, but for allocators */
    Map assigned;                         /* those that --defsym or a linker script defines, by text_key */
} Program;

/* Links to a temporary file. NULL if that fails for another reason than pending nams. */
Program *trace_link(StringList command);

/* As messages give it. */
const char *object_name(const Object *object);
SourceList sources_of(Object *object);
const Symbol *symbol_in(const Object *object, const char *name); /* or NULL */

typedef struct {
    SourceList sources; /* that may have it */
    const char *help;   /* for the error, if none has */
    bool is_absent;
} Definition;

/* With `looks_further`, a symbol that the host's code lacks is also looked for in archives' other members, and in code
 * for the device alone. */
Definition find_definition(Program *program, const char *symbol, bool looks_further);
SourceList all_sources(const Program *program);

/* ---- trace.c. The second adds the objects that are new to the program, and fails as trace_link does. ---- */

Trial *prepare_trial(StringList command);
bool run_trial(Program *program);

/* ---- disputes.c. Before the link, is_defined_by_linker and check_binding take a null program. ---- */

/* Fills in `wrapped` and `assigned`. */
void find_redirections(Program *program);

/* Whether any object with a snapshot has a symbol that is wrapped, is assigned, or loses though it is strong. */
bool redirects_sources(const Program *program);

bool is_wrapped(const Program *program, const char *name);
bool is_defined_by_linker(const Program *program, const char *name);

/* Reports an error and exits, unless the linker binds the symbol as the device compiler has. */
void check_binding(const Program *program, const Source *file, const BoundSymbol *symbol);

/* ---- archives.c. Each returns a path. ---- */

/* A copy in which no two members share a name. */
const char *write_numbered_archive(const char *original);

/* It has no index, and so is for --whole-archive. */
const char *write_archive(const char *original, MemberList members);

/* ---- replace.c ---- */

/* By its path or with -l. */
bool names_file(StringList command, const char *file);

/* Puts arguments for the linker in the place of the first that names the file. If only a linker script does, they go
 * first, and so leave nothing to take from it. */
StringList replace_file(StringList command, const char *file, StringList words);

/* The program's command, with each replacement in the place of its object. */
StringList with_replacements(const Program *program);

/* ---- finish.c. Runs a link command that has no C sources, and returns its exit status. ---- */

int finish_and_link(const Options *o);

/* own_functions.c. Each makes a build's builtin_flags, unless it has them: from its sources, of which one may be
 * parsed already, or from the objects of a link. */
void disable_builtins_of_sources(Build *build, const Source *parsed, const Ast *host);
void disable_builtins_of_program(Build *build, const Program *program);

/* Whether it defines a function that is replaceable. */
bool has_own_functions(Mapping object);

/* Whether another object defines such a function of this name, and whether one with one snapshot may call any. */
bool is_defined_elsewhere(const Program *program, const Object *object, const char *name);
bool may_call_own_functions(const Program *program, const Object *object);

/* device_code.c. As compile_nams; with a program, it compiles the source's pending nams. */
bool compile_nams_in(Source *file, Program *program);
