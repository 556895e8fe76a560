/* Arithmetic for a gang. A value with a stride is computed for lane 0 alone, and spread over the lanes only where a
 * vector is needed. No new instruction promises not to wrap, since idle lanes may. */
#include "cpu/vectorize/widener.h"

#include "analysis/address.h"
#include "cpu/vectorize/shuffles.h"
#include "cpu/vectorize/vectorize.h"
#include "ir/build.h"

Block following_block(void) {
    Block next = LLVMGetNextBasicBlock(current_block());
    return next ? block_before(next) : append_block(LLVMGetBasicBlockParent(current_block()));
}

void branch_mostly(Value test, Block usual, Block rare) {
    static const char name[] = "branch_weights";
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, name, sizeof name - 1),
                                LLVMValueAsMetadata(ir_i32(100)), LLVMValueAsMetadata(ir_i32(1))};
    LLVMSetMetadata(ir_branch(test, usual, rare), metadata_kind("prof"),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, COUNT_OF(fields))));
}

Value widen_either(Widener *w, Value instruction, Value test, Widening *usual, Widening *rare) {
    if (!test) return usual(w, instruction);
    Block after = following_block(), rarely = following_block(), usually = following_block();
    branch_mostly(test, usually, rarely);
    Block ends[2];
    Value results[2];
    for (int way = 0; way < 2; way++) {
        insert_at_end(way ? rarely : usually);
        results[way] = (way ? rare : usual)(w, instruction);
        ends[way] = current_block();
        ir_jump(after);
    }
    insert_at_end(after);
    if (!LLVMGetFirstUse(instruction)) return NULL;
    Value phi = ir_phi(type_of(results[0]));
    LLVMAddIncoming(phi, results, ends, 2);
    return phi;
}

WideValue wide_of(const Widener *w, Value value) {
    const WideValue *known = map_get(&w->values, value).pointer;
    return known ? *known : (WideValue){.scalar = value};
}

void define(Widener *w, Value value, WideValue wide) {
    WideValue *kept = map_at(&w->values, value)->pointer = NEW(WideValue);
    *kept = wide;
}

Type kept_type(const Widener *w, Type scalar) {
    return LLVMVectorType(scalar == i1 && !w->isa->has_mask_registers ? i32 : scalar, w->lanes);
}

Value keep(const Widener *w, Value vector) {
    return lane_type(type_of(vector)) == i1 ? ir_resize_signed(vector, kept_type(w, i1)) : vector;
}

Value test_of(Value truths) {
    if (lane_type(type_of(truths)) == i1) return truths;
    return ir_compare(LLVMIntSLT, truths, LLVMConstNull(type_of(truths)));
}

Value splat(const Widener *w, Value scalar) {
    Value poison = LLVMGetPoison(LLVMVectorType(type_of(scalar), w->lanes));
    Value first = LLVMBuildInsertElement(builder(), poison, scalar, ir_i32(0), "");
    return LLVMBuildShuffleVector(builder(), first, poison, LLVMConstNull(LLVMVectorType(i32, w->lanes)), "");
}

Value lane_steps(const Widener *w, Type type, int64_t stride) {
    Value *steps = NEW_ARRAY(Value, w->lanes);
    for (unsigned lane = 0; lane < w->lanes; lane++) steps[lane] = ir_resize_signed(ir_i64(stride * lane), type);
    return LLVMConstVector(steps, w->lanes);
}

Value add_offset(Value number_or_pointer, Value offset) {
    if (is_pointer(lane_type(type_of(number_or_pointer)))) return ir_offset(number_or_pointer, offset);
    return ir_add(number_or_pointer, ir_resize_signed(offset, type_of(number_or_pointer)));
}

Value spread(const Widener *w, Value scalar, int64_t stride) {
    Type type = type_of(scalar);
    if (!stride) return splat(w, scalar);
    if (is_pointer(type)) return ir_offset(scalar, lane_steps(w, i32, stride));
    return ir_add(splat(w, scalar), lane_steps(w, type, stride));
}

