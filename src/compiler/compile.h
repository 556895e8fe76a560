/* The device compiler: from one source file's LLVM IR to a descriptor for each of its nams.
 *
 * The IR is clang's, unoptimised and with line tables. It has an entry wrapper for each nam, which
 * frontend/entry_wrappers.c describes. */
#pragma once

#include "kernel/job.h"

typedef enum { EMIT_DESCRIPTORS, EMIT_SPIRV, EMIT_SPIRV_TEXT } DeviceFormat;

typedef enum {
    NAM_FINISHED,
    NAM_PROVISIONAL, /* it has code, which the rest of the program may outdate; namcc compiles it again when it links */
    NAM_UNFINISHED,  /* it has no code until then */
} NamState;

typedef struct {
    const char *name;
    bool is_function;
} WeakSymbol;

typedef struct {
    NamState state;
    Buffer descriptor;
    GlobalList sent;           /* the variables of its descriptor's globals */
    StringList weak_symbols;   /* that a provisional nam has taken a weak definition of */
    LIST(WeakSymbol) own_weak; /* from the driver: those of them that its own object defines */
} CompiledNam;

typedef struct {
    CompiledNam *nams;  /* for EMIT_DESCRIPTORS */
    CpuCode *executors; /* likewise: those of each nam */
    Buffer module;      /* otherwise: one module, with an entry point for each form in which a nam would ship */
    bool uses_bfloat;   /* anywhere in the file */
} DeviceCode;

/* `bitcode` is a path. Returns false if it reported an error. A bug in namcc is reported as E9999 and ends the process
 * through exit(), or through _exit() if it was a signal; see support/bug.h. */
bool compile_device_code(const DeviceJob *job, const char *bitcode, SignatureList nams, DeviceFormat emits,
                         DeviceCode *code);
