/* Reading LLVM IR through the C API, in fewer words. One context and one data layout serve the whole run. */
#pragma once

#include "support/map.h"
#include "support/text.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef LLVMModuleRef Module;
typedef LLVMBasicBlockRef Block;
typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;

typedef LIST(Value) ValueList;
typedef LIST(Block) BlockList;
typedef LIST(Type) TypeList;

#define VALUES(...) ((ValueList){(Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__})), 0})
#define NO_VALUES ((ValueList){0})

extern LLVMContextRef context;
extern Type void_type, i1, i8, i16, i32, i64, f16, bf16, f32, f64, pointer_type;

/* Reads bitcode or text. The first module gives the data layout. A lazy one is bitcode, fit only for linking. */
Module load_module(const char *path, bool lazy);

/* Modules that are loaded from now on keep the names of their local values. */
void keep_value_names(void);

static inline LLVMIntPredicate inverse_predicate(LLVMIntPredicate how) {
    static const LLVMIntPredicate inverses[] = {
        [LLVMIntEQ] = LLVMIntNE,   [LLVMIntNE] = LLVMIntEQ,   [LLVMIntUGT] = LLVMIntULE, [LLVMIntUGE] = LLVMIntULT,
        [LLVMIntULT] = LLVMIntUGE, [LLVMIntULE] = LLVMIntUGT, [LLVMIntSGT] = LLVMIntSLE, [LLVMIntSGE] = LLVMIntSLT,
        [LLVMIntSLT] = LLVMIntSGE, [LLVMIntSLE] = LLVMIntSGT};
    return inverses[how];
}

static inline bool is_x86(Module module) { return starts_with(LLVMGetTarget(module), "x86_64"); }

