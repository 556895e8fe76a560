/* Arithmetic for a gang. A value with a stride is computed for lane 0 alone, and expanded to all the lanes only where a
 * vector is needed. No new instruction promises not to wrap, since idle lanes may. */
#include "cpu/vectorize/gang_builder.h"

#include "analysis/address.h"

static Value scalar_operand(const GangBuilder *g, Value user, unsigned index) {
    return scalar_of(g, operand(user, index));
}

static Value copy_as_scalar(const GangBuilder *g, Value instruction) {
    Value copy = ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(copy); i++) LLVMSetOperand(copy, i, scalar_operand(g, instruction, i));
    return copy;
}

/* Uniform terms come first, and a narrow index stays narrow: both make gathers cheaper. A scalar's constant offset
 * comes last, where it is free. */
static Value build_address(const GangBuilder *g, Value step, bool as_vector) {
    AddressSum sum = sum_of_operands(step);
    bool has_scalar_base = !as_vector || is_uniform(g->shapes, sum.base);
    Value address = has_scalar_base ? scalar_of(g, sum.base) : vector_of(g, sum.base);
    if (sum.offset && as_vector) address = ir_offset(address, ir_i64(sum.offset));
    for (int is_late = 0; is_late < 2; is_late++) {
        EACH(term, sum.terms) {
            if (is_uniform(g->shapes, term->index) == is_late) continue;
            Value index = as_vector && is_late ? vector_of(g, term->index) : scalar_of(g, term->index);
            address = LLVMBuildGEP2(builder(), LLVMArrayType2(i8, (uint64_t)term->scale), address, &index, 1, "");
        }
    }
    if (as_vector) return is_vector(type_of(address)) ? address : splat(g, address);
    return sum.offset ? ir_offset(address, ir_i64(sum.offset)) : address;
}

Value first_lane(const GangBuilder *g, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMGetElementPtr) return build_address(g, instruction, false);
    bool is_arithmetic = LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) || opcode == LLVMICmp;
    if (!is_arithmetic) return copy_as_scalar(g, instruction);
    Value a = scalar_operand(g, instruction, 0);
    if (opcode == LLVMICmp) return ir_compare(LLVMGetICmpPredicate(instruction), a, scalar_operand(g, instruction, 1));
    if (LLVMIsACastInst(instruction)) return ir_cast(opcode, a, type_of(instruction));
    /* An idle lane 0 need not have disjoint bits. */
    bool adds = opcode == LLVMOr && LLVMGetIsDisjoint(instruction);
    return ir_binary(adds ? LLVMAdd : opcode, a, scalar_operand(g, instruction, 1));
}

Value stride_holds(const GangBuilder *g, Value instruction) {
    Value holds = NULL;
    for (unsigned i = 0; i < operand_count(instruction); i++)
        holds = both(holds, gang_value(g, operand(instruction, i)).holds);
    WrapRule rule = wrap_rule_of(g->shapes, instruction);
    if (!rule.bits) return holds ? holds : ir_int(i1, 1);
    Type low = integer_type(rule.bits);
    Value highest = ir_low_bits(low, rule.bits - rule.is_signed);
    Value span = ir_resize(ir_i64(shape_of(g->shapes, operand(instruction, 0)).stride * (g->lanes - 1)), low);
    Value first = ir_resize(scalar_operand(g, instruction, 0), low);
    return both(holds, ir_compare(rule.is_signed ? LLVMIntSLE : LLVMIntULE, first, ir_sub(highest, span)));
}

/* NULL if it has no vector form. */
static Value vectorize_intrinsic(const GangBuilder *g, Value call) {
    static const char *const families[] = {"fma",        "sqrt",      "fabs",      "floor",  "ceil",
                                           "trunc",      "rint",      "minnum",    "maxnum", "ctpop",
                                           "bitreverse", "nearbyint", "roundeven", "ctlz",   "cttz"};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!is_llvm_intrinsic(call, families[i])) continue;
        ValueList arguments = arguments_of(call);
        EACH(argument, arguments) *argument = type_of(*argument) == i1 ? ir_int(i1, 0) : vector_of(g, *argument);
        return ir_llvm_intrinsic(families[i], vector_type(g, type_of(call)), arguments);
    }
    return NULL;
}

