/* The device compiler: from one source file's LLVM IR to a descriptor for each of its nams.
 *
 * The IR is clang's, unoptimised and with line tables. It has an entry wrapper for each nam, which
 * frontend/entry_wrappers.c describes. */
#pragma once

#include "kernel/job.h"

typedef enum { EMIT_DESCRIPTORS, EMIT_SPIRV, EMIT_SPIRV_TEXT } DeviceFormat;

typedef struct {
    Buffer *descriptors;   /* for EMIT_DESCRIPTORS: one for each nam */
    CpuCode *executors;    /* likewise */
    Signature *signatures; /* likewise, with their globals */
    Buffer module;         /* otherwise: one module, with an entry point for each form in which a nam would ship */
} DeviceCode;

/* `bitcode` is a path. Returns false if it reported an error. A bug in namcc is reported as E9999 and ends the process
 * through exit(), or through _exit() if it was a signal; see support/bug.h. */
bool compile_device_code(const DeviceJob *job, const char *bitcode, SignatureList nams, DeviceFormat emits,
                         DeviceCode *code);
