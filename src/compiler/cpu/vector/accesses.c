/* Memory accesses for a gang: one scalar access where the lanes share an address, one vector access where theirs lie
 * side by side, and otherwise a gather, a scatter or a loop over the lanes. Calls and atomics take that loop too. */
#include "cpu/vector/widener.h"

#include "ir/build.h"

#include <string.h>

static Type result_type(Value instruction) {
    return LLVMIsAAtomicCmpXchgInst(instruction) ? accessed_type(instruction) : type_of(instruction);
}

/* Memory through which a loop reaches the lanes of a vector. The first few operands of all instructions share theirs.
 */
static Value spill_slot(widener *w, unsigned index, Type vector) {
    map_value own = {0}, *slot = index < SPILL_SLOTS ? map_at(&w->spills[index], vector) : &own;
    if (!slot->pointer) set_flag(slot->pointer = ir_variable(vector), TEMPORARY);
    return slot->pointer;
}

/* A vector of i1 is packed in memory. */
static Type spilled_type(Type scalar) { return scalar == i1 ? i8 : scalar; }

static Value lane_in(Value slot, Type scalar, Value lane) {
    return LLVMBuildGEP2(builder(), spilled_type(scalar), slot, &lane, 1, "");
}

static Value convert(Value value, Type to) { return type_of(value) == to ? value : ir_resize(value, to); }

static Value *spill_operands(widener *w, Value instruction) {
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

static Value operand_in_lane(const widener *w, Value value, Value slot, Value lane) {
    Type type = type_of(value);
    if (slot) return convert(ir_load(spilled_type(type), lane_in(slot, type, lane), 0), type);
    int64_t stride = shape_of(w->shapes, value).stride;
    return stride ? add_offset(wide_of(w, value).scalar, ir_mul(lane, ir_i64(stride))) : wide_of(w, value).scalar;
}

static void run_lane(const widener *w, Value instruction, const Value *slots, Value results, Value lane) {
    Value *operands = NEW_ARRAY(Value, operand_count(instruction));
    for (unsigned i = 0; i < operand_count(instruction); i++)
        operands[i] = operand_in_lane(w, operand(instruction, i), slots[i], lane);
    Value copy = ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++) LLVMSetOperand(copy, i, operands[i]);
    if (LLVMIsAAtomicCmpXchgInst(copy)) {
        LLVMSetWeak(copy, false);
        copy = LLVMBuildExtractValue(builder(), copy, 0, "");
    }
    if (results) ir_store(convert(copy, spilled_type(type_of(copy))), lane_in(results, type_of(copy), lane), 0);
}

Value run_each_lane(widener *w, Value instruction, Value truths) {
    Type type = result_type(instruction);
    Type vector = LLVMGetFirstUse(instruction) ? LLVMVectorType(spilled_type(type), w->lanes) : NULL;
    Value *slots = spill_operands(w, instruction), results = vector ? spill_slot(w, 0, vector) : NULL;
    Value all = truths ? ir_resize(lane_bits(w, truths), i64) : ir_low_bits(i64, w->lanes);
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

static Value call_masked(const widener *w, const char *name, Value access, Value address) {
    Type vector = LLVMVectorType(accessed_type(access), w->lanes), overloads[] = {vector, type_of(address)};
    Module module = LLVMGetGlobalParent(w->function);
    Value function = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, 2);
    Value align = ir_i32((int64_t)size_of(accessed_type(access))), test = test_of(active_lanes(w));
    Value call = LLVMIsALoadInst(access)
                     ? ir_call(function, VALUES(address, align, test, LLVMConstNull(vector)))
                     : ir_call(function, VALUES(vector_of(w, operand(access, 0)), address, align, test));
    copy_aliasing(access, call);
    return call;
}

static bool is_word(Value access) { return size_of(accessed_type(access)) >= 4; }

static Value access_anywhere(widener *w, Value access) {
    bool loads = LLVMIsALoadInst(access);
    if (!is_word(access) || (!loads && !w->target->has_mask_registers)) return run_each_lane(w, access, w->mask.lanes);
    return call_masked(w, loads ? "llvm.masked.gather" : "llvm.masked.scatter", access,
                       vector_of(w, address_of(access)));
}

static Value access_some_in_line(widener *w, Value access) {
    return call_masked(w, LLVMIsALoadInst(access) ? "llvm.masked.load" : "llvm.masked.store", access,
                       wide_of(w, address_of(access)).scalar);
}