Value kept_vector(const Widener *w, Value value) {
    WideValue wide = wide_of(w, value);
    if (wide.vector) return wide.vector;
    if (type_of(value) == i1) return splat(w, ir_resize_signed(wide.scalar, lane_type(kept_type(w, i1))));
    return spread(w, wide.scalar, shape_of(w->shapes, value).stride);
}

Value vector_of(const Widener *w, Value value) {
    return type_of(value) == i1 ? test_of(kept_vector(w, value)) : kept_vector(w, value);
}

Value active_lanes(const Widener *w) { return w->mask.lanes ? w->mask.lanes : LLVMConstAllOnes(kept_type(w, i1)); }

/* An idle lane's truth may be poison. */
Value active_and(const Widener *w, Value truths) {
    return w->mask.lanes ? ir_and(w->mask.lanes, ir_freeze(truths)) : truths;
}

Value lane_bits(const Widener *w, Value truths) {
    return ir_cast(LLVMBitCast, test_of(truths), integer_type(w->lanes));
}

Value any_lane(const Widener *w, Value truths) {
    if (w->isa->has_mask_registers) return ir_is_nonzero(lane_bits(w, truths));
    unsigned half = w->lanes / 2;
    Value low = take_lanes(truths, truths, half, 0, 1), high = take_lanes(truths, truths, half, (int)half, 1);
    return ir_is_nonzero(ir_cast(LLVMBitCast, test_of(ir_or(low, high)), integer_type(half)));
}

Value is_mask_full(const Widener *w) {
    if (!w->mask.lanes || w->mask.is_full) return w->mask.is_full;
    return ir_not(any_lane(w, ir_not(w->mask.lanes)));
}

Value both(Value test, Value other) { return test && other ? ir_and(test, other) : test ? test : other; }

void define_by_vector(Widener *w, Value value, Value vector) {
    Shape s = shape_of(w->shapes, value);
    WideValue wide = {.vector = vector};
    if (s.kind == SHAPE_MEASURED) {
        wide.scalar = ir_freeze(ir_lane(vector, 0));
        Value differs = keep(w, ir_compare(LLVMIntNE, vector, spread(w, wide.scalar, s.stride)));
        wide.holds = ir_not(any_lane(w, active_and(w, differs)));
    }
    define(w, value, wide);
}

static Value scalar_operand(const Widener *w, Value user, unsigned index) {
    return wide_of(w, operand(user, index)).scalar;
}

static Value copy_as_scalar(const Widener *w, Value instruction) {
    Value copy = ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(copy); i++) LLVMSetOperand(copy, i, scalar_operand(w, instruction, i));
    return copy;
}

/* Uniform terms come first, and a narrow index stays narrow: both make gathers cheaper. A scalar's constant offset
 * comes last, where it is free. */
static Value build_address(const Widener *w, Value step, bool as_vector) {
    AddressSum sum = sum_of_operands(step);
    bool has_scalar_base = !as_vector || is_uniform(shape_of(w->shapes, sum.base));
    Value address = has_scalar_base ? wide_of(w, sum.base).scalar : vector_of(w, sum.base);
    if (sum.offset && as_vector) address = ir_offset(address, ir_i64(sum.offset));
    for (int is_late = 0; is_late < 2; is_late++) {
        EACH(term, sum.terms) {
            if (is_uniform(shape_of(w->shapes, term->index)) == is_late) continue;
            Value index = as_vector && is_late ? vector_of(w, term->index) : wide_of(w, term->index).scalar;
            address = LLVMBuildGEP2(builder(), LLVMArrayType2(i8, (uint64_t)term->scale), address, &index, 1, "");
        }
    }
    if (as_vector) return is_vector(type_of(address)) ? address : splat(w, address);
    return sum.offset ? ir_offset(address, ir_i64(sum.offset)) : address;
}

