/* The passes that bring an optimised nam down to what SPIR-V can say. pipeline.c has their order.
 * cpu/executors.c borrows some of them. */
#ifndef NAM_GPU_LOWER_LOWER_H
#define NAM_GPU_LOWER_LOWER_H

#include "kernel.h"

/* An array of integers in tile or private memory, which holds one or more of the nam's objects. */
typedef struct {
    bool is_tile;
    Value owner;   /* the one function that uses a private array; NULL if there are several */
    unsigned unit; /* bytes in an element */
    uint64_t length;
    bool is_per_subgroup; /* it needs only an element for each. On NVIDIA, spare tile memory keeps other tiles out. */
    /* Its elements are stored in parts. NVIDIA's driver takes any result from an undefined one for undefined. */
    bool starts_zeroed;
    bool needs_no_pin; /* no loop ever stores to it; see write_false_exit in gpu/spirv/functions.c */
} WordArray;

/* One SPIR-V module's worth of a nam. */
typedef struct {
    Kernel nam;          /* with a module of its own */
    uint32_t features;   /* the optional ones that it may use where there is a choice */
    unsigned slot_align; /* what it may assume of the arguments' addresses */

    /* Set by place_objects. */
    LIST(WordArray) arrays;
    uint64_t tile_bytes, stack_bytes;
    Buffer constants;
    LIST(uint32_t) relocations;
} Variant;

/* Once for each nam. */
void relax_atomics(Kernel *nam);
void hide_trip_counts(Kernel *nam);
void call_gradual_fmas(const Kernel *nam);
void call_exact_arithmetic(Kernel *nam);
void simplify_calls(Kernel *nam);
void lower_dynamic_frames(Kernel *nam);
void merge_recursion(Kernel *nam);
void roll_calls(Kernel *nam);
void merge_large_functions(Kernel *nam);
void start_stack(Kernel *nam);
void lower_faults(Kernel *nam);
void gather_barriers(Kernel *nam);
void add_driver_checks(Kernel *nam);
void expand_memory_intrinsics(Kernel *nam);
void expand_intrinsics(Kernel *nam);
void expand_atomics(Kernel *nam);
void legalize(Kernel *nam);
void hoist_arguments(Kernel *nam);

/* Once for each variant. */
bool gains_from_alignment(const Kernel *nam, unsigned slot_align);
uint32_t optional_features(const Kernel *nam);
void raise_alignment(Variant *code);
void expand_float_adds(Variant *code);
void place_objects(Variant *code);
void vectorize_accesses(Variant *code);

/* Functions of type void (void) that the emitter calls before and after the entry, if the module has them. */
#define PROLOGUE "nam.prologue"
#define EPILOGUE "nam.epilogue"

static inline bool is_driver_check(Value function) {
    return equal(name_of(function), PROLOGUE) || equal(name_of(function), EPILOGUE);
}

/* What is left for the emitter, besides the intrinsics of src/device/intrinsics.h. */
#define ARGUMENTS_ADDRESS "nam.arguments_address" /* ptr (void) */
#define ELEMENT "nam.element"                     /* ptr (i32 array, i32 index): only ever the address of an access */

/* Flags on accesses to device memory. They borrow metadata that LLVM's vectoriser keeps when all parts have it. */
#define NEVER_WRITTEN "invariant.load" /* during the dispatch */
#define UNSHARED "nontemporal"         /* no other cell writes it, or reads what this one writes */

/* On a barrier that need not order device memory. */
#define TILE_ONLY "nam.tile_only"

/* On the entry's return after a failure. */
#define FAILED "nam.failed"

/* Gives each use of a global or of a constant expression an instruction of its own function, down to a `freeze` of
 * the global. Without `bare_globals`, a global that is an operand itself is left. */
void expose_constants(Module module, bool bare_globals);
/* The same for a set of globals alone. */
void expose_globals(Module module, const Map *globals);

#endif