static Value vectorize_binary(const GangBuilder *g, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    Value a = operand(instruction, 0), b = operand(instruction, 1);
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
        return ir_binary(opcode, promoted_vector(g, a), promoted_vector(g, b));
    return promote(g, ir_binary(opcode, vector_of(g, a), vector_of(g, b)));
}

static Value vectorize_select(const GangBuilder *g, Value select) {
    Value test = operand(select, 0);
    return ir_select(is_uniform(g->shapes, test) ? scalar_of(g, test) : vector_of(g, test),
                     promoted_vector(g, operand(select, 1)), promoted_vector(g, operand(select, 2)));
}

/* A compare-and-swap stands for the value that it found. */
static Value vectorize_swap_result(const GangBuilder *g, Value extract) {
    Value swap = operand(extract, 0), found = gang_value(g, swap).vector;
    return LLVMGetIndices(extract)[0] ? promote(g, ir_compare(LLVMIntEQ, found, vector_of(g, operand(swap, 1))))
                                      : found;
}

static Value vectorize_operation(GangBuilder *g, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (is_division(instruction)) return vectorize_division(g, instruction);
    if (LLVMIsABinaryOperator(instruction)) return vectorize_binary(g, instruction);
    if (LLVMIsACastInst(instruction)) return vectorize_cast(g, instruction);
    Value a = operand(instruction, 0);
    switch (opcode) {
    case LLVMGetElementPtr: return build_address(g, instruction, true);
    case LLVMSelect: return vectorize_select(g, instruction);
    case LLVMExtractValue: return vectorize_swap_result(g, instruction);
    case LLVMFNeg: return LLVMBuildFNeg(builder(), vector_of(g, a), "");
    case LLVMFreeze: return ir_freeze(promoted_vector(g, a));
    case LLVMICmp: return vectorize_comparison(g, instruction);
    case LLVMFCmp:
        return promote(g, LLVMBuildFCmp(builder(), LLVMGetFCmpPredicate(instruction), vector_of(g, a),
                                        vector_of(g, operand(instruction, 1)), ""));
    default: break;
    }
    Value result = vectorize_intrinsic(g, instruction);
    return result ? result : run_each_lane(g, instruction);
}

static void vectorize_failure(GangBuilder *g, Value call) {
    Value failing = active_and(g, promoted_vector(g, operand(call, 0))), bits = lane_bits(g, failing);
    Block goes_on = following_block(), fails = following_block();
    bool is_for_all = is_uniform(g->shapes, operand(call, 0));
    branch_mostly(is_for_all ? ir_not(scalar_operand(g, call, 0)) : ir_is_zero(bits), goes_on, fails);
    insert_at_end(fails);
    Value lane = ir_llvm_intrinsic("cttz", type_of(bits), VALUES(bits, ir_int(i1, 1)));
    Value site = LLVMBuildExtractElement(builder(), vector_of(g, operand(call, 2)), lane, "");
    Value index = add_offset(scalar_operand(g, call, 3), ir_resize(lane, i64));
    ir_call_to(INTRINSIC_FAIL_CELL, VALUES(scalar_operand(g, call, 1), site, index));
    LLVMBuildUnreachable(builder());
    insert_at_end(goes_on);
}

/* The runtime skips an update whose target is 0. */
static Value log_all_lanes(GangBuilder *g, Value call) {
    Value targets = vector_of(g, operand(call, 1)), values = vector_of(g, operand(call, 2));
    targets = ir_select(demote(active_lanes(g)), targets, LLVMConstNull(type_of(targets)));
    Value end = LLVMBuildUnreachable(builder());
    append_to_log(scalar_operand(g, call, 0), targets, values, end);
    insert_at_end(block_of(end));
    replace(end, NULL);
    return NULL;
}

