/* Scalarisation. What has no vector form runs for one lane after another: calls, atomics, and some gathers and
 * scatters. */
#include "cpu/vectorize/gang_builder.h"

static Type result_type(Value instruction) {
    return LLVMIsAAtomicCmpXchgInst(instruction) ? accessed_type(instruction) : type_of(instruction);
}

Value spill_slot(GangBuilder *g, unsigned index, Type type) {
    MapValue own = {0}, *slot = index < SPILL_SLOTS ? map_at(&g->spills[index], type) : &own;
    if (!slot->pointer) set_flag(slot->pointer = ir_variable(type), TEMPORARY);
    return slot->pointer;
}

/* A vector of i1 is packed in memory. */
static Type spilled_type(Type scalar) { return scalar == i1 ? i8 : scalar; }

static Value lane_in(Value slot, Type scalar, Value lane) {
    return LLVMBuildGEP2(builder(), spilled_type(scalar), slot, &lane, 1, "");
}

static Value convert(Value value, Type to) { return type_of(value) == to ? value : ir_resize(value, to); }

Value spill_value(GangBuilder *g, unsigned index, Value value) {
    if (shape_of(g->shapes, value).kind == SHAPE_EXACT) return NULL;
    Type vector = LLVMVectorType(spilled_type(type_of(value)), g->lanes);
    Value slot = spill_slot(g, index, vector);
    ir_store(convert(vector_of(g, value), vector), slot, 0);
    return slot;
}

Value lane_of(const GangBuilder *g, Value value, Value spilled, Value lane) {
    Type type = type_of(value);
    if (spilled) return convert(ir_load(spilled_type(type), lane_in(spilled, type, lane), 0), type);
    int64_t stride = shape_of(g->shapes, value).stride;
    return stride ? add_offset(scalar_of(g, value), ir_mul(lane, ir_i64(stride))) : scalar_of(g, value);
}

LaneLoop open_lane_loop(const GangBuilder *g) {
    Value all = ir_resize(lane_bits(g, active_lanes(g)), i64);
    Block before = current_block(), body = following_block();
    ir_jump(body);
    insert_at_end(body);
    Value left = ir_phi(i64), rest = ir_and(left, ir_sub(left, ir_i64(1)));
    LLVMAddIncoming(left, (Value[]){all, rest}, (Block[]){before, body}, 2);
    return (LaneLoop){ir_llvm_intrinsic("cttz", i64, VALUES(left, ir_int(i1, 1))), rest, body};
}

void close_lane_loop(LaneLoop loop) {
    Block after = following_block();
    ir_branch(ir_is_zero(loop.rest), after, loop.body);
    insert_at_end(after);
}

static Value copy_with(Value instruction, const Value *operands) {
    Value copy = ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++) LLVMSetOperand(copy, i, operands[i]);
    if (!LLVMIsAAtomicCmpXchgInst(copy)) return copy;
    LLVMSetWeak(copy, false);
    return LLVMBuildExtractValue(builder(), copy, 0, "");
}

Value run_each_lane(GangBuilder *g, Value instruction) {
    Type type = result_type(instruction);
    Type vector = LLVMGetFirstUse(instruction) ? LLVMVectorType(spilled_type(type), g->lanes) : NULL;
    unsigned count = operand_count(instruction);
    Value *operands = NEW_ARRAY(Value, count), results = vector ? spill_slot(g, 0, vector) : NULL;
    for (unsigned i = 0; i < count; i++) operands[i] = spill_value(g, i + 1, operand(instruction, i));
    LaneLoop loop = open_lane_loop(g);
    for (unsigned i = 0; i < count; i++) operands[i] = lane_of(g, operand(instruction, i), operands[i], loop.lane);
    Value copy = copy_with(instruction, operands);
    if (results) ir_store(convert(copy, spilled_type(type)), lane_in(results, type, loop.lane), 0);
    close_lane_loop(loop);
    return vector ? promote(g, convert(ir_load(vector, results, 0), LLVMVectorType(type, g->lanes))) : NULL;
}

Value run_every_lane(GangBuilder *g, Value instruction) {
    Value *results = NEW_ARRAY(Value, g->lanes), *operands = NEW_ARRAY(Value, operand_count(instruction));
    Map spilled = {0};
    for (unsigned lane = 0; lane < g->lanes; lane++) {
        for (unsigned i = 0; i < operand_count(instruction); i++)
            operands[i] = scalar_lane(g, instruction, &spilled, operand(instruction, i), lane);
        results[lane] = copy_with(instruction, operands);
    }
    if (!LLVMGetFirstUse(instruction)) return NULL;
    return promote(g, ir_gather(LLVMVectorType(result_type(instruction), g->lanes), results));
}
