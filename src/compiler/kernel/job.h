/* What the driver and the device compiler hand each other for one source file. It has none of LLVM's types. */
#pragma once

#include "abi/executor.h"
#include "kernel/signature.h"
#include "support/text.h"

/* Files are numbered as in GlobalVariable. */
typedef LIST(size_t) FileList;

/* What the driver knows of a symbol that a file leaves undefined, or defines weakly. */
typedef struct {
    FileList files;   /* those that may have the program's definition; the first strong one wins, else the first weak */
    FileList guesses; /* to try after those; they may not end up in the same program */
    const char *help; /* for the error, if none has; NULL if the symbol is the C library's or Nam's */
    bool is_absent;   /* the program is being linked, and nothing in it defines the symbol */
} SymbolSearch;

/* What a file makes of a symbol. A variable that may be written is never more than a reference, since the device gets
 * it from the host, by its name. */
typedef enum { USE_REFERENCE = 1, USE_WEAK_DEFINITION, USE_DEFINITION } SymbolUse;

typedef struct {
    const char *name;
    SymbolUse use;
    bool is_function;
    Location at; /* where a nam comes to it */
} BoundSymbol;

/* The program's sources, whose IR is made only if the compiler asks. IR comes as the path of a bitcode file. */
typedef struct {
    void *context;
    SymbolSearch (*search)(void *context, const char *symbol);
    /* Another source as device code. If it does not compile, this returns NULL and sets the help for an error. */
    const char *(*device_view)(void *context, size_t file, const char **help);
    /* A source as the host sees it, without __NAM_DEVICE__: it shows who writes a static variable. NULL once it has
     * reported why there is none. */
    const char *(*host_view)(void *context, size_t file);
    /* The files that may give a nam the address of a function. Each has a host_view. */
    FileList (*host_files)(void *context);
    /* Fills in the variable's slots, from its type in the source. */
    void (*find_slots)(void *context, GlobalVariable *variable);
    /* What sets a file's statics apart from those of others, if it is compiled for OpenMP's devices; else NULL. */
    const char *(*offload_key)(void *context, size_t file);
    /* For E9999: the source with its headers, in a file that stays. */
    const char *(*reproducer)(void *context);
    /* The text of each `target` construct's directive on a line of the file that is being compiled. */
    StringList (*directives_at)(void *context, Location at);
    /* For each external symbol that the nams reach, and each linked file that has it. It reports an error and exits if
     * the host's linker binds it otherwise. May be NULL. */
    void (*check_binding)(void *context, size_t file, const BoundSymbol *symbol);
} ExtraSources;

typedef struct {
    const char *library; /* the path of the device library's bitcode */
    const char *openmp_library;
    ExtraSources extra;
    StringList disabled_passes;
    StringList executors; /* the only instruction sets to compile for, if it has any; see select_instruction_set */
    StringList wrapped;   /* the symbols of the linker's --wrap */
    Hash cache_salt;      /* stands for the compiler, if compiled nams are to be cached; else 0 */
    bool links_later;     /* a nam that needs other objects is no error, since namcc can finish it when it links */
    bool private_globals;
    bool is_fast; /* target regions have the arithmetic of NAM_FAST */
    bool checked; /* the IR then has the names of its variables too */
    bool debugs;  /* the IR has full debug information, and each nam gets an executor for debuggers */
} DeviceJob;

/* See nam_fault_site. One whose code is 0 only holds the place of the other target's. */
typedef struct {
    uint32_t code;
    Location at;
    const char *text;
} FaultSite;

typedef LIST(FaultSite) FaultSiteList;

/* A nam's executors, by NAM_EXECUTOR_* kind. */
typedef struct {
    const char *symbols[NAM_EXECUTOR_KINDS]; /* of each nam_executor; NULL if there is none */
    Buffer assembly[NAM_EXECUTOR_KINDS];
    Buffer bitcode; /* the debug executor, in place of assembly, so that the host's compilation describes it */
    FaultSiteList sites;
    bool may_overflow; /* its stack */
} CpuCode;

/* The names of the static variables that a file may write, and of the static functions whose addresses it takes, given
 * the path of its bitcode as the host sees it. They are spelt as in GlobalVariable. */
StringList written_statics(const char *host_view);
StringList static_callbacks(const char *host_view);
