/* The device compiler: from one source file's LLVM IR to a descriptor for each of its nams.
 *
 * The IR is clang's, unoptimised and with line tables, and has an entry wrapper for the i-th nam, which amounts to:
 *
 *     extern const char __nam_arguments_i[argument_bytes];       // aligned to argument_align
 *     extern char __nam_tile_i_p[tile_bytes];             // for the p-th parameter, counted from 0 after the space
 *     const nam_space *__nam_space(void);
 *     void *__nam_cell(void *base, uint64_t slot);        // this cell's element; `slot` indexes signature.slots
 *
 *     void __nam_entry_i(void) {
 *         name(__nam_space(),
 *              *(const T *)(__nam_arguments_i + offset),                           // a value, a slice or an atomic
 *              (T *)__nam_cell(*(void *const *)(__nam_arguments_i + offset), slot),  // a cell
 *              (void *)__nam_tile_i_p);                                        // tile memory
 *     } */
#ifndef NAM_COMPILE_H
#define NAM_COMPILE_H

#include "abi/executor.h"
#include "frontend/signature.h"
#include "support/text.h"

/* IR that is made only if the compiler asks. Each function returns the path of a bitcode file, or NULL once it has
 * reported why there is none. */
typedef struct {
    void *context;
    /* The other sources in which a nam's helpers may be defined, compiled as device code. */
    size_t helper_count;
    const char *(*helper)(void *context, size_t index);
    /* A source as the host sees it, without __NAM_DEVICE__: it shows who writes a static variable. Files are numbered
     * as in GlobalVariable. */
    const char *(*host_view)(void *context, size_t file);
    /* Fills in the variable's slots, from its type in the source. */
    void (*find_slots)(void *context, GlobalVariable *variable);
    /* For E9999: the source with its headers, in a file that stays. */
    const char *(*reproducer)(void *context);
} ExtraSources;

typedef enum { EMIT_DESCRIPTORS, EMIT_SPIRV, EMIT_SPIRV_TEXT } DeviceFormat;

typedef struct {
    const char *bitcode; /* a path */
    const char *library; /* the path of the device library's bitcode */
    SignatureList nams;
    ExtraSources extra;
    DeviceFormat format;
    bool private_globals;
    bool checked; /* the IR then has the names of its variables too */
    bool debugs;  /* the IR has full debug information, and each nam gets an executor for debuggers */
} DeviceJob;

/* A nam's executors, by NAM_EXECUTOR_* kind. */
typedef struct {
    const char *symbols[NAM_EXECUTOR_KINDS]; /* of each nam_executor; NULL if there is none */
    Buffer assembly[NAM_EXECUTOR_KINDS];
    Buffer bitcode; /* the debug executor, in place of assembly, so that the host's compilation describes it */
} CpuCode;

typedef struct {
    Buffer *descriptors;   /* for EMIT_DESCRIPTORS: one for each nam */
    CpuCode *executors;    /* likewise */
    Signature *signatures; /* likewise, with their globals */
    Buffer module;         /* otherwise: one module, with an entry point for each nam */
} DeviceCode;

/* Returns false if it reported an error. A bug in namcc is reported as E9999 and ends the process through exit(), or
 * through _exit() if it was a signal; see support/bug.h. */
bool compile_device_code(const DeviceJob *job, DeviceCode *code);

/* The names of the static variables that a file may write, given the path of its bitcode as the host sees it. */
StringList written_statics(const char *host_view);

#endif
