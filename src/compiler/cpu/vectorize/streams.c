/* Finds the accesses that are streams, and whose elements may be read early or written late. */
#include "cpu/vectorize/streams.h"

#include "analysis/address.h"
#include "analysis/points_to.h"
#include "ir/build.h"

#include <stdlib.h>

enum { DEEPEST = 8, LARGEST_FACTOR = 64 };

/* In elements: the longest step of a stream that is read. */
enum { LONGEST_STEP = 4 };

/* The index of the only operand that changes in the loop, or -1. */
static int moving_operand(const Loop *loop, Value value) {
    int found = -1;
    for (unsigned i = 0; i < operand_count(value); i++) {
        if (!varies_in(loop, operand(value, i))) continue;
        if (found >= 0) return -1;
        found = (int)i;
    }
    return found;
}

static int64_t scale_in_address(Value step, int side) {
    AddressSum sum = sum_of_operands(step);
    EACH(term, sum.terms)
        if (term->index == operand(step, (unsigned)side)) return term->scale;
    return !side;
}

/* By how much a value changes when its moving operand does by 1, unless something wraps; or 0. */
static int64_t factor_of(Value value, int side) {
    int64_t number;
    switch (opcode_of(value)) {
    case LLVMGetElementPtr: return scale_in_address(value, side);
    case LLVMAdd:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc: return 1;
    case LLVMOr: return LLVMGetIsDisjoint(value) != 0;
    case LLVMSub: return side ? -1 : 1;
    case LLVMMul: return integer_constant(operand(value, 1), &number) ? number : 0;
    case LLVMShl: return integer_constant(operand(value, 1), &number) && (uint64_t)number < 8 ? 1 << number : 0;
    default: return 0;
    }
}

static int64_t if_small(int64_t number) { return number >= -LARGEST_FACTOR && number <= LARGEST_FACTOR ? number : 0; }

static int64_t step_of(const Loop *loop, Value value, int depth) {
    if (!depth || !varies_in(loop, value) || bits_of(type_of(value)) < 32) return 0;
    if (is_header_phi(loop, value)) {
        Induction variable = induction_of(loop, value);
        int64_t step;
        if (!variable.phi || !integer_constant(variable.step, &step)) return 0;
        return if_small(if_small(step) * if_small((int64_t)variable.unit));
    }
    int side = LLVMIsAPHINode(value) ? -1 : moving_operand(loop, value);
    if (side < 0) return 0;
    return if_small(if_small(factor_of(value, side)) * step_of(loop, operand(value, (unsigned)side), depth - 1));
}

/* No new instruction promises not to wrap, since the loop may end before that iteration. */
Value address_after(const Loop *loop, Value value, int64_t iterations) {
    if (is_header_phi(loop, value)) {
        Value offset = ir_i64(step_of(loop, value, 1) * iterations);
        if (!iterations) return value;
        return is_pointer(type_of(value)) ? ir_offset(value, offset) : ir_add(value, ir_resize(offset, type_of(value)));
    }
    ValueList operands = operands_of(value);
    Value *moving = &operands.at[moving_operand(loop, value)];
    *moving = address_after(loop, *moving, iterations);
    LLVMOpcode opcode = opcode_of(value);
    if (LLVMIsACastInst(value)) return ir_cast(opcode, *moving, type_of(value));
    if (opcode != LLVMGetElementPtr)
        return ir_binary(opcode == LLVMOr ? LLVMAdd : opcode, *operands.at, operands.at[1]);
    return LLVMBuildGEP2(builder(), LLVMGetGEPSourceElementType(value), *operands.at, operands.at + 1,
                         (unsigned)operands.count - 1, "");
}

const PointerSlot *slice_behind(const GangShapes *shapes, Value access) {
    ValueList roots = derivation_of(address_of(access)).roots;
    const PointerSlot *slot = roots.count == 1 ? slot_behind(&shapes->code->nam, roots.at[0]) : NULL;
    return slot && slot->extent == NAM_EXTENT_SLICE && !slot->is_atomic ? slot : NULL;
}

