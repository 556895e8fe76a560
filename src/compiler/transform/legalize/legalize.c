/* Type legalisation. Writes each function anew, with every value split into parts of legal types (see parts.h).
 *
 *     add i8 a, b     =>   (add i32 a, b) & 255
 *     add i128 a, b   =>   low = add i64 a0, b0;  high = add i64 a1, b1, and the carry
 *
 * A function returns the first part of its result, and the others in variables. LLVM's scalarizer must have run: it
 * leaves no operation on vectors but to insert and extract lanes at constant indices. */
#include "analysis/graph.h"
#include "ir/constants.h"
#include "ir/versions.h"
#include "kernel/kernel.h"
#include "support/bug.h"
#include "transform/legalize/parts.h"

typedef struct {
    Map functions, blocks; /* from old to new */
    Map parts;             /* from an old value to a ValueList */
} Rewriter;

static TypeList append_part_types(TypeList types, Type type) {
    if (is_legal(type))
        PUSH(types, type);
    else if (has_limbs(type))
        for (unsigned i = 0; i < limb_count(bits_of(type)); i++) PUSH(types, limb_type(bits_of(type)));
    for (unsigned i = 0; i < member_count(type); i++) types = append_part_types(types, member_type(type, i));
    return types;
}

static TypeList part_types(Type type) { return append_part_types((TypeList){0}, type); }

static ValueList parts_of(const Rewriter *r, Value value) {
    const ValueList *known = map_get(&r->parts, value).pointer;
    if (known) return *known;
    if (!LLVMIsAConstant(value)) bug_at(value, "a value is used before it is made");
    Type type = type_of(value);
    ValueList parts = {0};
    if (LLVMIsUndef(value)) {
        /* The spare bits of a limb must be zero, so only a legal type stays undefined. */
        if (is_legal(type)) return only(LLVMGetUndef(type));
        value = LLVMConstNull(type);
    }
    if (is_legal(type)) return only(value);
    if (type == bf16) return only(ir_resize(ir_to_bits(value), i32));
    for (unsigned at = 0; is_integer(type) && at < bits_of(type); at += 64)
        PUSH(parts, ir_resize(ir_lshr(value, at), limb_type(bits_of(type))));
    for (unsigned i = 0; i < member_count(type); i++)
        parts = append(parts, parts_of(r, LLVMGetAggregateElement(value, i)));
    return parts;
}

static void define(Rewriter *r, Value value, ValueList parts) {
    ValueList *stored = map_at(&r->parts, value)->pointer = NEW(ValueList);
    *stored = parts;
}

static Value scalar_of(const Rewriter *r, Value value) { return parts_of(r, value).at[0]; }
static Integer integer_of(const Rewriter *r, Value value) {
    return integer_of_parts(type_of(value), parts_of(r, value));
}
static Block new_block(const Rewriter *r, Block old) { return map_get(&r->blocks, old).pointer; }

static ValueList select_parts(Value test, ValueList yes, ValueList no) {
    ValueList parts = {0};
    for (size_t i = 0; i < yes.count; i++) PUSH(parts, ir_select(test, yes.at[i], no.at[i]));
    return parts;
}

/* Where, among the parts of its first operand, lies the member that an instruction inserts or extracts. */
static size_t first_part_of_member(Value instruction) {
    Type type = type_of(operand(instruction, 0));
    if (is_vector(type))
        return constant_operand(instruction, operand_count(instruction) - 1) * part_types(lane_type(type)).count;
    size_t start = 0;
    for (unsigned depth = 0; depth < LLVMGetNumIndices(instruction); depth++) {
        unsigned index = LLVMGetIndices(instruction)[depth];
        if (is_array(type)) start += index * part_types(member_type(type, 0)).count;
        for (unsigned i = 0; is_struct(type) && i < index; i++) start += part_types(member_type(type, i)).count;
        type = member_type(type, index);
    }
    return start;
}

static ValueList insert_member(const Rewriter *r, Value instruction) {
    ValueList parts = append(NO_VALUES, parts_of(r, operand(instruction, 0)));
    Value *next = parts.at + first_part_of_member(instruction);
    ValueList member = parts_of(r, operand(instruction, 1));
    EACH(part, member) *next++ = *part;
    return parts;
}

