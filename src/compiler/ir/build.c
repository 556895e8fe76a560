/* Writing LLVM IR; see build.h. */
#include "ir/build.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMBuilderRef builder(void) {
    static LLVMBuilderRef shared;
    if (!shared) shared = LLVMCreateBuilderInContext(context);
    return shared;
}

/* The function that the builder's source location belongs to. */
static Value located_in;

void insert_before(Value instruction) {
    LLVMPositionBuilderBeforeInstrAndDbgRecords(builder(), instruction);
    LLVMSetCurrentDebugLocation2(builder(), LLVMInstructionGetDebugLoc(instruction));
    located_in = function_of(instruction);
}

void insert_after(Value instruction) {
    Value next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next)) next = LLVMGetNextInstruction(next);
    insert_before(next);
}

void insert_at_end(Block block) {
    LLVMPositionBuilderAtEnd(builder(), block);
    if (LLVMGetBasicBlockParent(block) != located_in) LLVMSetCurrentDebugLocation2(builder(), NULL);
}

Value first_after_allocas(Value function) {
    Value first = first_in_function(function);
    while (is_static_alloca(first)) first = LLVMGetNextInstruction(first);
    return first;
}

Value hoist_static_allocas(Value function) {
    Value body = first_after_allocas(function);
    insert_before(body);
    EACH_LINKED_(Value, object, body, LLVMGetNextInstruction)
    if (is_static_alloca(object)) ir_move(object);
    return body;
}

Block block_before(Block next) { return LLVMInsertBasicBlockInContext(context, next, ""); }
Block append_block(Value function) { return LLVMAppendBasicBlockInContext(context, function, ""); }

void redirect(Value terminator, Block from, Block to) {
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (LLVMGetSuccessor(terminator, i) == from) LLVMSetSuccessor(terminator, i, to);
}

/* The C API cannot change a phi's incoming block. So the first half moves, and the successors' phis stay right. */
Block split_before(Value instruction) {
    Block tail = block_of(instruction), head = block_before(tail);
    ValueList branches = {0};
    EACH_USER(user, LLVMBasicBlockAsValue(tail))
        if (LLVMIsATerminatorInst(user)) PUSH(branches, user);
    EACH(branch, branches) redirect(*branch, tail, head);

    LLVMPositionBuilderAtEnd(builder(), head);
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    for (Value first; (first = LLVMGetFirstInstruction(tail)) != instruction;) ir_move(first);
    insert_before(instruction);
    insert_at_end(head);
    return tail;
}

Block split_unless(Value condition, Value instruction) {
    Block tail = split_before(instruction), otherwise = block_before(tail);
    ir_branch(condition, tail, otherwise);
    insert_at_end(otherwise);
    return tail;
}

Value ir_counted_loop(Value count, Value next) {
    Block after = split_before(next), before = current_block(), loop = block_before(after);
    ir_branch(ir_is_zero(count), after, loop);
    insert_at_end(loop);
    Value counter = ir_phi(type_of(count)), following = ir_add(counter, ir_like(count, 1));
    Value is_done = ir_compare(LLVMIntEQ, following, count);
    ir_branch(is_done, after, loop);
    add_incoming(counter, ir_like(count, 0), before);
    add_incoming(counter, following, loop);
    insert_before(is_done);
    return counter;
}

/* Lifetime markers may name only an alloca, or poison. Erasing them would upset the caller's loop. */
static void detach_lifetime_markers(Value object) {
    ValueList markers = {0};
    EACH_USER(user, object)
        if (is_llvm_intrinsic(user, "lifetime")) PUSH(markers, user);
    EACH(marker, markers) LLVMSetOperand(*marker, LLVMGetNumArgOperands(*marker) - 1, LLVMGetPoison(pointer_type));
}

void replace(Value instruction, Value with) {
    if (LLVMIsAAllocaInst(instruction)) detach_lifetime_markers(instruction);
    if (with && type_of(instruction) != void_type) LLVMReplaceAllUsesWith(instruction, with);
    LLVMInstructionEraseFromParent(instruction);
}

void move_blocks(Value from, Value to) {
    EACH_BLOCK(block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

Value retype_function(Value function, Type type) {
    const char *name = format("%s", name_of(function));
    rename_value(function, "");
    Value retyped = LLVMAddFunction(LLVMGetGlobalParent(function), name, type);
    LLVMSetLinkage(retyped, LLVMGetLinkage(function));
    for (unsigned index = LLVMAttributeFunctionIndex; index != LLVMCountParams(function) + 1; index++) {
        unsigned count = LLVMGetAttributeCountAtIndex(function, index);
        LLVMAttributeRef *attributes = NEW_ARRAY(LLVMAttributeRef, count);
        LLVMGetAttributesAtIndex(function, index, attributes);
        for (unsigned i = 0; i < count; i++) LLVMAddAttributeAtIndex(retyped, index, attributes[i]);
    }
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMGlobalClearMetadata(function);
    if (subprogram) LLVMSetSubprogram(retyped, subprogram);
    move_blocks(function, retyped);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(retyped, i));
    LLVMReplaceAllUsesWith(function, retyped);
    LLVMDeleteFunction(function);
    return retyped;
}

Value ir_variable(Type type) {
    LLVMBuilderRef at_entry = LLVMCreateBuilderInContext(context);
    Block entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(current_block()));
    LLVMPositionBuilder(at_entry, entry, LLVMGetFirstInstruction(entry));
    Value variable = LLVMBuildAlloca(at_entry, type, "");
    LLVMDisposeBuilder(at_entry);
    return variable;
}

Value cell_variable(Module module, const char *name, Type type) {
    Value variable = LLVMGetNamedGlobal(module, name);
    if (variable) return variable;
    variable = LLVMAddGlobal(module, type, name);
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetAlignment(variable, align_of(type));
    return variable;
}

