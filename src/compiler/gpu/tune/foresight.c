#include "gpu/tune/foresight.h"

#include "analysis/address.h"
#include "analysis/speculation.h"

#define EARLY "nam.early"

enum { LARGE_STEP = 32 };

void mark_early_loads(const Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    RegionSet unwritten = unwritten_regions(nam) & ~(FROM_ARGUMENTS | FROM_HEADER);
    EACH_IN_MODULE(load, nam->module)
        if (is_plain_load_from(origins, load, unwritten)) set_flag(load, EARLY);
}

bool is_early_load(const InnerLoop *loop, Value value) {
    return LLVMIsALoadInst(value) && has_flag(value, EARLY) && set_has(&loop->certain, block_of(value));
}

int64_t step_of(const InnerLoop *loop, Value counter) {
    Value next = is_header_phi(loop, counter) ? incoming_from(counter, loop->latch) : counter;
    if (opcode_of(next) != LLVMAdd && !(opcode_of(next) == LLVMGetElementPtr && operand_count(next) == 2)) return 0;
    Value phi = operand(next, 0);
    bool goes_round = is_header_phi(loop, phi) && incoming_from(phi, loop->latch) == next;
    int64_t step;
    return goes_round && (counter == phi || counter == next) && integer_constant(operand(next, 1), &step) ? step : 0;
}

static void find_needs(const InnerLoop *loop, Value value, Needs *needs) {
    if (!is_inside(loop, value) || !set_add(&needs->seen, value)) return;
    needs->needs_floats |= is_float(type_of(value));
    if (is_header_phi(loop, value)) {
        int64_t step = step_of(loop, value);
        needs->varies = true;
        needs->strides |= !step || step >= LARGE_STEP || step <= -LARGE_STEP;
        find_needs(loop, incoming_from(value, loop->latch), needs);
    } else if (is_early_load(loop, value) || is_speculatable(value)) {
        needs->strides |= opcode_of(value) == LLVMMul && !LLVMIsAConstant(operand(value, 1));
        needs->needs_loads |= is_early_load(loop, value);
        for (unsigned i = 0; i < operand_count(value); i++) find_needs(loop, operand(value, i), needs);
    } else {
        needs->is_unknown = true;
    }
}

Needs needs_of(const InnerLoop *loop, Value value) {
    Needs needs = {0};
    find_needs(loop, value, &needs);
    return needs;
}

Needs needs_of_exits(const InnerLoop *loop) {
    Needs needs = {0};
    EACH(block, loop->blocks) {
        Value terminator = LLVMGetBasicBlockTerminator(*block);
        if (!exit_of(loop, *block)) continue;
        if (LLVMIsABranchInst(terminator))
            find_needs(loop, LLVMGetCondition(terminator), &needs);
        else
            needs.is_unknown = true;
    }
    return needs;
}

static bool is_launch_data(Value address) {
    Value base = sum_of_address(address).base;
    return is_argument_buffer(base) || is_call_to(base, INTRINSIC_HEADER);
}

static bool comes_from_vector(Value value, Map *seen) {
    enum { MOST_EXAMINED = 500 };
    if (!LLVMIsAInstruction(value) || seen->count > MOST_EXAMINED || !set_add(seen, value)) return false;
    if (LLVMIsALoadInst(value)) return !is_launch_data(address_of(value));
    for (unsigned i = 0; i < operand_count(value); i++)
        if (comes_from_vector(operand(value, i), seen)) return true;
    return false;
}

bool has_lengths_from_memory(const InnerLoop *loop) {
    Map seen = {0};
    EACH(block, loop->blocks)
        if (exit_of(loop, *block) && comes_from_vector(LLVMGetBasicBlockTerminator(*block), &seen)) return true;
    return false;
}

bool is_plain_loop(const InnerLoop *loop, bool may_be_collective) {
    EACH(block, loop->blocks) {
        EACH_INSTRUCTION(instruction, *block) {
            if (LLVMIsAAllocaInst(instruction)) return false;
            if (!LLVMIsACallInst(instruction) || starts_with(callee_name(instruction), "llvm.")) continue;
            if (!is_speculatable(instruction) && !(may_be_collective && is_collective(instruction))) return false;
        }
    }
    return true;
}
