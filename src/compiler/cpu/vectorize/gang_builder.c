/* The forms of a gang's values and masks, and the branches between a usual case and a rare one. */
#include "cpu/vectorize/gang_builder.h"

Block following_block(void) {
    Block next = LLVMGetNextBasicBlock(current_block());
    return next ? block_before(next) : append_block(LLVMGetBasicBlockParent(current_block()));
}

void branch_mostly(Value test, Block usual, Block rare) { weigh_branch(ir_branch(test, usual, rare), 100, 1); }

Value emit_either(GangBuilder *g, Value instruction, Value test, Emission *usual, Emission *rare) {
    if (!test) return usual(g, instruction);
    Block after = following_block(), rarely = following_block(), usually = following_block();
    branch_mostly(test, usually, rarely);
    Block ends[2];
    Value results[2];
    for (int way = 0; way < 2; way++) {
        insert_at_end(way ? rarely : usually);
        results[way] = (way ? rare : usual)(g, instruction);
        ends[way] = current_block();
        ir_jump(after);
    }
    insert_at_end(after);
    if (!LLVMGetFirstUse(instruction)) return NULL;
    Value phi = ir_phi(type_of(results[0]));
    LLVMAddIncoming(phi, results, ends, 2);
    return phi;
}

GangValue gang_value(const GangBuilder *g, Value value) {
    const GangValue *known = map_get(&g->values, value).pointer;
    return known ? *known : (GangValue){.scalar = value};
}

void define(GangBuilder *g, Value value, GangValue form) {
    GangValue *noted = map_at(&g->values, value)->pointer = NEW(GangValue);
    *noted = form;
}

Type vector_type(const GangBuilder *g, Type scalar) {
    return LLVMVectorType(scalar == i1 && !g->isa->has_mask_registers ? i32 : scalar, g->lanes);
}

Value promote(const GangBuilder *g, Value vector) {
    return lane_type(type_of(vector)) == i1 ? ir_resize_signed(vector, vector_type(g, i1)) : vector;
}

Value demote(Value mask) {
    if (lane_type(type_of(mask)) == i1) return mask;
    return ir_compare(LLVMIntSLT, mask, LLVMConstNull(type_of(mask)));
}

Value splat(const GangBuilder *g, Value scalar) {
    Value poison = LLVMGetPoison(LLVMVectorType(type_of(scalar), g->lanes));
    Value first = LLVMBuildInsertElement(builder(), poison, scalar, ir_i32(0), "");
    return LLVMBuildShuffleVector(builder(), first, poison, LLVMConstNull(LLVMVectorType(i32, g->lanes)), "");
}

Value lane_steps(const GangBuilder *g, Type type, int64_t stride) {
    Value *steps = NEW_ARRAY(Value, g->lanes);
    for (unsigned lane = 0; lane < g->lanes; lane++) steps[lane] = ir_resize_signed(ir_i64(stride * lane), type);
    return LLVMConstVector(steps, g->lanes);
}

Value add_offset(Value number_or_pointer, Value offset) {
    if (is_pointer(lane_type(type_of(number_or_pointer)))) return ir_offset(number_or_pointer, offset);
    return ir_add(number_or_pointer, ir_resize_signed(offset, type_of(number_or_pointer)));
}

Value strided_vector(const GangBuilder *g, Value scalar, int64_t stride) {
    Type type = type_of(scalar);
    if (!stride) return splat(g, scalar);
    if (is_pointer(type)) return ir_offset(scalar, lane_steps(g, i32, stride));
    return ir_add(splat(g, scalar), lane_steps(g, type, stride));
}

Value promoted_vector(const GangBuilder *g, Value value) {
    GangValue form = gang_value(g, value);
    if (form.vector) return form.vector;
    if (type_of(value) == i1) return splat(g, ir_resize_signed(form.scalar, lane_type(vector_type(g, i1))));
    return strided_vector(g, form.scalar, shape_of(g->shapes, value).stride);
}

Value vector_of(const GangBuilder *g, Value value) {
    return type_of(value) == i1 ? demote(promoted_vector(g, value)) : promoted_vector(g, value);
}

Value active_lanes(const GangBuilder *g) {
    return g->mask.lanes ? g->mask.lanes : LLVMConstAllOnes(vector_type(g, i1));
}

/* An idle lane of the mask may be poison. */
Value active_and(const GangBuilder *g, Value mask) {
    return g->mask.lanes ? ir_and(g->mask.lanes, ir_freeze(mask)) : mask;
}

Value lane_bits(const GangBuilder *g, Value mask) { return ir_cast(LLVMBitCast, demote(mask), integer_type(g->lanes)); }

Value any_lane(const GangBuilder *g, Value mask) {
    if (g->isa->has_mask_registers) return ir_is_nonzero(lane_bits(g, mask));
    unsigned half = g->lanes / 2;
    Value low = take_lanes(mask, mask, half, 0, 1), high = take_lanes(mask, mask, half, (int)half, 1);
    return ir_is_nonzero(ir_cast(LLVMBitCast, demote(ir_or(low, high)), integer_type(half)));
}

Value is_mask_full(const GangBuilder *g) {
    if (!g->mask.lanes || g->mask.is_full) return g->mask.is_full;
    return ir_not(any_lane(g, ir_not(g->mask.lanes)));
}

Value both(Value test, Value other) { return test && other ? ir_and(test, other) : test ? test : other; }

/* Any lane, if none is active. */
static Value first_active_lane(const GangBuilder *g) {
    Value bits = lane_bits(g, g->mask.lanes);
    bits = ir_or(bits, ir_shl(ir_like(bits, 1), g->lanes - 1));
    return ir_llvm_intrinsic("cttz", type_of(bits), VALUES(bits, ir_int(i1, 1)));
}

void define_by_vector(GangBuilder *g, Value value, Value vector) {
    Shape s = shape_of(g->shapes, value);
    GangValue form = {.vector = vector};
    if (s.kind == SHAPE_IF_CHECKED) {
        Value lane = s.stride || !g->mask.lanes ? ir_i32(0) : first_active_lane(g);
        form.scalar = ir_freeze(LLVMBuildExtractElement(builder(), vector, lane, ""));
        Value differs = promote(g, ir_compare(LLVMIntNE, vector, strided_vector(g, form.scalar, s.stride)));
        form.holds = ir_not(any_lane(g, active_and(g, differs)));
    }
    define(g, value, form);
}