void set_linkage(Value symbol, LLVMLinkage linkage) {
    LLVMLinkage old = LLVMGetLinkage(symbol);
    if (LLVMIsDeclaration(symbol) || old == LLVMInternalLinkage || old == LLVMPrivateLinkage) return;
    LLVMSetComdat(symbol, NULL);
    LLVMSetVisibility(symbol, LLVMDefaultVisibility);
    LLVMSetLinkage(symbol, linkage);
}

Value ir_call(Value function, ValueList arguments) {
    Value call = LLVMBuildCall2(builder(), LLVMGlobalGetValueType(function), function, arguments.at,
                                (unsigned)arguments.count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

Value ir_call_named(const char *name, Type result, ValueList arguments) {
    Value function = LLVMGetNamedFunction(current_module(), name);
    if (!function) {
        TypeList types = {0};
        EACH(argument, arguments) PUSH(types, type_of(*argument));
        function =
            LLVMAddFunction(current_module(), name, LLVMFunctionType(result, types.at, (unsigned)types.count, 0));
        add_attribute(function, "nounwind");
    }
    return ir_call(function, arguments);
}

Value ir_llvm_intrinsic(const char *name, Type overload, ValueList arguments) {
    const char *full_name = format("llvm.%s", name);
    unsigned id = LLVMLookupIntrinsicID(full_name, strlen(full_name));
    return ir_call(LLVMGetIntrinsicDeclaration(current_module(), id, &overload, 1), arguments);
}

/* The types are the same, or each fills one integer register. */
static bool is_passed_alike(Type a, Type b) {
    bool both_in_register = (is_pointer(a) || is_integer(a)) && (is_pointer(b) || is_integer(b));
    return a == b || (both_in_register && bits_of(a) == 64 && bits_of(b) == 64);
}

static Value reinterpret(Value x, Type to) { return type_of(x) == to ? x : ir_from_bits(ir_to_bits(x), to); }

bool can_take_call(Value function, Value call) {
    if (LLVMCountParams(function) > LLVMGetNumArgOperands(call)) return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (!is_passed_alike(type_of(LLVMGetParam(function, i)), type_of(operand(call, i)))) return false;
    return type_of(call) == void_type || is_passed_alike(return_type(function), type_of(call));
}

Value ir_call_instead(Value function, Value call) {
    ValueList arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        PUSH(arguments, reinterpret(operand(call, i), type_of(LLVMGetParam(function, i))));
    Value direct = ir_call(function, arguments);
    for (unsigned i = 0; i < arguments.count; i++) {
        if (!byval_type(call, i)) continue;
        LLVMAddCallSiteAttribute(direct, i + 1, get_attribute(call, i + 1, "byval"));
        set_attribute(direct, i + 1, "align", parameter_align(call, i));
    }
    return type_of(call) == void_type ? direct : reinterpret(direct, type_of(call));
}

Value ir_low_bits(Type type, unsigned count) {
    return count ? ir_resize(LLVMConstAllOnes(integer_type(count)), type) : LLVMConstNull(type);
}

Value ir_to_bits(Value scalar) {
    Type type = type_of(scalar);
    return ir_cast(is_pointer(type) ? LLVMPtrToInt : LLVMBitCast, scalar, integer_type(bits_of(type)));
}

Value ir_from_bits(Value bits, Type type) { return ir_cast(is_pointer(type) ? LLVMIntToPtr : LLVMBitCast, bits, type); }

Value ir_lane(Value vector, unsigned lane) {
    return is_vector(type_of(vector)) ? LLVMBuildExtractElement(builder(), vector, ir_i32(lane), "") : vector;
}

Value ir_gather(Type type, const Value *lanes) {
    if (!member_count(type)) return lanes[0];
    Value whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++)
        whole = is_vector(type) ? LLVMBuildInsertElement(builder(), whole, lanes[i], ir_i32(i), "")
                                : LLVMBuildInsertValue(builder(), whole, lanes[i], i, "");
    return whole;
}

Value ir_offset(Value pointer, Value bytes) { return LLVMBuildGEP2(builder(), i8, pointer, &bytes, 1, ""); }

Value ir_offset_by(Value pointer, int64_t bytes) {
    return bytes ? LLVMBuildInBoundsGEP2(builder(), i8, pointer, (Value[]){ir_i64(bytes)}, 1, "") : pointer;
}

Value ir_load(Type type, Value address, unsigned align) {
    Value load = LLVMBuildLoad2(builder(), type, address, "");
    if (align) LLVMSetAlignment(load, align);
    return load;
}

Value ir_store(Value value, Value address, unsigned align) {
    Value store = LLVMBuildStore(builder(), value, address);
    if (align) LLVMSetAlignment(store, align);
    return store;
}

void ir_move(Value instruction) {
    const char *name = *name_of(instruction) ? format("%s", name_of(instruction)) : "";
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilderWithName(builder(), instruction, name);
}

Value ir_clone(Value instruction) {
    Value copy = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(builder(), copy);
    return copy;
}

Value fork_instruction(Value instruction, Value test) {
    Block join = split_before(instruction), yes = block_before(join), no = block_before(join);
    ir_branch(test, yes, no);
    insert_at_end(yes);
    Value copy = ir_clone(instruction);
    ir_jump(join);

    Value phi = NULL;
    if (type_of(instruction) != void_type) {
        insert_before(instruction);
        phi = ir_phi(type_of(instruction));
        LLVMReplaceAllUsesWith(instruction, phi);
    }
    insert_at_end(no);
    ir_move(instruction);
    ir_jump(join);
    if (phi) {
        add_incoming(phi, copy, yes);
        add_incoming(phi, instruction, no);
    }
    return copy;
}