static ValueList extract_member(const Rewriter *r, Value instruction) {
    Value *first = parts_of(r, operand(instruction, 0)).at + first_part_of_member(instruction);
    return (ValueList){first, part_types(type_of(instruction)).count, 0};
}

/* Conversions between halves and integers go through float, which drivers handle better. */
static ValueList rewrite_cast(const Rewriter *r, Value cast) {
    LLVMOpcode opcode = opcode_of(cast);
    Value from = operand(cast, 0);
    Type to = type_of(cast);
    unsigned bits = bits_of(to);
    if (has_limbs(to) && has_limbs(type_of(from)) && opcode == LLVMBitCast) return parts_of(r, from);
    switch (opcode) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return parts_of_integer(integer_resize(integer_of(r, from), bits, opcode == LLVMSExt));
    case LLVMUIToFP:
    case LLVMSIToFP: {
        Value number = ir_cast(opcode, integer_scalar(integer_of(r, from), opcode == LLVMSIToFP), to == f16 ? f32 : to);
        return only(LLVMBuildFPCast(builder(), number, to, ""));
    }
    case LLVMFPToUI:
    case LLVMFPToSI: {
        Value x = type_of(from) == f16 ? ir_cast(LLVMFPExt, scalar_of(r, from), f32) : scalar_of(r, from);
        return parts_of_integer(integer_resize(integer_of_bits(ir_cast(opcode, x, limb_type(bits))), bits, false));
    }
    case LLVMIntToPtr: return only(scalar_of_bits(integer_resize(integer_of(r, from), 64, false), to));
    default:
        if (has_limbs(to)) return parts_of_integer(integer_resize(integer_of_bits(scalar_of(r, from)), bits, false));
        return only(has_limbs(type_of(from)) ? scalar_of_bits(integer_of(r, from), to)
                                             : ir_cast(opcode, scalar_of(r, from), to));
    }
}

static Value clone_with_parts(const Rewriter *r, Value instruction) {
    Value copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < operand_count(copy); i++)
        if (!LLVMIsAConstant(operand(copy, i))) LLVMSetOperand(copy, i, scalar_of(r, operand(copy, i)));
    LLVMInsertIntoBuilder(builder(), copy);
    return copy;
}

static bool has_legal_types(Value instruction, bool allows_booleans) {
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        Type type = type_of(operand(instruction, i));
        if (!is_legal(type) || (type == i1 && !allows_booleans)) return false;
    }
    return true;
}

static ValueList rewrite_arithmetic(const Rewriter *r, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (has_legal_types(instruction, opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor))
        return only(clone_with_parts(r, instruction));
    if (!is_integer(type_of(operand(instruction, 0)))) bug_at(instruction, "arithmetic on an unknown type");
    Integer a = integer_of(r, operand(instruction, 0)), b = integer_of(r, operand(instruction, 1));
    if (opcode == LLVMICmp) return only(integer_compare(LLVMGetICmpPredicate(instruction), a, b));
    return parts_of_integer(integer_binary(opcode, a, b));
}

static Value rewrite_address(const Rewriter *r, Value step) {
    ValueList indices = {0};
    for (unsigned i = 1; i < operand_count(step); i++) {
        Value index = operand(step, i);
        PUSH(indices,
             type_of(index) == i32 ? scalar_of(r, index) : integer_resize(integer_of(r, index), 64, true).limbs.at[0]);
    }
    return LLVMBuildGEPWithNoWrapFlags(builder(), LLVMGetGEPSourceElementType(step), scalar_of(r, operand(step, 0)),
                                       indices.at, (unsigned)indices.count, "", LLVMGEPGetNoWrapFlags(step));
}

