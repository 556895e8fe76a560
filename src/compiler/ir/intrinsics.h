/* namcc's own intrinsics, and the functions of the device library that passes call. intrinsics.def lists them. */
#pragma once

#include "ir/ir.h"

typedef enum {
    NO_INTRINSIC,
#define INTRINSIC(id, ...) INTRINSIC_##id,
#define LIBCALL(id, ...) LIBCALL_##id,
#include "ir/intrinsics.def"
    INTRINSIC_COUNT
} Intrinsic;

/* Whether a call's result differs between the cells of a tile, and so between the lanes of a gang. */
typedef enum {
    RESULT_UNIFORM, /* unless an argument differs */
    RESULT_DIVERGENT,
    RESULT_ALWAYS_UNIFORM,
} Divergence;

typedef enum {
    EFFECTS_OPAQUE = 0,                                /* it may read and write any memory */
    EFFECTS_PURE = 1 << 0,                             /* it touches no memory, and may be moved or dropped */
    EFFECTS_ARITHMETIC = 1 << 1 | EFFECTS_PURE,        /* and depends on its arguments alone */
    EFFECTS_NO_RETURN = 1 << 2,                        /* it ends the cell, and is seldom reached */
    EFFECTS_NO_MERGE = 1 << 3,                         /* each call must keep its own place and line */
    EFFECTS_CONVERGENT = 1 << 4,                       /* as in LLVM */
    EFFECTS_COLLECTIVE = 1 << 5 | EFFECTS_CONVERGENT,  /* all cells of a tile must reach the same call together */
    EFFECTS_SUBGROUP = 1 << 6 | EFFECTS_COLLECTIVE,    /* and it works within each subgroup */
    EFFECTS_MARKER = 1 << 7 | EFFECTS_CONVERGENT,      /* it does nothing, but must stay, and in one place */
    EFFECTS_SUBGROUP_MATH = 1 << 8 | EFFECTS_SUBGROUP, /* it touches no memory, and may be dropped */
    EFFECTS_SUBGROUP_LOAD = 1 << 9 | EFFECTS_SUBGROUP, /* it only reads through its argument, and may be dropped */
} IntrinsicEffects;

typedef struct {
    const char *symbol, *type;
    Divergence divergence;
    IntrinsicEffects effects;
    bool is_libcall;
} IntrinsicInfo;

/* The row of NO_INTRINSIC assumes the worst: it is divergent and opaque. */
extern const IntrinsicInfo intrinsics[INTRINSIC_COUNT];

Intrinsic intrinsic_named(const char *symbol);
static inline Intrinsic intrinsic_of(Value value) { return intrinsic_named(callee_name(value)); }

static inline bool has_effects(Intrinsic which, IntrinsicEffects all) {
    return (intrinsics[which].effects & all) == all;
}
static inline bool is_collective(Value value) { return has_effects(intrinsic_of(value), EFFECTS_COLLECTIVE); }
static inline bool is_subgroup_operation(Value value) { return has_effects(intrinsic_of(value), EFFECTS_SUBGROUP); }

static inline bool is_call_to(Value value, Intrinsic which) {
    return equal(callee_name(value), intrinsics[which].symbol);
}
ValueList calls_to(Module module, Intrinsic which);
void erase_calls_to(Module module, Intrinsic which);

/* Gives the declarations that came from C the effects of their rows. */
void describe_intrinsics(Module module);

/* Builds a call, and declares the callee with the type and the effects of its row. */
Value ir_call_to(Intrinsic which, ValueList arguments);

/* Ends the run with E9999 if the module declares one with another type, or calls a `nam.*` that has no row. */
void verify_intrinsics(Module module);
