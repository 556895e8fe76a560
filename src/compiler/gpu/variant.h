/* A variant is one SPIR-V module's worth of a nam. A nam ships several, for what the device and the arguments allow. */
#pragma once

#include "abi/cell_function.h"
#include "kernel/kernel.h"
#include "support/bug.h"

/* A nam is compiled a second time as a cell function (see abi/cell_function.h), which the runtime can fuse. */
extern const Target gpu_target, cell_function_target;

/* An array of integers in tile or private memory, which holds one or more of the nam's objects. */
typedef struct {
    bool is_tile;
    Value owner;   /* the one function that uses a private array; NULL if there are several */
    unsigned unit; /* bytes in an element */
    uint64_t length;
    /* It has one element for each subgroup, and no more. On NVIDIA, spare tile memory lowers occupancy. */
    bool is_per_subgroup;
    /* It has `length` elements for each cell under NAM_TRAIT_LOCALS_IN_TILE, and is otherwise unused. */
    bool is_per_cell;
    /* Set if stores fill only parts of an element: on NVIDIA, that leaves an undefined element wholly undefined. */
    bool starts_zeroed;
    bool is_loop_invariant; /* no loop stores to it; see write_dummy_exit in gpu/spirv/functions.c */
} WordArray;

typedef struct {
    Kernel nam;          /* with a module of its own */
    uint32_t features;   /* NAM_FEATURE_*: those of optional_features that it may use */
    unsigned slot_align; /* the alignment that it may assume of the arguments' pointers */
    uint32_t assumes;    /* NAM_ASSUMES_* */

    /* Set by place_objects. */
    LIST(WordArray) arrays;
    uint64_t tile_bytes, stack_bytes;
    uint32_t local_bytes;
    Buffer constants;
    LIST(uint32_t) relocations;

    /* Set by push_arguments; as in nam_variant. */
    LIST(uint32_t) pushed;
    uint32_t fixable;

    /* Only in a cell function. */
    nam_cell_function cell; /* without its arrays, which the descriptor writer adds */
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

/* Copies of a lowered nam, best first: for short and aligned arguments, for short ones, the general one, and ones
 * without optional features. A large or checked nam lacks the first two, as does any unless narrow_addresses will
 * run. A coarsened one has only those. */
VariantList plan_variants(const Kernel *nam, bool narrows);

/* Once they are lowered: drops those that were abandoned, that gain nothing, or that the runtime could not use. */
void drop_useless_variants(VariantList *variants);

/* The forms of a nam in which one invocation does the work of several. */
typedef enum { FORM_FUSED = 1 << 0, FORM_COARSENED = 1 << 1 } Form;

/* Whether all of the nam's flags allow the form. */
bool allows_form(const Kernel *nam, Form form);

/* Whether assuming this alignment of the arguments' pointers would raise that of some access. */
bool gains_from_alignment(const Kernel *nam, unsigned slot_align);

/* Asked of the nam once it is lowered for a GPU. */
bool gains_from_cell_function(const Kernel *nam);

/* entry.c. These build an i32: a number from three coordinates and three sizes, this cell's number in its tile, and the
 * count of the tile's cells. */
Value build_linear_index(Intrinsic position, Intrinsic size);
static inline Value build_cell_index(void) { return build_linear_index(INTRINSIC_CELL_ID, INTRINSIC_TILE_SIZE); }
Value build_tile_cells(void);

/* tune/dispatch_hints.c. Whether the source reads a field of its nam_space, given the offset of the one for x; and
 * whether an instruction is an atomic or volatile access whose result is used. */
bool reads_space(const Kernel *nam, size_t offset_for_x, unsigned axis);
bool observes_other_cells(Value instruction);

/* tune/coarsen.c */
bool can_coarsen(const Kernel *nam);

/* lower/matrix_units.c. Tells the user that every form for matrix units has been abandoned. */
void warn_of_plain_fragments(const Kernel *nam);

/* lower/float_atomics.c */
bool adds_float_atomically(Value instruction);
bool adds_double_atomically(Value instruction);

/* The features that the nam can do without, at a cost. */
uint32_t optional_features(const Kernel *nam);

/* What sets a variant apart from the general one, as in `.x4.aligned`. `best` is the first of its list. */
const char *variant_suffix(const Variant *code, const Variant *best);

/* Functions of type void (void) that the emitter calls before and after the entry, if the module has them. */
#define PROLOGUE "nam.prologue"
#define EPILOGUE "nam.epilogue"

static inline bool is_driver_check(Value function) {
    return equal(name_of(function), PROLOGUE) || equal(name_of(function), EPILOGUE);
}

/* Flags on accesses to device memory. They borrow kinds of metadata that LLVM's load-store-vectorizer keeps. */
#define NEVER_WRITTEN "invariant.load" /* nothing writes that memory during the dispatch */
#define UNSHARED "nontemporal"         /* no other cell writes that memory, or reads what this cell writes there */

/* On a barrier that need not order device memory. */
#define TILE_ONLY "nam.tile_only"

/* On the entry's return after a failure. */
#define FAILED "nam.failed"