static ValueList rewrite_access(const Rewriter *r, Value access) {
    if (is_atomic_access(access)) {
        Value copy = clone_with_parts(r, access);
        if (!LLVMIsAAtomicCmpXchgInst(access)) return only(copy);
        Value old = LLVMBuildExtractValue(builder(), copy, 0, "");
        return append(only(old), VALUES(ir_compare(LLVMIntEQ, old, operand(copy, 1))));
    }
    Value address = scalar_of(r, address_of(access));
    if (LLVMIsALoadInst(access)) return load_parts(access, address);
    if (!LLVMIsUndef(operand(access, 0))) store_parts(access, address, parts_of(r, operand(access, 0)));
    return NO_VALUES;
}

static Value result_variable(size_t index, Type type) {
    return cell_variable(current_module(), format("nam.result.%zu.%s", index, LLVMPrintTypeToString(type)), type);
}

static ValueList rewrite_call(const Rewriter *r, Value call) {
    Value callee = map_get(&r->functions, callee_of(call)).pointer;
    if (!callee) {
        if (!callee_of(call) || !has_legal_types(call, true)) bug_at(call, "a call that no device can make");
        return only(clone_with_parts(r, call));
    }
    ValueList arguments = {0}, parts = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments = append(arguments, parts_of(r, operand(call, i)));
    Value first = ir_call(callee, arguments);
    TypeList types = part_types(type_of(call));
    for (size_t i = 0; i < types.count; i++) {
        Type stored = types.at[i] == i1 ? i32 : types.at[i];
        Value part = i ? ir_load(stored, result_variable(i, stored), 0) : first;
        PUSH(parts, i && types.at[i] == i1 ? ir_is_nonzero(part) : part);
    }
    return parts;
}

static void rewrite_return(const Rewriter *r, Value exit) {
    ValueList parts = operand_count(exit) ? parts_of(r, operand(exit, 0)) : NO_VALUES;
    for (size_t i = 1; i < parts.count; i++) {
        Value part = type_of(parts.at[i]) == i1 ? ir_resize(parts.at[i], i32) : parts.at[i];
        ir_store(part, result_variable(i, type_of(part)), 0);
    }
    parts.count ? LLVMBuildRet(builder(), parts.at[0]) : LLVMBuildRetVoid(builder());
}

/* A selector of more than 32 bits becomes the index of its case: wide switches are unreliable in drivers. */
static void rewrite_switch(const Rewriter *r, Value old) {
    Integer selector = integer_of(r, operand(old, 0));
    unsigned count = LLVMGetNumSuccessors(old);
    bool is_wide = selector.bits > 32;
    Value narrow = is_wide ? ir_i32(0) : selector.limbs.at[0];
    for (unsigned i = 1; is_wide && i < count; i++)
        narrow = ir_select(integer_compare(LLVMIntEQ, selector, integer_of(r, case_value(old, i))), ir_i32(i), narrow);
    Value choice = LLVMBuildSwitch(builder(), narrow, new_block(r, LLVMGetSuccessor(old, 0)), count);
    for (unsigned i = 1; i < count; i++)
        LLVMAddCase(choice, is_wide ? ir_i32(i) : ir_resize(case_value(old, i), i32),
                    new_block(r, LLVMGetSuccessor(old, i)));
}

static void rewrite_terminator(const Rewriter *r, Value old) {
    if (LLVMIsAReturnInst(old)) return rewrite_return(r, old);
    if (LLVMIsASwitchInst(old)) return rewrite_switch(r, old);
    if (LLVMIsAUnreachableInst(old))
        LLVMBuildUnreachable(builder());
    else if (!LLVMIsABranchInst(old))
        bug_at(old, "an unknown terminator");
    else if (!LLVMIsConditional(old))
        ir_jump(new_block(r, LLVMGetSuccessor(old, 0)));
    else
        ir_branch(scalar_of(r, LLVMGetCondition(old)), new_block(r, LLVMGetSuccessor(old, 0)),
                  new_block(r, LLVMGetSuccessor(old, 1)));
    if (has_loop_hint(block_of(old), ROLLED_FOR_A_REASON)) keep_rolled(current_block());
}

static ValueList new_phis(Type type) {
    TypeList types = part_types(type);
    ValueList phis = {0};
    EACH(part, types) PUSH(phis, ir_phi(*part));
    return phis;
}

