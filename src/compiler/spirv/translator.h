/* What the files that translate lowered IR to SPIR-V share.
 *
 * Pointers are 64-bit integers, and i8 and i16 are held in 32 bits with the rest zero. Phis, and values used where the
 * structured order hides their definition, go through variables, which drivers turn back into registers. */
#ifndef NAM_SPIRV_TRANSLATOR_H
#define NAM_SPIRV_TRANSLATOR_H

#include "lower/lower.h"
#include "spirv/builder.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct {
    spirv_builder *out;
    const variant *code;
    uint32_t features;
    word_list interface; /* the global variables that the entry point uses */
    spirv_id *arrays;    /* the variable of each word array, once made */
    map functions;
    int most_nesting; /* for each function */
    bool uses_subgroups;
    bool orders_memory;        /* there is a barrier, a fence, or an atomic that is not relaxed */
    bool shares_device_memory; /* an atomic has device memory to order */
    bool barriers_order_device;

    /* Of the current function. */
    map ids;            /* of values; 0 where the definition is out of sight */
    map variables;      /* of the values that need one */
    spirv_id load_skew; /* a hidden zero of 64 bits, under NAM_TRAIT_VARYING_LOADS */
    spirv_id pin;       /* a hidden zero, under NAM_TRAIT_OLD_LAVAPIPE */
    spirv_id never;     /* pin != 0 */
} translator;

/* The type of the id that stands for a value. That of a compare-and-swap is the old value; that of an ELEMENT, the
 * index. */
static inline Type result_type(Value value) {
    return LLVMIsAAtomicCmpXchgInst(value) ? accessed_type(value) : is_call_to(value, ELEMENT) ? i32 : type_of(value);
}

/* values.c */
spirv_id type_id(translator *t, Type type);
spirv_id unsigned_type(translator *t, unsigned bits);
spirv_id pointer_to(translator *t, SpvStorageClass storage, spirv_id type);
spirv_id word_constant(translator *t, uint32_t number);
spirv_id hide_float(translator *t, spirv_id value, Type type);
spirv_id value_id(translator *t, Value value);
spirv_id operand_id(translator *t, Value user, unsigned index);
spirv_id add_variable(translator *t, SpvStorageClass storage, spirv_id type, spirv_id initial); /* or 0 */
spirv_id function_variable(translator *t, spirv_id type);
spirv_id global_variable(translator *t, SpvStorageClass storage, spirv_id type);
void use_global(translator *t, spirv_id variable);
void need_feature(translator *t, uint32_t feature, SpvCapability capability);

static inline spirv_id emit(translator *t, SpvOp op, spirv_id type, word_list operands) {
    return spirv_value(t->out, op, type, operands);
}

static inline void emit_void(translator *t, SpvOp op, word_list operands) {
    spirv_write(t->out, SECTION_BODY, op, operands);
}

static inline void decorate(translator *t, word_list operands) {
    spirv_write(t->out, SECTION_DECORATIONS, SpvOpDecorate, operands);
}

/* These return the result's id, or 0 if there is none. */
spirv_id translate_instruction(translator *t, Value instruction); /* arithmetic.c */
spirv_id translate_access(translator *t, Value access);           /* memory.c */
spirv_id translate_call(translator *t, Value call);               /* calls.c */

/* arithmetic.c: an instruction of GLSL.std.450; and keeping the driver from fusing or reordering an operation. */
spirv_id emit_extended(translator *t, enum GLSLstd450 instruction, spirv_id type, word_list operands);
spirv_id exactly(translator *t, spirv_id result);

/* module.c */
bool is_relaxed(Value atomic);

/* memory.c */
void translate_barrier(translator *t);
void translate_fence(translator *t, Value fence);

/* ingress.c: 0 if the call is not one that reads the dispatch's state. */
spirv_id translate_ingress(translator *t, Value call);
spirv_id spec_constant(translator *t, uint32_t number);
spirv_id built_in_variable(translator *t, SpvBuiltIn which, spirv_id type);
spirv_id emit_has_trait(translator *t, uint32_t trait);
/* A 32-bit zero. If the trait is set, the driver can see neither that it is one, nor that it is uniform. */
spirv_id emit_hidden_zero(translator *t, uint32_t trait);

/* subgroups.c: 0 if the call has nothing to do with them; and, for a nam that uses them, a cell's position in its tile
 * and the size of the workgroup. */
spirv_id translate_subgroup(translator *t, Value call);
spirv_id cell_id_from_lane(translator *t, uint32_t axis);
spirv_id row_of_cells(translator *t, uint32_t axis);

/* functions.c */
spirv_id function_id(translator *t, Value function);
void translate_function(translator *t, Value function);

#endif
