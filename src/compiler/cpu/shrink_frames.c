/* Reduces what a gang saves at a barrier. The optimiser has hoisted hundreds of addresses out of loops with barriers,
 * each of which is cheaper to rematerialise than to reload:
 *
 *     p = base + 16; sync(); use(p);   =>   sync(); use(base + 16);
 *
 * The values that are still live are then demoted to variables, and a loop's phi is coalesced with its next value. */
#include "cpu/executor.h"

#include "analysis/graph.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/live_values.h"

/* The most instructions to rematerialize for one value, and the most values to keep in its place. */
enum { MOST_STEPS = 8, MOST_KEPT = 1 };

/* Storing a vector of i1 would pack it into bits, which is slow. */
static bool is_vector_comparison(Value value) { return LLVMIsACmpInst(value) && is_vector(type_of(value)); }

static bool is_cheap_step(Value value) {
    switch (opcode_of(value)) {
    case LLVMLoad: return has_flag(value, INVARIANT);
    case LLVMInsertElement:
    case LLVMShuffleVector: return true;
    case LLVMGetElementPtr:
    case LLVMAdd:
    case LLVMShl:
    case LLVMOr:
    case LLVMTrunc:
    case LLVMZExt: return !is_vector(type_of(value));
    default: return false;
    }
}

static void weigh(Value value, int *steps, int *kept) {
    if (!LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value) || *steps > MOST_STEPS) return;
    ++*(is_cheap_step(value) ? steps : kept);
    for (unsigned i = 0; is_cheap_step(value) && i < operand_count(value); i++) weigh(operand(value, i), steps, kept);
}

static bool is_worth_rematerializing(Value value) {
    if (!LLVMIsAInstruction(value)) return false;
    if (is_vector_comparison(value)) return true;
    if (!is_cheap_step(value)) return false;
    int steps = 0, kept = 0;
    weigh(value, &steps, &kept);
    /* A constant offset costs nothing, and its base may serve many. */
    bool is_offset =
        opcode_of(value) == LLVMGetElementPtr && operand_count(value) == 2 && LLVMIsAConstant(operand(value, 1));
    return is_offset || (steps <= MOST_STEPS && kept <= MOST_KEPT);
}

static Value rematerialize(Value value, Value before) {
    if (!is_worth_rematerializing(value)) return value;
    insert_before(before);
    Value copy = ir_clone(value);
    for (unsigned i = 0; i < operand_count(copy); i++) LLVMSetOperand(copy, i, rematerialize(operand(copy, i), copy));
    return copy;
}

static void rematerialize_at_uses(Value value) {
    ValueList users = {0};
    EACH_USER(user, value)
        if (block_of(user) != block_of(value) && !LLVMIsAPHINode(user)) PUSH(users, user);
    EACH(user, users)
        for (unsigned i = 0; i < operand_count(*user); i++)
            if (operand(*user, i) == value) LLVMSetOperand(*user, i, rematerialize(value, *user));
}

static ValueList live_across_any(Value gang, ValueList jumps) {
    ValueList *live = live_values(gang, jumps), all = {0};
    Map seen = {0};
    for (size_t i = 0; i < jumps.count; i++)
        EACH(value, live[i])
            if (set_add(&seen, *value)) PUSH(all, *value);
    return all;
}

static bool precedes(Value instruction, Value other) {
    while (instruction && instruction != other) instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

/* Whether `next` is made in a later block of the phi's loop, after which the phi is needed no more. */
static bool is_dead_after(Value phi, Value next) {
    Block entry = LLVMGetEntryBasicBlock(function_of(phi)), home = block_of(next);
    Map outside = blocks_after((BlockList){&entry, 1, 0}, block_of(phi));
    Map later = blocks_after((BlockList){&home, 1, 0}, block_of(phi));
    if (home == block_of(phi) || home == entry || set_has(&outside, home)) return false;
    EACH_USER(user, phi) {
        if (set_has(&later, block_of(user)) || (LLVMIsAPHINode(user) && block_of(user) == block_of(phi))) return false;
        if (block_of(user) == home && !precedes(user, next)) return false;
    }
    return true;
}

/* A running sum is a phi and its next value. Both get one variable, which spares a copy. */
static void coalesce_phi(Value phi, Map *variables) {
    for (unsigned way = 0; way < 2 && operand_count(phi) == 2; way++) {
        Value load = LLVMIsALoadInst(operand(phi, way)), variable = load ? address_of(load) : NULL;
        Value next = variable ? map_get(variables, variable).pointer : NULL;
        Value other_end = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, !way));
        if (!next || LLVMGetNumSuccessors(other_end) != 1 || !is_dead_after(phi, next)) continue;
        map_at(variables, variable)->pointer = NULL;
        insert_before(other_end);
        ir_store(operand(phi, !way), variable, 0);
        Value own = demote_to_variable(phi);
        LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(phi)));
        replace(own, variable);
        replace(phi, NULL);
        return;
    }
    demote_to_variable(phi);
}

static void shrink_frame(Value gang, ValueList calls) {
    ValueList jumps = split_at_calls(gang, calls), phis = {0};
    ValueList live = live_across_any(gang, jumps);
    EACH(value, live)
        if (is_worth_rematerializing(*value)) rematerialize_at_uses(*value);
    live = live_across_any(gang, jumps);
    Map variables = {0}; /* and the value that each holds */
    EACH(value, live) {
        if (LLVMIsAPHINode(*value))
            PUSH(phis, *value);
        else
            map_at(&variables, demote_to_variable(*value))->pointer = *value;
    }
    EACH(phi, phis) coalesce_phi(*phi, &variables);
}

void shrink_frames(Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return;
    /* In LCSSA form, a value that is used after a loop is saved after the loop, and not in each iteration. */
    run_llvm(nam->module, "function(loop-simplify,lcssa)");
    EACH(gang, executor_of(nam)->gangs) shrink_frame(*gang, suspension_points(*gang));
}
