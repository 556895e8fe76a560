/* One nam on its way from C to device code. */
#ifndef NAM_KERNEL_H
#define NAM_KERNEL_H

#include "frontend/signature.h"
#include "ir/ir.h"

/* Names in a kernel's module. Those with a dot cannot clash with C's. */
#define ENTRY "nam.entry"                     /* void (void) */
#define ARGUMENT_BUFFER "nam.arguments"       /* the arguments: a constant that is declared only */
#define TILE_PREFIX "nam.tile."               /* tile memory: variables that are declared only */
#define TILE_VARIABLE TILE_PREFIX "variable." /* those that are no parameters: then a number, a dot and the name */
#define FAIL "nam.fail"                       /* void (i32 site), which does not return */
#define SYNC "__nam_sync"                     /* void (void) */
#define WAIT "nam.wait"                       /* void (void): the cell is in a busy wait, and must let the others run */
#define LIBRARY_MARK "nam.library"            /* an attribute of the device library's functions */

/* What <nam/collectives.h> is made of. */
#define SUBGROUP_SIZE "__nam_subgroup_size"             /* i32 (void) */
#define GRADUAL_FMA "__nam_gradual_fmaf"                /* an fma that keeps subnormals; see device/math/exact.h */
#define SHUFFLE "__nam_subgroup_shuffle"                /* i32 (i32 value, i32 lane) */
#define BALLOT "__nam_subgroup_ballot"                  /* i32 (i32 0 or 1, i32 which word of the mask) */
#define SUBGROUP_SYNC "__nam_subgroup_sync"             /* void (void) */
#define SUBGROUP_TOTALS TILE_PREFIX "__nam_tile_totals" /* and a width: NAM_MAX_SUBGROUPS_ elements, one for each */

typedef struct {
    uint32_t code;
    Location at;
    const char *text;
} FaultSite;

/* See nam_object. */
typedef struct {
    const char *name;
    uint64_t element_size;
} CheckedObject;

/* A compile error that counts only if its place turns out to be reachable. */
typedef struct {
    ErrorCode code;
    const char *message, *help;
} Refusal;

typedef struct {
    const Signature *signature;
    const char *library; /* the path of the device library */
    /* All functions but the entry are internal. A variable that is defined and not constant belongs to the cell. */
    Module module;
    Module portable;    /* a copy from before the GPU's entry was built, for the cpu device */
    GlobalList globals; /* of the whole file */
    bool has_private_globals;
    LIST(Refusal) refusals;
    bool is_refused;
    Module cell_source; /* see keep_cell_source; or NULL */
    bool is_cell_function;

    /* What the descriptor will say. */
    uint32_t flags, driver_checks; /* the second has NAM_CHECKS_* */
    uint32_t *slot_flags;
    uint64_t scratch_bytes;
    LIST(FaultSite) sites;
    LIST(CheckedObject) objects;
} Kernel;

static inline Value entry_of(const Kernel *nam) { return LLVMGetNamedFunction(nam->module, ENTRY); }
static inline bool is_tile(Value value) {
    return LLVMIsAGlobalVariable(value) && starts_with(name_of(value), TILE_PREFIX);
}
static inline bool is_argument_buffer(Value value) {
    return LLVMIsAGlobalVariable(value) && equal(name_of(value), ARGUMENT_BUFFER);
}

/* The record of a variable that is neither const nor thread-local, or NULL. */
static inline GlobalVariable *variable_of(const Kernel *nam, Value global) {
    EACH(variable, nam->globals)
        if (variable->is_constant == LLVMIsGlobalConstant(global) && equal(variable->symbol, name_of(global)))
            return variable;
    return NULL;
}

static inline bool is_library(Value function) {
    return has_attribute(function, LLVMAttributeFunctionIndex, LIBRARY_MARK);
}

static inline bool is_subgroup_operation(Value value) {
    return is_call_to(value, SHUFFLE) || is_call_to(value, BALLOT) || is_call_to(value, SUBGROUP_SYNC);
}

/* Whether a call is one that all cells of a tile must reach together. */
static inline bool is_collective(Value value) { return is_call_to(value, SYNC) || is_subgroup_operation(value); }

#endif
