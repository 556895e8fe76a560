/* Writing LLVM IR. There is one insertion point, and operations on constants fold. */
#pragma once

#include "ir/attributes.h"

LLVMBuilderRef builder(void);

/* New instructions take the source location of `instruction`. */
void insert_before(Value instruction);
void insert_after(Value instruction); /* past the block's phis, if it is one */
/* New instructions keep the current location only within the same function. */
void insert_at_end(Block block);
Value first_after_allocas(Value function);
static inline void insert_at_start(Value function) { insert_before(first_after_allocas(function)); }

/* Gathers the static allocas at the top of the entry block, where they stay static if that block is split. Returns the
 * instruction that follows them, and inserts before it. */
Value hoist_static_allocas(Value function);

/* An empty block: before another one, or last in the function. */
Block block_before(Block next);
Block append_block(Value function);

/* Moves all that precedes `instruction` to a new block, which takes over the predecessors and has no terminator yet.
 * Inserts at the end of that block, and returns the one that `instruction` now opens. */
Block split_before(Value instruction);

/* The same, with a branch to a new block that runs unless `condition` holds. Inserts at the end of the new block. */
Block split_unless(Value condition, Value instruction);

/* Builds a loop of one block before `next`, which runs `count` times. Returns its counter, a phi that starts at 0, and
 * inserts where the loop's body goes. */
Value ir_counted_loop(Value count, Value next);

/* Makes a terminator lead to another block. The phis of both stay as they are. */
void redirect(Value terminator, Block from, Block to);

/* Replaces the uses of an instruction, unless `with` is NULL, and erases it. */
void replace(Value instruction, Value with);

/* Moves a function's blocks to the end of another. */
void move_blocks(Value from, Value to);

/* A new function of the given type that takes over the name, the body and the first parameters of `function`. */
Value retype_function(Value function, Type type);

/* A variable of the current function, allocated in its entry block. */
Value ir_variable(Type type);

/* A variable that each cell has for itself, uninitialised; found by name, or added. */
Value cell_variable(Module module, const char *name, Type type);

/* Changes the linkage of a definition that other modules can see, and takes it out of its comdat. */
void set_linkage(Value symbol, LLVMLinkage linkage);

Value ir_call(Value function, ValueList arguments);
/* Calls a function of C or of LLVM by name, and declares it if need be. namcc's own take ir_call_to. */
Value ir_call_named(const char *name, Type result, ValueList arguments);
Value ir_llvm_intrinsic(const char *name, Type overload, ValueList arguments);

/* Whether the ABI lets a function take the arguments of a call with another prototype; and a call of it with those. */
bool can_take_call(Value function, Value call);
Value ir_call_instead(Value function, Value call);

static inline Value ir_int(Type type, int64_t number) { return LLVMConstInt(type, (uint64_t)number, true); }
static inline Value ir_i32(int64_t number) { return ir_int(i32, (int32_t)number); }
static inline Value ir_i64(int64_t number) { return ir_int(i64, number); }
static inline Value ir_like(Value other, int64_t number) { return ir_int(type_of(other), number); }
Value ir_low_bits(Type type, unsigned count); /* the mask of the lowest `count` bits */

static inline Value ir_binary(LLVMOpcode opcode, Value a, Value b) {
    return LLVMBuildBinOp(builder(), opcode, a, b, "");
}
static inline Value ir_add(Value a, Value b) { return ir_binary(LLVMAdd, a, b); }
static inline Value ir_sub(Value a, Value b) { return ir_binary(LLVMSub, a, b); }
static inline Value ir_mul(Value a, Value b) { return ir_binary(LLVMMul, a, b); }
static inline Value ir_and(Value a, Value b) { return ir_binary(LLVMAnd, a, b); }
static inline Value ir_or(Value a, Value b) { return ir_binary(LLVMOr, a, b); }
static inline Value ir_xor(Value a, Value b) { return ir_binary(LLVMXor, a, b); }
static inline Value ir_not(Value a) { return LLVMBuildNot(builder(), a, ""); }
static inline Value ir_shl(Value a, unsigned by) { return by ? ir_binary(LLVMShl, a, ir_like(a, by)) : a; }
static inline Value ir_lshr(Value a, unsigned by) { return by ? ir_binary(LLVMLShr, a, ir_like(a, by)) : a; }
static inline Value ir_ashr(Value a, unsigned by) { return by ? ir_binary(LLVMAShr, a, ir_like(a, by)) : a; }

static inline Value ir_compare(LLVMIntPredicate how, Value a, Value b) {
    return LLVMBuildICmp(builder(), how, a, b, "");
}
static inline Value ir_is_zero(Value a) { return LLVMBuildIsNull(builder(), a, ""); }
static inline Value ir_is_nonzero(Value a) { return LLVMBuildIsNotNull(builder(), a, ""); }
static inline Value ir_is_negative(Value a) { return ir_compare(LLVMIntSLT, a, ir_like(a, 0)); }
static inline Value ir_select(Value test, Value yes, Value no) { return LLVMBuildSelect(builder(), test, yes, no, ""); }

static inline Value ir_freeze(Value a) { return LLVMBuildFreeze(builder(), a, ""); }

static inline Value ir_cast(LLVMOpcode opcode, Value a, Type to) { return LLVMBuildCast(builder(), opcode, a, to, ""); }
static inline Value ir_resize(Value a, Type to) { return LLVMBuildIntCast2(builder(), a, to, false, ""); }
static inline Value ir_resize_signed(Value a, Type to) { return LLVMBuildIntCast2(builder(), a, to, true, ""); }

/* A scalar's bits as an integer of its width, and back. */
Value ir_to_bits(Value scalar);
Value ir_from_bits(Value bits, Type type);

Value ir_lane(Value vector, unsigned lane);     /* a scalar is its own lane 0 */
Value ir_gather(Type type, const Value *lanes); /* a vector, struct or array from its members; or the scalar */

Value ir_offset(Value pointer, Value bytes);
Value ir_offset_by(Value pointer, int64_t bytes);

/* Alignment 0 is the type's own. */
Value ir_load(Type type, Value address, unsigned align);
Value ir_store(Value value, Value address, unsigned align);

/* The value of an ir_variable. */
static inline Value ir_read(Value variable) { return ir_load(LLVMGetAllocatedType(variable), variable, 0); }

static inline Value ir_jump(Block to) { return LLVMBuildBr(builder(), to); }
static inline Value ir_branch(Value test, Block yes, Block no) { return LLVMBuildCondBr(builder(), test, yes, no); }
static inline Value ir_phi(Type type) { return LLVMBuildPhi(builder(), type, ""); }
static inline void add_incoming(Value phi, Value value, Block from) { LLVMAddIncoming(phi, &value, &from, 1); }
static inline Block current_block(void) { return LLVMGetInsertBlock(builder()); }
static inline Module current_module(void) { return LLVMGetGlobalParent(LLVMGetBasicBlockParent(current_block())); }

/* Moves an instruction to the insertion point. */
void ir_move(Value instruction);

/* Inserts a copy of an instruction. */
Value ir_clone(Value instruction);

/* Makes `instruction` the else branch of `test`, and returns a copy of it that stands alone in the then branch. Its
 * users get whichever ran. */
Value fork_instruction(Value instruction, Value test);