static ValueList freeze_parts(ValueList parts) {
    ValueList frozen = {0};
    EACH(part, parts) PUSH(frozen, LLVMIsUndef(*part) ? LLVMConstNull(type_of(*part)) : *part);
    return frozen;
}

static ValueList rewrite(const Rewriter *r, Value old) {
    if (is_access(old)) return rewrite_access(r, old);
    if (LLVMIsACastInst(old)) return rewrite_cast(r, old);
    switch (opcode_of(old)) {
    case LLVMPHI: return new_phis(type_of(old));
    case LLVMCall: return rewrite_call(r, old);
    case LLVMAlloca:
    case LLVMFence: return only(ir_clone(old));
    case LLVMGetElementPtr: return only(rewrite_address(r, old));
    case LLVMFreeze: return freeze_parts(parts_of(r, operand(old, 0)));
    case LLVMSelect:
        return select_parts(scalar_of(r, operand(old, 0)), parts_of(r, operand(old, 1)), parts_of(r, operand(old, 2)));
    case LLVMExtractValue:
    case LLVMExtractElement: return extract_member(r, old);
    case LLVMInsertValue:
    case LLVMInsertElement: return insert_member(r, old);
    default: return rewrite_arithmetic(r, old);
    }
}

static void fill_phi(const Rewriter *r, Value old) {
    ValueList phis = parts_of(r, old);
    for (unsigned i = 0; i < LLVMCountIncoming(old); i++) {
        Block from = new_block(r, LLVMGetIncomingBlock(old, i));
        if (!from) continue; /* unreachable */
        ValueList parts = parts_of(r, LLVMGetIncomingValue(old, i));
        for (size_t part = 0; part < phis.count; part++) add_incoming(phis.at[part], parts.at[part], from);
    }
}

static void rewrite_function(Rewriter *r, Value old, Value function) {
    for (unsigned i = 0, next = 0; i < LLVMCountParams(old); i++) {
        ValueList parts = {0};
        for (size_t n = part_types(type_of(LLVMGetParam(old, i))).count; n; n--)
            PUSH(parts, LLVMGetParam(function, next++));
        define(r, LLVMGetParam(old, i), parts);
    }
    FlowGraph flow = flow_graph_of(old);
    NodeList order = reverse_postorder(&flow.graph, 0);
    EACH(node, order) map_at(&r->blocks, flow.blocks.at[*node])->pointer = append_block(function);
    EACH(node, order) {
        insert_at_end(new_block(r, flow.blocks.at[*node]));
        EACH_INSTRUCTION(instruction, flow.blocks.at[*node]) {
            if (LLVMIsATerminatorInst(instruction))
                rewrite_terminator(r, instruction);
            else
                define(r, instruction, rewrite(r, instruction));
        }
    }
    EACH(node, order)
        EACH_PHI(phi, flow.blocks.at[*node]) fill_phi(r, phi);
}

/* Takes the old function's name and linkage, and leaves it for globaldce. */
static Value declare_legal(Module module, Value old) {
    TypeList parameters = {0}, results = part_types(return_type(old));
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        parameters = append_part_types(parameters, type_of(LLVMGetParam(old, i)));
    Type type =
        LLVMFunctionType(results.count ? results.at[0] : void_type, parameters.at, (unsigned)parameters.count, 0);
    const char *name = format("%s", name_of(old));
    rename_value(old, "");
    Value function = LLVMAddFunction(module, name, type);
    LLVMSetLinkage(function, LLVMGetLinkage(old));
    LLVMSetLinkage(old, LLVMInternalLinkage);
    add_attribute(function, "convergent");
    add_attribute(function, "nounwind");
    return function;
}

void legalize(Kernel *nam) {
    expose_constants(nam->module, false);
    Rewriter r = {0};
    ValueList old_functions = {0};
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) PUSH(old_functions, function);
    EACH(old, old_functions) map_at(&r.functions, *old)->pointer = declare_legal(nam->module, *old);
    EACH(old, old_functions) rewrite_function(&r, *old, map_get(&r.functions, *old).pointer);
}
