/* What has no vector form runs for one lane after another: calls, atomics, and the accesses that a target lacks. */
#include "cpu/vector/widener.h"

#include "ir/build.h"

static Type result_type(Value instruction) {
    return LLVMIsAAtomicCmpXchgInst(instruction) ? accessed_type(instruction) : type_of(instruction);
}

/* Memory through which a loop reaches the lanes of a vector. The first few operands of all instructions share theirs.
 */
static Value spill_slot(Widener *w, unsigned index, Type vector) {
    MapValue own = {0}, *slot = index < SPILL_SLOTS ? map_at(&w->spills[index], vector) : &own;
    if (!slot->pointer) set_flag(slot->pointer = ir_variable(vector), TEMPORARY);
    return slot->pointer;
}

/* A vector of i1 is packed in memory. */
static Type spilled_type(Type scalar) { return scalar == i1 ? i8 : scalar; }

static Value lane_in(Value slot, Type scalar, Value lane) {
    return LLVMBuildGEP2(builder(), spilled_type(scalar), slot, &lane, 1, "");
}

static Value convert(Value value, Type to) { return type_of(value) == to ? value : ir_resize(value, to); }

static Value *spill_operands(Widener *w, Value instruction) {
    Value *slots = NEW_ARRAY(Value, operand_count(instruction));
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        Value value = operand(instruction, i);
        if (shape_of(w->shapes, value).kind == SHAPE_EXACT) continue;
        Type vector = LLVMVectorType(spilled_type(type_of(value)), w->lanes);
        slots[i] = spill_slot(w, i + 1, vector);
        ir_store(convert(vector_of(w, value), vector), slots[i], 0);
    }
    return slots;
}

static Value exact_lane(const Widener *w, Value value, Value lane) {
    int64_t stride = shape_of(w->shapes, value).stride;
    return stride ? add_offset(wide_of(w, value).scalar, ir_mul(lane, ir_i64(stride))) : wide_of(w, value).scalar;
}

static Value copy_with(Value instruction, const Value *operands) {
    Value copy = ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++) LLVMSetOperand(copy, i, operands[i]);
    if (!LLVMIsAAtomicCmpXchgInst(copy)) return copy;
    LLVMSetWeak(copy, false);
    return LLVMBuildExtractValue(builder(), copy, 0, "");
}

static void run_lane(const Widener *w, Value instruction, const Value *slots, Value results, Value lane) {
    Value *operands = NEW_ARRAY(Value, operand_count(instruction));
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        Type type = type_of(operand(instruction, i));
        operands[i] = slots[i] ? convert(ir_load(spilled_type(type), lane_in(slots[i], type, lane), 0), type)
                               : exact_lane(w, operand(instruction, i), lane);
    }
    Value copy = copy_with(instruction, operands);
    if (results) ir_store(convert(copy, spilled_type(type_of(copy))), lane_in(results, type_of(copy), lane), 0);
}

Value run_each_lane(Widener *w, Value instruction) {
    Type type = result_type(instruction);
    Type vector = LLVMGetFirstUse(instruction) ? LLVMVectorType(spilled_type(type), w->lanes) : NULL;
    Value *slots = spill_operands(w, instruction), results = vector ? spill_slot(w, 0, vector) : NULL;
    Value all = ir_resize(lane_bits(w, active_lanes(w)), i64);
    Block before = current_block(), after = following_block(), loop = following_block();
    ir_jump(loop);
    insert_at_end(loop);
    Value left = ir_phi(i64), rest = ir_and(left, ir_sub(left, ir_i64(1)));
    run_lane(w, instruction, slots, results, ir_intrinsic("cttz", i64, VALUES(left, ir_int(i1, 1))));
    add_incoming(left, all, before);
    add_incoming(left, rest, loop);
    ir_branch(ir_is_zero(rest), after, loop);
    insert_at_end(after);
    return vector ? keep(w, convert(ir_load(vector, results, 0), LLVMVectorType(type, w->lanes))) : NULL;
}

Value run_every_lane(Widener *w, Value instruction) {
    Value *results = NEW_ARRAY(Value, w->lanes), *operands = NEW_ARRAY(Value, operand_count(instruction));
    for (unsigned lane = 0; lane < w->lanes; lane++) {
        for (unsigned i = 0; i < operand_count(instruction); i++)
            operands[i] = scalar_lane(w, instruction, operand(instruction, i), lane);
        results[lane] = copy_with(instruction, operands);
    }
    if (!LLVMGetFirstUse(instruction)) return NULL;
    return keep(w, ir_gather(LLVMVectorType(result_type(instruction), w->lanes), results));
}