/* These loops allow erasing the current item, and inserting before it; what is inserted there is not visited. */
#define EACH_LINKED_(T, item, first, next) \
    for (T item = (first), item##_next; item && (item##_next = next(item), true); item = item##_next)
#define EACH_FUNCTION(function, module) EACH_LINKED_(Value, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define EACH_GLOBAL(global, module) EACH_LINKED_(Value, global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define EACH_ALIAS(alias, module) EACH_LINKED_(Value, alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias)
#define EACH_SYMBOL(symbol, module) /* each function, and then each global variable */ \
    EACH_LINKED_(Value, symbol, LLVMGetFirstFunction(module) ?: LLVMGetFirstGlobal(module), next_symbol)
#define EACH_BLOCK(block, function) EACH_LINKED_(Block, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define EACH_INSTRUCTION(instruction, block) \
    EACH_LINKED_(Value, instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define EACH_IN_FUNCTION(instruction, function) \
    EACH_LINKED_(Value, instruction, first_in_function(function), next_in_function)
#define EACH_IN_MODULE(instruction, module) EACH_LINKED_(Value, instruction, first_in_module(module), next_in_module)
#define EACH_PHI(phi, block) EACH_LINKED_(Value, phi, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), next_phi)
#define EACH_USER(user, value)                                             \
    for (Value user, user##_use = (Value)LLVMGetFirstUse(value);           \
         user##_use && (user = LLVMGetUser((LLVMUseRef)user##_use), true); \
         user##_use = (Value)LLVMGetNextUse((LLVMUseRef)user##_use))

Value first_in_function(Value function);
Value next_in_function(Value instruction);
Value first_in_module(Module module);
Value next_in_module(Value instruction);
Value next_symbol(Value symbol);
static inline Value next_phi(Value phi) { return LLVMIsAPHINode(LLVMGetNextInstruction(phi)); }

/* Types. */
static inline Type type_of(Value value) { return LLVMTypeOf(value); }
static inline bool is_integer(Type type) { return LLVMGetTypeKind(type) == LLVMIntegerTypeKind; }
static inline bool is_vector(Type type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }
static inline bool is_pointer(Type type) { return LLVMGetTypeKind(type) == LLVMPointerTypeKind; }
static inline bool is_struct(Type type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }
static inline bool is_array(Type type) { return LLVMGetTypeKind(type) == LLVMArrayTypeKind; }
static inline bool is_float(Type type) { return type == f16 || type == f32 || type == f64; }
static inline Type lane_type(Type type) { return is_vector(type) ? LLVMGetElementType(type) : type; }
static inline unsigned lane_count(Type type) { return is_vector(type) ? LLVMGetVectorSize(type) : 1; }
static inline Type integer_type(unsigned bits) { return LLVMIntTypeInContext(context, bits); }

unsigned bits_of(Type type);
uint64_t size_of(Type type);     /* with padding, as in an array */
uint64_t stored_size(Type type); /* the bytes that a store writes */
unsigned align_of(Type type);

/* The members of a struct, array or vector. Any other type has none. */
unsigned member_count(Type type);
Type member_type(Type type, unsigned index);
uint64_t member_offset(Type type, unsigned index);

/* Values. */
static inline Value operand(Value user, unsigned index) { return LLVMGetOperand(user, index); }
static inline unsigned operand_count(Value user) { return (unsigned)LLVMGetNumOperands(user); }
static inline Block block_of(Value instruction) { return LLVMGetInstructionParent(instruction); }
static inline Value function_of(Value instruction) { return LLVMGetBasicBlockParent(block_of(instruction)); }
static inline Module module_of(Value instruction) { return LLVMGetGlobalParent(function_of(instruction)); }
static inline Type return_type(Value function) { return LLVMGetReturnType(LLVMGlobalGetValueType(function)); }

ValueList operands_of(Value user);
const char *name_of(Value value);
void rename_value(Value value, const char *name);
LLVMOpcode opcode_of(Value value);                   /* of an instruction or a constant expression; else 0 */
bool integer_constant(Value value, int64_t *number); /* sign-extended; false for any other, or wider, value */
uint64_t constant_operand(Value user, unsigned index);
Value incoming_from(Value phi, Block from);
size_t instruction_count(Value function);
size_t module_size(Module module); /* in instructions */

/* Integer division, for the quotient or for the remainder. */
static inline bool is_remainder(Value value) { return opcode_of(value) == LLVMURem || opcode_of(value) == LLVMSRem; }
static inline bool is_signed_division(Value value) {
    return opcode_of(value) == LLVMSDiv || opcode_of(value) == LLVMSRem;
}
static inline bool is_division(Value value) {
    return is_remainder(value) || is_signed_division(value) || opcode_of(value) == LLVMUDiv;
}

/* Objects: allocas and global variables. A static alloca has a fixed size, and is in the entry block. */
bool is_static_alloca(Value value);
uint64_t object_size(Value object); /* which must be fixed */

/* The global that an instruction stands for after expose_constants, or NULL. */
static inline Value exposed_global(Value value) {
    return opcode_of(value) == LLVMFreeze ? LLVMIsAGlobalVariable(operand(value, 0)) : NULL;
}

/* Calls. */
Value callee_of(Value value);                            /* the function that a direct call calls; else NULL */
const char *callee_name(Value value);                    /* "" unless it is a direct call */
bool is_llvm_intrinsic(Value value, const char *family); /* "fabs" matches llvm.fabs and llvm.fabs.f32 */
ValueList arguments_of(Value call);
ValueList direct_calls(Value function);

/* Accesses: loads, stores and the two kinds of atomic update. */
bool is_access(Value value);
bool is_atomic_access(Value value);
bool is_relaxed(Value access); /* whether it orders no other access, be it atomic or not */
static inline bool is_plain_access(Value value) { return is_access(value) && !is_atomic_access(value); }
static inline bool is_plain_load(Value value) {
    return LLVMIsALoadInst(value) && !is_atomic_access(value) && !LLVMGetVolatile(value);
}
static inline unsigned address_index(Value access) { return LLVMIsAStoreInst(access) ? 1 : 0; }
static inline Value address_of(Value access) { return operand(access, address_index(access)); }
Type accessed_type(Value access);

/* A copy is memcpy or memmove, and memset is the third memory intrinsic. Operands: to, from or value, length. */
bool is_memory_copy(Value value);
bool is_memory_intrinsic(Value value);
