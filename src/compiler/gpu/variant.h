/* A variant is one SPIR-V module's worth of a nam. A nam ships several, for what the device and the arguments allow. */
#ifndef NAM_GPU_VARIANT_H
#define NAM_GPU_VARIANT_H

#include "abi/cell_function.h"
#include "kernel/kernel.h"
#include "support/bug.h"

extern const Target gpu_target;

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

typedef struct {
    Kernel nam;          /* with a module of its own */
    uint32_t features;   /* the optional ones that it may use where there is a choice */
    unsigned slot_align; /* what it may assume of the arguments' addresses */

    /* Set by place_objects. */
    LIST(WordArray) arrays;
    uint64_t tile_bytes, stack_bytes;
    Buffer constants;
    LIST(uint32_t) relocations;

    /* Only in a cell function. */
    nam_cell_function cell; /* but for its arrays */
    LIST(nam_cell_element) elements;
    unsigned ports;

    /* Set by emit_spirv. */
    Buffer spirv;
    uint32_t needed_features, traits_read;
} Variant;

#define ALL_FEATURES UINT32_MAX

typedef LIST(Variant) VariantList;

/* All of a nam's code for GPUs. Each list has the best first. */
typedef struct {
    const Kernel *nam;
    VariantList variants, coarse_variants;
    VariantList cell_function; /* one or none */
} GpuCode;

static inline Variant *variant_of(Kernel *nam) {
    EXPECT(nam->properties & PROPERTY_BIT(VARIANT));
    return (Variant *)nam;
}

/* Clones the kernel. */
Variant new_variant(const Kernel *nam, const Target *target, uint32_t features, unsigned slot_align);

/* Copies of a lowered nam: one for aligned arguments, the general one, and one for each device that lacks more. */
VariantList plan_variants(const Kernel *nam);

/* Once they are lowered: drops those that were abandoned, that gain nothing, or that the runtime could not use. */
void drop_useless_variants(VariantList *variants);

/* The forms of a nam in which one invocation does the work of several. */
typedef enum { FORM_FUSED = 1 << 0, FORM_COARSENED = 1 << 1 } Form;

/* Whether all of the nam's flags allow it. */
bool allows_form(const Kernel *nam, Form form);

/* Whether assuming more of the arguments' alignment would let some access start a wider one. */
bool gains_from_alignment(const Kernel *nam, unsigned slot_align);

/* Calls the device library for each float fma that subnormals could change. */
void call_gradual_fmas(const Kernel *nam);

/* The features that the nam can do without, at a cost. */
uint32_t optional_features(const Kernel *nam);

/* Functions of type void (void) that the emitter calls before and after the entry, if the module has them. */
#define PROLOGUE "nam.prologue"
#define EPILOGUE "nam.epilogue"

static inline bool is_driver_check(Value function) {
    return equal(name_of(function), PROLOGUE) || equal(name_of(function), EPILOGUE);
}

/* Flags on accesses to device memory. They borrow metadata that LLVM's vectoriser keeps when all parts have it. */
#define NEVER_WRITTEN "invariant.load" /* during the dispatch */
#define UNSHARED "nontemporal"         /* no other cell writes it, or reads what this one writes */

/* On a barrier that need not order device memory. */
#define TILE_ONLY "nam.tile_only"

/* On the entry's return after a failure. */
#define FAILED "nam.failed"

#endif