static Value access_all_in_line(widener *w, Value access) {
    Value address = wide_of(w, address_of(access)).scalar;
    Value wide = LLVMIsALoadInst(access) ? ir_load(kept_type(w, type_of(access)), address, 1)
                                         : ir_store(vector_of(w, operand(access, 0)), address, 1);
    copy_aliasing(access, wide);
    return wide;
}

typedef Value access_method(widener *w, Value access);

/* Takes the first way if the test is true or NULL. */
static Value access_either(widener *w, Value access, Value test, access_method *usual, access_method *rare) {
    if (!test) return usual(w, access);
    Block after = following_block(), rarely = following_block(), usually = following_block();
    branch_mostly(test, usually, rarely);
    Block ends[2];
    Value results[2];
    for (int way = 0; way < 2; way++) {
        insert_at_end(way ? rarely : usually);
        results[way] = (way ? rare : usual)(w, access);
        ends[way] = current_block();
        ir_jump(after);
    }
    insert_at_end(after);
    if (!LLVMIsALoadInst(access)) return NULL;
    Value phi = ir_phi(type_of(results[0]));
    LLVMAddIncoming(phi, results, ends, 2);
    return phi;
}

static Value is_mask_full(const widener *w) {
    if (!w->mask.lanes || w->mask.is_full) return w->mask.is_full;
    return ir_is_zero(ir_not(lane_bits(w, w->mask.lanes)));
}

/* AVX2 masks only words, and some of its processors are slow to store them so. */
static Value access_in_line(widener *w, Value access) {
    Value holds = wide_of(w, address_of(access)).holds;
    if (w->mask.lanes && (w->target->has_mask_registers || (is_word(access) && LLVMIsALoadInst(access))))
        return access_either(w, access, holds, access_some_in_line, access_anywhere);
    return access_either(w, access, both(holds, is_mask_full(w)), access_all_in_line,
                         !holds && is_word(access) ? access_some_in_line : access_anywhere);
}

/* Of a value that differs, any lane's may win. */
static Value access_once(widener *w, Value access) {
    Value stored = NULL;
    if (!LLVMIsALoadInst(access) && is_uniform(shape_of(w->shapes, operand(access, 0)))) {
        stored = wide_of(w, operand(access, 0)).scalar;
    } else if (!LLVMIsALoadInst(access)) {
        Value bits = lane_bits(w, active_lanes(w));
        Value last =
            ir_sub(ir_like(bits, w->lanes - 1), ir_intrinsic("ctlz", type_of(bits), VALUES(bits, ir_int(i1, 1))));
        stored = LLVMBuildExtractElement(builder(), vector_of(w, operand(access, 0)), last, "");
    }
    Value copy = ir_clone(access);
    LLVMSetOperand(copy, address_index(access), wide_of(w, address_of(access)).scalar);
    if (stored) LLVMSetOperand(copy, 0, stored);
    return copy;
}

/* Cells that only count on one atomic add up among themselves first. */
static bool combine_additions(widener *w, Value update) {
    if (!LLVMIsAAtomicRMWInst(update) || LLVMGetFirstUse(update)) return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    if (operation != LLVMAtomicRMWBinOpAdd && operation != LLVMAtomicRMWBinOpSub) return false;
    Value amounts = vector_of(w, operand(update, 1));
    amounts = ir_select(test_of(active_lanes(w)), amounts, LLVMConstNull(type_of(amounts)));
    Value total = ir_intrinsic("vector.reduce.add", type_of(amounts), VALUES(amounts)), copy = ir_clone(update);
    LLVMSetOperand(copy, 0, wide_of(w, address_of(update)).scalar);
    LLVMSetOperand(copy, 1, total);
    return true;
}

void widen_access(widener *w, Value access) {
    bool loads = LLVMIsALoadInst(access), moves = loads || LLVMIsAStoreInst(access);
    bool shares_address = is_uniform(shape_of(w->shapes, address_of(access)));
    if (shares_address && moves) return define(w, access, (wide_value){.scalar = access_once(w, access)});
    if (shares_address && combine_additions(w, access)) return;
    Value vector;
    if (!moves || is_atomic_access(access) || LLVMGetVolatile(access) || (loads && !LLVMGetFirstUse(access)))
        vector = run_each_lane(w, access, w->mask.lanes);
    else
        vector = is_contiguous(w->shapes, access) ? access_in_line(w, access) : access_anywhere(w, access);
    define(w, access, (wide_value){.vector = vector});
}