/* Whether the load never reads what the store has written in this run of their loop. */
static bool is_ahead(Value load, Value store, int64_t step, bool comes_first) {
    BaseOffset read = base_offset_of(load), written = base_offset_of(store);
    int64_t size = (int64_t)stored_size(type_of(load));
    if (!have_same_base(read, written) || (int64_t)stored_size(accessed_type(store)) != size) return false;
    int64_t lead = step > 0 ? read.offset - written.offset : written.offset - read.offset;
    return lead >= size || (!lead && comes_first);
}

static bool is_simple_access(Value instruction) {
    return is_plain_access(instruction) && !LLVMGetVolatile(instruction);
}

/* Whether an access to an argument's vector can move past all else in its loop: a load to an earlier iteration, and a
 * store to a later one. */
static bool is_independent(const Loop *loop, Value access, int64_t step) {
    bool loads = LLVMIsALoadInst(access), has_passed = false;
    ValueList body = loop_instructions(loop);
    EACH(each, body) {
        Value other = *each;
        has_passed |= other == access;
        if (other == access || !(may_write(other) || (!loads && is_access(other)))) continue;
        if (!is_simple_access(other)) return false;
        if (are_known_apart(access, other) || is_thread_memory(address_of(other)) || has_flag(other, INVARIANT))
            continue;
        if (loads ? !is_ahead(access, other, step, has_passed)
                  : !LLVMIsALoadInst(other) || !is_ahead(other, access, step, !has_passed))
            return false;
    }
    return true;
}

static bool may_be_written(const Kernel *nam, const PointerSlot *slice) {
    RegionSet overlapping = with_overlaps(nam, slot_region((size_t)(slice - nam->signature->slots.at)));
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        if ((overlapping & slot_region(i)) && (nam->slot_flags[i] & NAM_SLOT_WRITTEN)) return true;
    return nam->flags & NAM_WRITES_STORED;
}

/* A window reaches past the elements that the cell will need, so it has to be checked against the slice's bounds. */
static bool can_read_early(const GangShapes *shapes, const Loop *loop, Value load, int64_t step) {
    const PointerSlot *slice = slice_behind(shapes, load);
    if (!slice || llabs(step) > LONGEST_STEP * (int64_t)size_of(type_of(load))) return false;
    return !may_be_written(&shapes->code->nam, slice) || is_independent(loop, load, step);
}

/* Every lane must fill its window, up to the latch at which all leave together. */
static bool can_write_late(const GangShapes *shapes, const Loop *loop, Value store, int64_t step) {
    if (llabs(step) != (int64_t)size_of(accessed_type(store)) || is_divergent_loop(shapes, loop)) return false;
    if (!is_in_argument(&shapes->code->nam, address_of(store))) return false;
    EACH(block, loop->blocks)
        if ((exit_from(loop, *block) != NULL) != (*block == latch_of(loop))) return false;
    return set_has(&loop->unconditional, block_of(store)) && is_independent(loop, store, step);
}

/* Other gangs run meanwhile, and would overwrite the buffer. */
static bool may_suspend(const GangShapes *shapes, const Loop *loop) {
    EACH(inner, shapes->loops.loops)
        if (loop_contains(loop, *inner) && should_yield(shapes, *inner)) return true;
    return any_in_loop(loop, is_collective);
}

int64_t stream_step(const GangShapes *shapes, Value access) {
    if (!is_simple_access(access) || !is_scattered(shapes, access) || map_get(&shapes->groups, access).pointer)
        return 0;
    const Loop *loop = loop_at(&shapes->loops, block_of(access));
    Type type = accessed_type(access);
    int64_t step = loop ? step_of(loop, address_of(access), DEEPEST) : 0, size = (int64_t)size_of(type);
    if (!step || step % size || size > 8 || bits_of(type) != 8 * size || is_thread_memory(address_of(access))) return 0;
    if (may_suspend(shapes, loop)) return 0;
    return (LLVMIsALoadInst(access) ? can_read_early : can_write_late)(shapes, loop, access, step) ? step : 0;
}