static void vectorize_logging(GangBuilder *g, Value call) {
    Value bits = g->mask.lanes ? lane_bits(g, g->mask.lanes) : NULL;
    Value count = bits ? ir_llvm_intrinsic("ctpop", type_of(bits), VALUES(bits)) : NULL;
    Value is_dense = count ? ir_compare(LLVMIntUGE, count, ir_like(count, g->lanes * 3 / 4)) : NULL;
    emit_either(g, call, is_dense, log_all_lanes, run_each_lane);
}

static void vectorize_value(GangBuilder *g, Value instruction) {
    Shape s = shape_of(g->shapes, instruction);
    GangValue form = {.scalar = g->main_loop ? known_in_main_loop(g, instruction) : NULL};
    if (form.scalar) return define(g, instruction, form);
    if (s.kind <= SHAPE_IF_NO_WRAP) form.scalar = first_lane(g, instruction);
    if (s.kind == SHAPE_IF_NO_WRAP) form.holds = stride_holds(g, instruction);
    if (s.kind != SHAPE_EXACT) form.vector = vectorize_operation(g, instruction);
    Value made = form.vector ? form.vector : form.scalar;
    bool is_new = made && opcode_of(made) == opcode_of(instruction) && LLVMIsAInstruction(made);
    if (is_new && LLVMCanValueUseFastMathFlags(instruction))
        LLVMSetFastMathFlags(made, LLVMGetFastMathFlags(instruction));
    if (s.kind == SHAPE_IF_CHECKED)
        define_by_vector(g, instruction, form.vector);
    else
        define(g, instruction, form);
}

void vectorize_instruction(GangBuilder *g, Value instruction) {
    if (vectorize_call(g, instruction)) return;
    if (is_access(instruction)) {
        vectorize_access(g, instruction);
    } else if (LLVMIsAAllocaInst(instruction)) {
        Value object = ir_variable(LLVMArrayType2(i8, object_size(instruction) * g->lanes));
        LLVMSetAlignment(object, LLVMGetAlignment(instruction));
        if (has_flag(instruction, TEMPORARY)) set_flag(object, TEMPORARY);
        define(g, instruction, (GangValue){.scalar = object});
    } else if (is_call_to(instruction, INTRINSIC_LANE)) {
        define(g, instruction, (GangValue){.scalar = ir_i64(0)});
    } else if (is_call_to(instruction, INTRINSIC_LANE_COUNT)) {
        define(g, instruction, (GangValue){.scalar = ir_i64(g->lanes)});
    } else if (is_call_to(instruction, INTRINSIC_FAIL_IF)) {
        vectorize_failure(g, instruction);
    } else if (is_call_to(instruction, INTRINSIC_IS_FULL)) {
        define(g, instruction, (GangValue){.scalar = g->mask.lanes ? is_mask_full(g) : ir_int(i1, 1)});
    } else if (is_call_to(instruction, INTRINSIC_IN_EVERY_LANE)) {
        define(g, instruction, (GangValue){.scalar = is_in_every_lane(g, operand(instruction, 0), true)});
    } else if (is_call_to(instruction, INTRINSIC_ALL_LANES)) {
        Value dissents = active_and(g, ir_not(promoted_vector(g, operand(instruction, 0))));
        define(g, instruction, (GangValue){.scalar = ir_not(any_lane(g, dissents))});
    } else if (is_call_to(instruction, INTRINSIC_READ_ROWS) || is_call_to(instruction, INTRINSIC_WRITE_ROWS)) {
        vectorize_row_move(g, instruction);
    } else if (is_call_to(instruction, INTRINSIC_PREFETCH_ROWS)) {
        prefetch_next_rows(g, instruction);
    } else if (is_call_to(instruction, INTRINSIC_LOG_UPDATE)) {
        vectorize_logging(g, instruction);
    } else if (is_collective(instruction) || is_call_to(instruction, INTRINSIC_YIELD)) {
        ir_clone(instruction);
    } else if (type_of(instruction) == void_type) {
        run_each_lane(g, instruction);
    } else {
        vectorize_value(g, instruction);
    }
}
