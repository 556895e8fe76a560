/* Linear function test replacement, for a loop that walks a pointer up to an end. Each cell has pointers of its own, so
 * the test seems to differ between cells even where they all make the same number of trips:
 *
 *     for (p = row; p < row + n; p++)    =>    for (p = row, k = 0; k < 4 * n; p++, k += 4) */
#include "analysis/address.h"
#include "analysis/loops.h"
#include "ir/build.h"

/* Takes `start` from `end`. Returns whether all of it cancels, but for its constant. */
static bool cancel(AddressSum *end, AddressSum start) {
    EACH(term, start.terms) {
        AddressTerm *same = NULL;
        EACH(other, end->terms)
            if (other->index == term->index && other->scale == term->scale) same = other;
        if (!same) return false;
        *same = POP(end->terms);
    }
    end->offset -= start.offset;
    return end->base == start.base;
}

static void count_loop(const Loop *loop) {
    Value branch = LLVMGetBasicBlockTerminator(latch_of(loop));
    Value test =
        LLVMIsABranchInst(branch) && LLVMIsConditional(branch) ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
    if (!test || !varies_in(loop, test) || !is_pointer(type_of(operand(test, 0)))) return;
    unsigned side = varies_in(loop, operand(test, 1));
    Induction pointer = induction_of(loop, operand(test, side));
    if (!pointer.phi || operand_count(pointer.phi) != 2 || varies_in(loop, operand(test, !side))) return;
    AddressSum length = sum_of_address(operand(test, !side));
    if (!cancel(&length, sum_of_address(initial_value(loop, pointer.phi)))) return;

    Value sides[2];
    insert_before(LLVMGetBasicBlockTerminator(
        LLVMGetIncomingBlock(pointer.phi, LLVMGetIncomingBlock(pointer.phi, 0) == latch_of(loop))));
    Value step = ir_mul(ir_resize_signed(pointer.step, i64), ir_i64((int64_t)pointer.unit));
    sides[!side] = build_offset(length);
    insert_before(pointer.phi);
    Value travelled = ir_phi(i64);
    insert_before(test);
    Value next = ir_add(travelled, step);
    for (unsigned i = 0; i < 2; i++) {
        Block from = LLVMGetIncomingBlock(pointer.phi, i);
        add_incoming(travelled, from == latch_of(loop) ? next : ir_i64(0), from);
    }
    sides[side] = operand(test, side) == pointer.phi ? travelled : next;
    LLVMIntPredicate how = LLVMGetICmpPredicate(test);
    if (how >= LLVMIntUGT && how <= LLVMIntULE) how += LLVMIntSGT - LLVMIntUGT;
    replace(test, ir_compare(how, sides[0], sides[1]));
}

void count_pointer_loops(Kernel *nam) {
    EACH_FUNCTION(function, nam->module) {
        if (LLVMIsDeclaration(function) || !has_cycle(function)) continue;
        LoopForest forest = find_loops(function);
        EACH(loop, forest.loops)
            if (!has_dispatchers(&forest) && (*loop)->latches.count == 1) count_loop(*loop);
    }
}
