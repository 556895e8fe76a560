/* What the files that translate lowered IR to SPIR-V share.
 *
 * Pointers are 64-bit integers, and i8 and i16 are held in 32 bits with the rest zero. Phis go through variables,
 * and so do values that are used outside the statement that defines them. Drivers turn those back into registers. */
#pragma once

#include "gpu/spirv/word_lists.h"
#include "gpu/variant.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct {
    SpirvBuilder *out;
    const Variant *code;
    uint32_t features;
    WordList interface; /* the global variables that the entry point uses */
    SpirvId *arrays;    /* the variable of each word array, once made */
    Map functions;
    Map parts;        /* the kind of each value that is a part of a fragment */
    int most_nesting; /* that each function may have */
    bool uses_subgroups;
    bool orders_memory;        /* there is a barrier, a fence, or an atomic that is not relaxed */
    bool shares_device_memory; /* so atomics and barriers have device memory to order */

    /* Of the current function. */
    Map ids;       /* of the values that are in scope */
    Map variables; /* of the values that are used out of scope */
    /* Opaque values, which a driver with the trait cannot see through, and which any other folds away. */
    SpirvId load_offset;  /* a zero of 64 bits, under NAM_TRAIT_LAVAPIPE */
    SpirvId opaque_zero;  /* of 32 bits, under NAM_TRAIT_OLD_LAVAPIPE */
    SpirvId opaque_false; /* opaque_zero != 0 */
} Translator;

/* The type of the id that stands for a value. That of a compare-and-swap is the old value; that of an
 * INTRINSIC_ELEMENT, the index. */
static inline Type result_type(Value value) {
    return LLVMIsAAtomicCmpXchgInst(value)        ? accessed_type(value)
           : is_call_to(value, INTRINSIC_ELEMENT) ? i32
                                                  : type_of(value);
}

/* values.c */
SpirvId type_id(Translator *t, Type type);
SpirvId result_type_id(Translator *t, Value value);
SpirvId unsigned_type(Translator *t, unsigned bits);
SpirvId pointer_to(Translator *t, SpvStorageClass storage, SpirvId type);
SpirvId word_constant(Translator *t, uint32_t number);
SpirvId hide_float(Translator *t, SpirvId value, Type type);
SpirvId value_id(Translator *t, Value value);
SpirvId operand_id(Translator *t, Value user, unsigned index);
SpirvId add_variable(Translator *t, SpvStorageClass storage, SpirvId type, SpirvId initial); /* `initial` may be 0 */
void use_global(Translator *t, SpirvId variable);
void need_feature(Translator *t, uint32_t feature, SpvCapability capability);

static inline SpirvId emit(Translator *t, SpvOp op, SpirvId type, WordList operands) {
    return spirv_value(t->out, op, type, operands);
}

/* An operation whose result is a 32-bit word. As in WORDS, gcc and clang both evaluate the operands from the left. */
#define EMIT_WORD(t, op, ...) emit(t, op, unsigned_type(t, 32), WORDS(__VA_ARGS__))

static inline void emit_void(Translator *t, SpvOp op, WordList operands) {
    spirv_write(t->out, SECTION_BODY, op, operands);
}

static inline void decorate(Translator *t, WordList operands) {
    spirv_write(t->out, SECTION_DECORATIONS, SpvOpDecorate, operands);
}

/* These return the result's id, or 0 if there is none. */
SpirvId translate_instruction(Translator *t, Value instruction); /* arithmetic.c */
SpirvId translate_access(Translator *t, Value access);           /* memory.c */
SpirvId translate_call(Translator *t, Value call);               /* calls.c */

/* arithmetic.c: an instruction of GLSL.std.450, and the decoration that forbids fusing or reordering an operation. */
SpirvId emit_extended(Translator *t, enum GLSLstd450 instruction, SpirvId type, WordList operands);
SpirvId no_contraction(Translator *t, SpirvId result);

/* matrices.c. part_id is value_id for a value that must be a part. */
SpirvId translate_part_operation(Translator *t, Value call);
SpirvId part_type(Translator *t, uint32_t kind);
SpirvId part_id(Translator *t, Value part, uint32_t kind);

/* What an access to a part needs: a pointer into an array, and a stride in that array's elements. */
typedef struct {
    SpirvId pointer, stride;
    WordList memory_operands;
} PartMemory;

/* memory.c */
PartMemory locate_part(Translator *t, Value access);
void translate_barrier(Translator *t, Value barrier);
void translate_fence(Translator *t, Value fence);

/* launch.c */
SpirvId translate_launch_value(Translator *t, Value call); /* 0 if the call does not read the dispatch's state */
SpirvId spec_constant(Translator *t, uint32_t number);
SpirvId built_in_variable(Translator *t, SpvBuiltIn which, SpirvId type);
SpirvId emit_opaque_zero(Translator *t); /* a word that no driver can know */
SpirvId emit_has_trait(Translator *t, uint32_t trait);
/* A 32-bit zero. If the trait is set, the driver can see neither that it is one, nor that it is uniform. */
SpirvId emit_hidden_zero(Translator *t, uint32_t trait);

/* subgroups.c. The last three are specialisation constants. */
SpirvId translate_subgroup(Translator *t, Value call); /* 0 if the call has nothing to do with subgroups */
SpirvId cell_id_from_lane(Translator *t, uint32_t axis);
SpirvId workgroup_size(Translator *t, uint32_t axis);
SpirvId subgroup_count(Translator *t);
SpirvId room_for_locals(Translator *t, uint32_t per_cell); /* the length of a WordArray that `is_per_cell` */

/* functions.c */
SpirvId function_id(Translator *t, Value function);
void translate_function(Translator *t, Value function);