Value first_lane(const Widener *w, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMGetElementPtr) return build_address(w, instruction, false);
    bool is_arithmetic = LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || opcode == LLVMICmp;
    if (!is_arithmetic) return copy_as_scalar(w, instruction);
    Value a = scalar_operand(w, instruction, 0);
    if (opcode == LLVMICmp) return ir_compare(LLVMGetICmpPredicate(instruction), a, scalar_operand(w, instruction, 1));
    if (LLVMIsACastInst(instruction)) return ir_cast(opcode, a, type_of(instruction));
    /* An idle lane 0 need not have disjoint bits. */
    bool adds = opcode == LLVMOr && LLVMGetIsDisjoint(instruction);
    return ir_binary(adds ? LLVMAdd : opcode, a, scalar_operand(w, instruction, 1));
}

Value stride_holds(const Widener *w, Value instruction) {
    Value holds = NULL;
    for (unsigned i = 0; i < operand_count(instruction); i++)
        holds = both(holds, wide_of(w, operand(instruction, i)).holds);
    WrapRule rule = wrap_rule_of(w->shapes, instruction);
    if (!rule.bits) return holds ? holds : ir_int(i1, 1);
    Type low = integer_type(rule.bits);
    Value highest = ir_low_bits(low, rule.bits - rule.is_signed);
    Value span = ir_resize(ir_i64(shape_of(w->shapes, operand(instruction, 0)).stride * (w->lanes - 1)), low);
    Value first = ir_resize(scalar_operand(w, instruction, 0), low);
    return both(holds, ir_compare(rule.is_signed ? LLVMIntSLE : LLVMIntULE, first, ir_sub(highest, span)));
}

/* NULL if it has no vector form. */
static Value widen_intrinsic(const Widener *w, Value call) {
    static const char *const families[] = {"fma",        "sqrt",      "fabs",      "floor",  "ceil",
                                           "trunc",      "rint",      "minnum",    "maxnum", "ctpop",
                                           "bitreverse", "nearbyint", "roundeven", "ctlz",   "cttz"};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!is_llvm_intrinsic(call, families[i])) continue;
        ValueList arguments = arguments_of(call);
        EACH(argument, arguments) *argument = type_of(*argument) == i1 ? ir_int(i1, 0) : vector_of(w, *argument);
        return ir_llvm_intrinsic(families[i], kept_type(w, type_of(call)), arguments);
    }
    return NULL;
}

static Value widen_binary(const Widener *w, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Value a = operand(instruction, 0), b = operand(instruction, 1);
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
        return ir_binary(opcode, kept_vector(w, a), kept_vector(w, b));
    return keep(w, ir_binary(opcode, vector_of(w, a), vector_of(w, b)));
}

static Value widen_select(const Widener *w, Value select) {
    Value test = operand(select, 0);
    return ir_select(is_uniform(shape_of(w->shapes, test)) ? wide_of(w, test).scalar : vector_of(w, test),
                     kept_vector(w, operand(select, 1)), kept_vector(w, operand(select, 2)));
}

/* A compare-and-swap stands for the value that it found. */
static Value widen_swap_result(const Widener *w, Value extract) {
    Value swap = operand(extract, 0), found = wide_of(w, swap).vector;
    return LLVMGetIndices(extract)[0] ? keep(w, ir_compare(LLVMIntEQ, found, vector_of(w, operand(swap, 1)))) : found;
}

