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

#endif
