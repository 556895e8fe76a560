/* A poll repeats, controls a branch, and reads memory that another cell may write. */
#include "analysis/busy_waits.h"

#include "analysis/calls.h"
#include "analysis/loops.h"
#include "analysis/points_to.h"

static bool is_synchronizing(Value instruction) {
    return is_access(instruction) && (is_atomic_access(instruction) || LLVMGetVolatile(instruction));
}

/* A value that goes to the cell's own memory, or to another function, counts as controlling one. */
static bool controls_branch(Value value, PointsTo *origins, Map *seen) {
    if (!set_add(seen, value)) return false;
    EACH_USER(user, value) {
        if (LLVMIsATerminatorInst(user) || defined_callee(user)) return true;
        if (LLVMIsAStoreInst(user) && operand(user, 0) == value &&
            (regions_of(origins, address_of(user)) & (FROM_PRIVATE | FROM_STACK)))
            return true;
        if (!is_access(user) && controls_branch(user, origins, seen)) return true;
    }
    return false;
}

/* Whether a value was read from the address, and has not been changed since. */
static bool is_observed(Value value, Value address, Map *seen) {
    if (!set_add(seen, value)) return true;
    if (is_access(value)) return address_of(value) == address;
    LLVMOpcode opcode = opcode_of(value);
    bool passes_on = opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMExtractValue || opcode == LLVMBitCast ||
                     opcode == LLVMFreeze || opcode == LLVMIntToPtr || opcode == LLVMPtrToInt;
    for (unsigned i = opcode == LLVMSelect; passes_on && i < operand_count(value); i++)
        if (!is_observed(operand(value, i), address, seen)) return false;
    return passes_on;
}

static bool depends_on_read(Value value, Value address, Map *seen) {
    if (!LLVMIsAInstruction(value) || !set_add(seen, value)) return false;
    if (is_access(value)) return address_of(value) == address;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (depends_on_read(operand(value, i), address, seen)) return true;
    return false;
}

/* Whether a loop around the swap's own ends according to what the swap found, as when it stands for a fetch-and-or. */
static bool is_polled(const LoopForest *loops, Value swap) {
    const Loop *retries = loop_at(loops, block_of(swap));
    Map seen = {0};
    for (const Loop *outer = retries ? retries->parent : NULL; outer; outer = outer->parent)
        EACH(block, outer->blocks)
            if (exit_from(outer, *block) &&
                depends_on_read(LLVMGetBasicBlockTerminator(*block), address_of(swap), &seen))
                return true;
    return false;
}

/* A compare-and-swap that expects the value which it has read fails only if another cell's has succeeded. And the
 * cells that run in lockstep all reach a subgroup operation, so a loop that has one holds none of them up. */
static bool makes_progress(const LoopForest *loops, Block block) {
    EACH_INSTRUCTION(step, block) {
        if (LLVMIsAAtomicCmpXchgInst(step) && is_observed(operand(step, 1), address_of(step), &(Map){0}) &&
            !is_polled(loops, step))
            return true;
        if (is_subgroup_operation(step)) return true;
    }
    return false;
}

/* Adds the blocks that can repeat without progress, and the functions that those call. */
static void find_repeating(Value function, bool is_repeated, Map *repeating) {
    BlockList idle = {0};
    LoopForest loops = LLVMIsDeclaration(function) ? (LoopForest){0} : find_loops(function);
    EACH_BLOCK(block, function)
        if (!makes_progress(&loops, block)) PUSH(idle, block);
    if (!idle.count) return;
    FlowGraph flow = flow_graph_among(idle);
    NodeGroups components = find_components(&flow.graph);
    EACH(component, components) {
        if (!is_repeated && !is_cycle(&flow.graph, *component)) continue;
        EACH(node, *component) {
            set_add(repeating, idle.at[*node]);
            EACH_INSTRUCTION(call, idle.at[*node])
                if (defined_callee(call)) set_add(repeating, callee_of(call));
        }
    }
}

static Map repeating_blocks(Module module) {
    Map repeating = {0};
    CallGraph calls = call_graph_of(module);
    for (size_t i = calls.bottom_up.count; i--;) {
        NodeList group = calls.bottom_up.at[i];
        EACH(node, group) {
            Value function = calls.functions.at[*node];
            find_repeating(function, is_cycle(&calls.graph, group) || set_has(&repeating, function), &repeating);
        }
    }
    return repeating;
}

/* Unrolling makes copies of a poll. Such a copy does not end the wait. */
static bool are_alike(Value a, Value b) {
    if (opcode_of(a) != opcode_of(b)) return false;
    if (LLVMIsAAtomicRMWInst(a) && LLVMGetAtomicRMWBinOp(a) != LLVMGetAtomicRMWBinOp(b)) return false;
    return operand(a, 1) == operand(b, 1);
}

static bool may_be_released(const Kernel *nam, PointsTo *origins, Value poll, ValueList writes) {
    RegionSet polled = regions_of(origins, address_of(poll)) & (FROM_VECTORS | FROM_TILE);
    if (polled & FROM_ANY_VECTOR) polled |= FROM_VECTORS;
    if (polled & FROM_SLOTS) polled = with_overlaps(nam, polled) | FROM_ANY_VECTOR;
    EACH(write, writes)
        if ((regions_of(origins, address_of(*write)) & polled) && !are_alike(poll, *write)) return true;
    return false;
}

ValueList find_polls(const Kernel *nam) {
    ValueList reads = {0}, writes = {0}, polls = {0};
    EACH_IN_MODULE(access, nam->module) {
        if (!is_synchronizing(access)) continue;
        if (!LLVMIsALoadInst(access)) PUSH(writes, access);
        if (LLVMGetFirstUse(access)) PUSH(reads, access);
    }
    if (!reads.count || !writes.count) return polls;
    Map repeating = repeating_blocks(nam->module);
    PointsTo *origins = find_origins(nam);
    EACH(read, reads)
        if (set_has(&repeating, block_of(*read)) && controls_branch(*read, origins, &(Map){0}) &&
            may_be_released(nam, origins, *read, writes))
            PUSH(polls, *read);
    return polls;
}
