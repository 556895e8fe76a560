/* What passes work on: a module, and all that is known of it. It is a whole file at first, and then one nam. */
#pragma once

#include "ir/attributes.h"
#include "ir/intrinsics.h"
#include "kernel/job.h"
#include "kernel/passes.h"

/* Names in a kernel's module. Those with a dot cannot clash with C's. */
#define ENTRY_WRAPPER "__nam_entry_"          /* and the nam's index; see frontend/entry_wrappers.c */
#define ENTRY "nam.entry"                     /* void (void): the wrapper, once the module holds one nam */
#define ARGUMENT_BUFFER "nam.arguments"       /* a constant that is declared only */
#define TILE_PREFIX "nam.tile."               /* tile memory: variables that are declared only */
#define TILE_VARIABLE TILE_PREFIX "variable." /* those that are no parameters: then a number, a dot and the name */
#define MISPLACED_TILE_STATIC "nam.misplaced_tile.static" /* stands for a static that cannot have its NAM_TILE */
#define SUBGROUP_TOTALS TILE_PREFIX "__nam_tile_totals"   /* and a width: one element for each subgroup */
#define RETURN_NUMBER "nam.return."                       /* and a depth of calls; see merge_large_functions */
#define LIBRARY_MARK "nam.library"                        /* an attribute of the device library's functions */

/* Attributes from link_sources. The first is on a function of the user's that no source at hand defines, and holds the
 * help for the error. The others are on an entry wrapper that reaches such a function or a weak definition, and the
 * last lists those weak symbols, with spaces between them. */
#define UNRESOLVED_MARK "nam.unresolved"
#define DEPENDS_ON_LINK_MARK "nam.depends_on_link"
#define WEAK_SYMBOLS_MARK "nam.weak_symbols"

/* From match_prototypes, on the undefined function that stands in for a callee of another type. It holds that name. */
#define MISMATCH_MARK "nam.mismatch"

#define TAKES_FUNCTIONS_MARK "nam.takes_functions" /* on the wrapper of a nam with Signature.may_hold_functions */
#define SKIPS_BARRIERS_MARK "nam.skips_barriers"   /* on an entry where one cell alone may branch round a barrier */
#define SPECULATIVE_FLAG "nam.speculative"         /* on instructions; see transform/indirect_calls.c */
#define NO_PROTOTYPE_FLAG "nam.no_prototype"       /* on a lowered variadic call whose callee may not be one */
#define SECTION_OFFSET_FLAG "nam.section_offset"   /* on the step from a mapped section's start to a region's pointer */

/* See nam_object. */
typedef struct {
    const char *name;
    uint64_t element_size;
} CheckedObject;

/* A compile error that counts only if its place turns out to be reachable. */
typedef struct {
    ErrorCode code;
    const char *message, *help;
} DeferredError;

/* A bit of such a code: a definition from another object would mend the error. */
enum { NEEDS_DEFINITION = 1 << 16 };

typedef struct Kernel Kernel;

/* The back ends, in the order of their columns in intrinsics.def. */
typedef enum { BACK_END_GPU, BACK_END_CPU, BACK_END_COUNT } BackEnd;

/* What the passes that all targets share must know of each. */
typedef struct {
    BackEnd back_end;
    /* These two build code for build_entry. The first fills in the cell's nam_space. The second returns the address of
     * the cell's own element, in the vector that starts at the first argument of `call`. */
    void (*locate)(Kernel *nam, Value space);
    Value (*own_element)(Kernel *nam, Value space, Value call, const PointerSlot *slot);
} Target;

/* A way to coarsen a nam; see nam_variant. */
typedef struct {
    uint32_t tiles, axis;
    bool is_trial_only;
    bool privatizes; /* the workgroup adds to its atomic arguments in tile memory first */
} Coarsening;

struct Kernel {
    const DeviceJob *job;
    /* All functions but the entry are internal. A variable that is defined and not constant belongs to the cell. */
    Module module;
    uint64_t properties; /* a PROPERTY_BIT for each that holds */
    bool is_abandoned;   /* no more passes run: it has errors, or this form of the nam cannot be made */
    bool has_errors;     /* which have been reported */
    bool awaits_link;    /* it has errors that the rest of the program may mend */

    GlobalList globals;         /* of the whole file */
    size_t index;               /* of the nam among the file's */
    const Signature *signature; /* NULL while the module holds the whole file */
    const Target *target;       /* NULL until one takes a copy */
    const Kernel *unchecked;    /* under --checked: the same nam, compiled without checks */
    struct RegionForm *form;    /* while a target region is on its way to a nam; see openmp/openmp.h */
    LIST(DeferredError) errors;
    const bool *is_always_followed; /* for each slot, from mark_borrow_errors; or NULL */

    /* What the descriptor will say. */
    uint32_t flags;          /* nam_flag */
    uint32_t *slot_flags;    /* NAM_SLOT_*, with PROPERTY_EFFECTS */
    uint64_t *slot_partners; /* beside those: nam_slot.partners */
    uint64_t scratch_bytes;
    FaultSiteList sites;
    LIST(CheckedObject) objects;

    bool has_long_stack_objects; /* something on the stack that grows is longer than a step; see transform/stack.h */
    unsigned unroll_threshold;   /* for LLVM's optimiser; 0 for its own */

    /* A GPU's plans. */
    bool has_fragments;           /* so it gets a form for each side of matrix units */
    uint32_t unit_side;           /* of the matrix units that this copy is for; 0 if it is for none */
    bool is_fusible;              /* it may get a cell function */
    bool is_over_unroll_budget;   /* so it gets no variants that are only faster */
    uint32_t space_reads;         /* a bit for each field of nam_space that the source reads */
    LIST(Coarsening) coarsenings; /* that it ships, best first */
    Coarsening coarsening;        /* of this copy; zero if it is not coarsened */
};

/* A copy that shares nothing that passes change. `target` may be NULL, to keep the kernel's own. */
Kernel clone_kernel(const Kernel *nam, const Target *target);

static inline Value entry_wrapper(Module file, size_t index) {
    return LLVMGetNamedFunction(file, format(ENTRY_WRAPPER "%zu", index));
}
static inline bool is_entry_wrapper(Value function) { return starts_with(name_of(function), ENTRY_WRAPPER); }
static inline Value entry_of(const Kernel *nam) { return LLVMGetNamedFunction(nam->module, ENTRY); }

static inline bool is_tile(Value value) {
    return LLVMIsAGlobalVariable(value) && starts_with(name_of(value), TILE_PREFIX);
}
static inline bool is_argument_buffer(Value value) {
    return LLVMIsAGlobalVariable(value) && equal(name_of(value), ARGUMENT_BUFFER);
}
static inline bool is_library(Value function) {
    return has_attribute(function, LLVMAttributeFunctionIndex, LIBRARY_MARK);
}
static inline bool is_library_arithmetic(Value function) {
    return is_library(function) && is_float(return_type(function));
}

/* The record of a variable that is neither const nor thread-local, or NULL. */
GlobalVariable *variable_of(const Kernel *nam, Value global);
