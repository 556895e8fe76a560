/* The passes that bring an optimised nam down to what SPIR-V can say. pipeline.c has their order. */
#ifndef NAM_LOWER_LOWER_H
#define NAM_LOWER_LOWER_H

#include "kernel.h"

/* An array of integers in tile or private memory, which holds one or more of the nam's objects. */
typedef struct {
    bool is_tile;
    Value owner;   /* the one function that uses a private array; NULL if there are several */
    unsigned unit; /* bytes in an element */
    uint64_t length;
    /* Its elements are stored in parts. NVIDIA's driver takes any result from an undefined one for undefined. */
    bool starts_zeroed;
    bool needs_no_pin; /* no loop ever stores to it; see write_false_exit */
} word_array;

/* One SPIR-V module's worth of a nam. */
typedef struct {
    kernel nam;          /* with a module of its own */
    uint32_t features;   /* the optional ones that it may use where there is a choice */
    unsigned slot_align; /* what it may assume of the arguments' addresses */

    /* Set by place_objects. */
    LIST(word_array) arrays;
    uint64_t tile_bytes, stack_bytes;
    buffer constants;
    LIST(uint32_t) relocations;
} variant;

/* Once for each nam. */
void relax_atomics(kernel *nam);
void call_exact_arithmetic(kernel *nam);
void simplify_calls(kernel *nam);
void lower_dynamic_frames(kernel *nam);
void merge_recursion(kernel *nam);
void roll_calls(kernel *nam);
void merge_large_functions(kernel *nam);
void start_stack(kernel *nam);
void inline_collectives(kernel *nam);
void lower_faults(kernel *nam);
void gather_barriers(kernel *nam);
void expand_memory_intrinsics(kernel *nam);
void expand_intrinsics(kernel *nam);
void expand_atomics(kernel *nam);
void legalize(kernel *nam);
void hoist_arguments(kernel *nam);

/* Once for each variant. */
bool gains_from_alignment(const kernel *nam, unsigned slot_align);
uint32_t optional_features(const kernel *nam);
void raise_alignment(variant *code);
void expand_float_adds(variant *code);
void place_objects(variant *code);
void vectorize_accesses(variant *code);

/* What is left for the emitter, besides the intrinsics of src/device/intrinsics.h. */
#define ARENA_ADDRESS "nam.arena_address" /* ptr (void) */
#define ELEMENT "nam.element"             /* ptr (i32 array, i32 index): only ever the address of an access */

/* Flags on accesses to device memory. They borrow metadata that LLVM's vectoriser keeps when all parts have it. */
#define NEVER_WRITTEN "invariant.load" /* during the dispatch */
#define UNSHARED "nontemporal"         /* no other cell writes it, or reads what this one writes */

/* On the entry's return after a failure. */
#define FAILED "nam.failed"

/* Gives each use of a global or of a constant expression an instruction of its own function, down to a `freeze` of
 * the global. Without `bare_globals`, a global that is an operand itself is left. */
void expose_constants(Module module, bool bare_globals);

#endif