static Value widen_operation(Widener *w, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (is_division(instruction)) return widen_division(w, instruction);
    if (LLVMIsABinaryOperator(instruction)) return widen_binary(w, instruction);
    if (LLVMIsACastInst(instruction)) return widen_cast(w, instruction);
    Value a = operand(instruction, 0);
    switch (opcode) {
    case LLVMGetElementPtr: return build_address(w, instruction, true);
    case LLVMSelect: return widen_select(w, instruction);
    case LLVMExtractValue: return widen_swap_result(w, instruction);
    case LLVMFNeg: return LLVMBuildFNeg(builder(), vector_of(w, a), "");
    case LLVMFreeze: return ir_freeze(kept_vector(w, a));
    case LLVMICmp: return widen_comparison(w, instruction);
    case LLVMFCmp:
        return keep(w, LLVMBuildFCmp(builder(), LLVMGetFCmpPredicate(instruction), vector_of(w, a),
                                     vector_of(w, operand(instruction, 1)), ""));
    default: break;
    }
    Value result = widen_intrinsic(w, instruction);
    return result ? result : run_each_lane(w, instruction);
}

static void widen_failure(Widener *w, Value call) {
    Value failing = active_and(w, kept_vector(w, operand(call, 0))), bits = lane_bits(w, failing);
    Block goes_on = following_block(), fails = following_block();
    branch_mostly(ir_is_zero(bits), goes_on, fails);
    insert_at_end(fails);
    Value lane = ir_llvm_intrinsic("cttz", type_of(bits), VALUES(bits, ir_int(i1, 1)));
    Value site = LLVMBuildExtractElement(builder(), vector_of(w, operand(call, 2)), lane, "");
    Value index = add_offset(scalar_operand(w, call, 3), ir_resize(lane, i64));
    ir_call_to(INTRINSIC_FAIL_CELL, VALUES(scalar_operand(w, call, 1), site, index));
    LLVMBuildUnreachable(builder());
    insert_at_end(goes_on);
}

static void widen_value(Widener *w, Value instruction) {
    Shape s = shape_of(w->shapes, instruction);
    WideValue wide = {.scalar = w->run ? known_in_run(w, instruction) : NULL};
    if (wide.scalar) return define(w, instruction, wide);
    if (s.kind <= SHAPE_GUESSED) wide.scalar = first_lane(w, instruction);
    if (s.kind == SHAPE_GUESSED) wide.holds = stride_holds(w, instruction);
    if (s.kind != SHAPE_EXACT) wide.vector = widen_operation(w, instruction);
    Value made = wide.vector ? wide.vector : wide.scalar;
    bool is_new = made && opcode_of(made) == opcode_of(instruction) && LLVMIsAInstruction(made);
    if (is_new && LLVMCanValueUseFastMathFlags(instruction))
        LLVMSetFastMathFlags(made, LLVMGetFastMathFlags(instruction));
    if (s.kind == SHAPE_MEASURED)
        define_by_vector(w, instruction, wide.vector);
    else
        define(w, instruction, wide);
}

void widen_instruction(Widener *w, Value instruction) {
    if (is_access(instruction)) {
        widen_access(w, instruction);
    } else if (LLVMIsAAllocaInst(instruction)) {
        Value object = ir_variable(LLVMGetAllocatedType(instruction));
        LLVMSetAlignment(object, LLVMGetAlignment(instruction));
        define(w, instruction, (WideValue){.scalar = object});
    } else if (is_call_to(instruction, INTRINSIC_LANE)) {
        define(w, instruction, (WideValue){.scalar = ir_i64(0)});
    } else if (is_call_to(instruction, INTRINSIC_FAIL_IF)) {
        widen_failure(w, instruction);
    } else if (is_call_to(instruction, INTRINSIC_IS_FULL)) {
        define(w, instruction, (WideValue){.scalar = w->mask.lanes ? is_mask_full(w) : ir_int(i1, 1)});
    } else if (is_call_to(instruction, INTRINSIC_IN_EVERY_LANE)) {
        define(w, instruction, (WideValue){.scalar = holds_in_every_lane(w, operand(instruction, 0))});
    } else if (is_collective(instruction) || is_call_to(instruction, INTRINSIC_YIELD)) {
        ir_clone(instruction);
    } else if (type_of(instruction) == void_type) {
        run_each_lane(w, instruction);
    } else {
        widen_value(w, instruction);
    }
}
