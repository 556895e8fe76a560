/* Brings a region's constructs into its own function, and reads its structure there.
 *
 * The pass inlines each function that reaches a construct, so that it is known of each which parallel regions enclose
 * it. If a recursive function or a task still has one, every team gets a single thread, for which all are trivial. */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/graph.h"
#include "analysis/points_to.h"
#include "ir/constants.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"
#include "transform/callbacks.h"

#include <string.h>

/* One whose meaning depends on the threads of its parallel region. */
static bool is_construct(Value call) {
    switch (intrinsic_of(call)) {
    case INTRINSIC_TEAMS:
    case INTRINSIC_FORK:
    case INTRINSIC_LOOP:
    case INTRINSIC_REDUCE:
    case INTRINSIC_COPY_PRIVATE:
    case INTRINSIC_OMP_BARRIER: return true;
    default: return false;
    }
}

bool sets_threads(Value call) {
    return equal(callee_name(call), "omp_set_num_threads") || equal(callee_name(call), "omp_set_max_active_levels");
}

static bool needs_inlining(Value call) {
    return is_construct(call) || is_call_to(call, INTRINSIC_OMP_IS_THREAD) || sets_threads(call);
}

/* Under -g, clang wraps each outlined function in another. */
static bool is_outlined(Value function) {
    const char *name = name_of(function);
    return starts_with(name, "__omp_offloading_") || strstr(name, "omp_outlined");
}

/* A region that calls through a pointer may get it from any other, or from a variable. So it keeps each of the user's
 * functions whose address the file takes. */
static void keep_callees(Module module, Value region) {
    ValueList reached = reached_constants(VALUES(region));
    bool has_calls = false;
    EACH(each, reached)
        if (LLVMIsAFunction(*each))
            EACH_IN_FUNCTION(call, *each) has_calls |= is_indirect_call(call);
    EACH_FUNCTION(function, module)
        if (has_calls && !strchr(name_of(function), '.') && has_address_taken(function))
            add_marker(function, CALLEE_MARKER);
}

void inline_constructs(Kernel *form) {
    keep_callees(form->module, entry_wrapper(form->module, form->index));
    rename_value(entry_wrapper(form->module, form->index), ENTRY);
    EACH_FUNCTION(function, form->module)
        if (is_entry_wrapper(function)) LLVMSetLinkage(function, LLVMInternalLinkage);
    run_llvm(form->module, "globaldce");
    rename_value(entry_of(form), ENTRY_WRAPPER "0");
    form->index = 0;

    Map functions = functions_reaching(form->module, needs_inlining);
    EACH_FUNCTION(function, form->module) {
        if (LLVMIsDeclaration(function)) continue;
        add_attribute(function, "no-builtins");
        if (!is_outlined(function)) continue;
        set_add(&functions, function);
        /* Other threads write through these too. */
        for (unsigned i = 1; i <= LLVMCountParams(function); i++) remove_attribute(function, i, "noalias");
    }
    inline_unless_recursive(form->module, functions);
}

/* ---- Scopes ---- */

Map find_scopes(Value function, Intrinsic open, Intrinsic close) {
    Map scopes = {0}, at_start = {0}, seen = {0};
    BlockList pending = {0};
    PUSH(pending, LLVMGetEntryBasicBlock(function));
    while (pending.count) {
        Block block = POP(pending);
        Value scope = map_get(&at_start, block).pointer, end = LLVMGetBasicBlockTerminator(block);
        EACH_INSTRUCTION(instruction, block) {
            if (scope) map_at(&scopes, instruction)->pointer = scope;
            if (is_call_to(instruction, open)) scope = instruction;
            if (scope && is_call_to(instruction, close)) scope = scope_at(&scopes, scope);
        }
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            if (!set_add(&seen, LLVMGetSuccessor(end, i))) continue;
            map_at(&at_start, LLVMGetSuccessor(end, i))->pointer = scope;
            PUSH(pending, LLVMGetSuccessor(end, i));
        }
    }
    return scopes;
}

unsigned level_of(const Survey *region, Value instruction) {
    unsigned level = 0;
    while ((instruction = scope_at(&region->forks, instruction))) level++;
    return level;
}

bool is_in_body(const Survey *region, Value instruction) {
    while ((instruction = scope_at(&region->loops, instruction)))
        if (instruction == region->inner_loop) return true;
    return false;
}

/* ---- Variables ---- */

static bool synchronizes(Value instruction) { return is_atomic_access(instruction) || takes_lock(instruction); }

static bool has_any(Module module, bool (*test)(Value instruction)) {
    EACH_IN_MODULE(instruction, module)
        if (test(instruction)) return true;
    return false;
}

/* Whether threads may meet in a local variable that a construct has captured, since `counts` some write of it. Each
 * team, or each cell of a loop form, would have a copy of its own. */
static bool shares_variable(const Survey *region, Value capture, bool (*counts)(const Survey *, Value writer)) {
    Value variable = LLVMIsAAllocaInst(sum_of_address(operand(capture, 0)).base);
    VariableUses uses = variable ? uses_of_variable(variable) : (VariableUses){0};
    EACH(writer, uses.writers)
        if (counts(region, *writer)) return has_any(LLVMGetGlobalParent(region->function), synchronizes);
    return false;
}

static bool is_in_construct(const Survey *region, Value instruction) {
    return scope_at(&region->loops, instruction) || scope_at(&region->forks, instruction);
}

static bool teams_share_variable(const Survey *region, Value teams) {
    for (Value capture = teams; (capture = LLVMGetPreviousInstruction(capture));)
        if (is_call_to(capture, INTRINSIC_CAPTURE) && shares_variable(region, capture, is_in_construct)) return true;
    return false;
}

/* ---- The survey ---- */

static bool distributes(Value loop) { return constant_operand(loop, LOOP_FLAGS) & NAM_OMP_DISTRIBUTES; }

static void find_loops_of(Survey *region, bool has_teams) {
    ValueList all = calls_in(region->function, INTRINSIC_LOOP), outer = {0}, inner = {0};
    EACH(loop, all)
        if (has_teams ? distributes(*loop) : level_of(region, *loop) == 1) PUSH(outer, *loop);
    if (outer.count != 1) return;
    region->outer_loop = region->inner_loop = outer.at[0];
    /* The second half of `distribute parallel for` starts where the first half says. */
    EACH(loop, all)
        if (scope_at(&region->loops, *loop) == outer.at[0] && !LLVMIsAConstant(operand(*loop, LOOP_FIRST)))
            PUSH(inner, *loop);
    if (inner.count) region->inner_loop = inner.at[0];
}

static bool sees_threads(Value call) {
    static const char *const blind[] = {"omp_is_initial_device", "omp_get_device_num", "omp_get_initial_device",
                                        "omp_get_num_devices", "omp_get_default_device"};
    const char *name = callee_name(call);
    if (!starts_with(name, "omp_") || !LLVMIsDeclaration(callee_of(call)) || ANY_OF(equal, name, blind)) return false;
    return !strstr(name, "lock") && !strstr(name, "alloc") && !equal(name, "omp_free");
}

Survey survey_region(const Kernel *form) {
    Value function = region_of(form);
    Survey region = {function, find_scopes(function, INTRINSIC_FORK, INTRINSIC_END_FORK),
                     find_scopes(function, INTRINSIC_LOOP, INTRINSIC_END_LOOP),
                     .sees_threads = has_any(form->module, sees_threads)};
    ValueList forks = calls_in(function, INTRINSIC_FORK), teams = calls_in(function, INTRINSIC_TEAMS);
    EACH(fork, forks)
        if (!level_of(&region, *fork)) PUSH(region.teams_forks, *fork);
    find_loops_of(&region, teams.count);
    bool has_strays = false;
    EACH_IN_MODULE(call, form->module) has_strays |= is_construct(call) && function_of(call) != function;
    if (region.teams_forks.count && !has_strays) region.flags |= NAM_OMP_HAS_THREADS;
    if (teams.count && !teams_share_variable(&region, teams.at[0])) region.flags |= NAM_OMP_HAS_TEAMS;
    if (teams.count && region.teams_forks.count && region.outer_loop == region.inner_loop)
        region.flags |= NAM_OMP_IS_NESTED;
    return region;
}

/* ---- Regions that are one loop ---- */

/* Whether it does no harm if every cell runs the instruction, and not just each team or thread. */
static bool may_repeat(const Survey *region, Value instruction) {
    if (LLVMIsAStoreInst(instruction)) return is_local(address_of(instruction));
    if (is_memory_intrinsic(instruction)) return is_local(operand(instruction, 0));
    if (!LLVMIsACallInst(instruction)) return !is_atomic_access(instruction);
    const char *name = callee_name(instruction);
    switch (intrinsic_of(instruction)) {
    case NO_INTRINSIC: return starts_with(name, "llvm.") || starts_with(name, ".omp_initializer.");
    case INTRINSIC_LOOP: return instruction == region->outer_loop || instruction == region->inner_loop;
    case INTRINSIC_FORK: return region->teams_forks.count == 1 && instruction == region->teams_forks.at[0];
    case INTRINSIC_OMP_IS_THREAD: return false;
    default: return is_bookkeeping(instruction);
    }
}

bool leads_to(Value from, Value to) {
    for (Value next = from; (next = LLVMGetNextInstruction(next));)
        if (next == to) return true;
    Map after = blocks_after((BlockList){(Block[]){block_of(from)}, 1, 0}, NULL);
    return set_has(&after, block_of(to));
}

/* A barrier before the loop orders it against `firstprivate` or `linear`. */
static bool is_barrier_before_loop(const Survey *region, Value call) {
    if (!is_call_to(call, INTRINSIC_OMP_BARRIER)) return false;
    Value fork = scope_at(&region->forks, call);
    Map after = blocks_after((BlockList){(Block[]){block_of(region->inner_loop)}, 1, 0}, fork ? block_of(fork) : NULL);
    return block_of(call) == block_of(region->inner_loop) || !set_has(&after, block_of(call));
}

static bool is_for_last_iteration(const FlowGraph *flow, const DominatorTree *tree, Value instruction) {
    for (int node = node_of(flow, block_of(instruction)); tree->parent[node] != NO_NODE; node = tree->parent[node]) {
        Value branch = LLVMGetBasicBlockTerminator(flow->blocks.at[tree->parent[node]]);
        if (has_flag(branch, LAST_ITERATION_FLAG) && LLVMGetSuccessor(branch, 0) == flow->blocks.at[node]) return true;
    }
    return false;
}

/* Only the outermost reduction crosses the grid, so one within it must have the same variables. */
static bool has_one_reduction(const Survey *region) {
    ValueList all = calls_in(region->function, INTRINSIC_REDUCE), shared = {0};
    EACH(call, all)
        if (!is_in_body(region, *call)) PUSH(shared, *call);
    if (shared.count != 2) return shared.count < 2;
    return level_of(region, shared.at[0]) != level_of(region, shared.at[1]) &&
           operand(shared.at[0], REDUCE_ITEMS) == operand(shared.at[1], REDUCE_ITEMS);
}

/* Each thread is to make such an update once, and a loop form has other threads. */
static bool updates_reduction_outside(const Survey *region, const Map *reductions) {
    ValueList items = calls_in(region->function, INTRINSIC_ITEM);
    EACH(item, items) {
        Value variable = is_in_body(region, *item) ? NULL : LLVMIsAAllocaInst(operand(*item, 0));
        ValueList writers = variable ? uses_of_variable(variable).writers : NO_VALUES;
        EACH(writer, writers)
            if (written_address(*writer) && !has_flag(*writer, INITIAL_FLAG) && !is_in_body(region, *writer) &&
                !scope_at(reductions, *writer))
                return true;
    }
    return false;
}

/* In a loop form, a parallel region within the loop's body has one thread. */
static bool asks_for_threads_within(const Survey *region) {
    EACH(fork, region->teams_forks) {
        Value threads = operand(*fork, FORK_THREADS);
        if (is_in_body(region, *fork) && !LLVMIsNull(threads) && threads != ir_i32(1)) return true;
    }
    return false;
}

bool is_one_loop(const Survey *region) {
    if (!region->outer_loop || region->sees_threads || leads_to(region->outer_loop, region->outer_loop)) return false;
    if (constant_operand(region->inner_loop, LOOP_FLAGS) & NAM_OMP_IS_ORDERED) return false;
    if (has_flag(region->outer_loop, CARRIES_STATE_FLAG) || has_flag(region->inner_loop, CARRIES_STATE_FLAG))
        return false;
    FlowGraph flow = flow_graph_of(region->function);
    DominatorTree tree = find_dominators(&flow.graph, 0);
    Map reductions = find_scopes(region->function, INTRINSIC_REDUCE, INTRINSIC_END_REDUCE);
    EACH_IN_FUNCTION(each, region->function) {
        if (is_in_body(region, each) || scope_at(&reductions, each)) continue;
        if (is_call_to(each, INTRINSIC_CAPTURE) && shares_variable(region, each, is_in_body)) return false;
        if (is_barrier_before_loop(region, each)) return false;
        if (!may_repeat(region, each) && !is_for_last_iteration(&flow, &tree, each)) return false;
    }
    return has_one_reduction(region) && !updates_reduction_outside(region, &reductions) &&
           !asks_for_threads_within(region);
}

ValueList read_early(const Survey *region) {
    ValueList found = {0};
    Map reductions = find_scopes(region->function, INTRINSIC_REDUCE, INTRINSIC_END_REDUCE);
    EACH_IN_FUNCTION(each, region->function) {
        if (!read_address(each) || level_of(region, each) || is_in_body(region, each) || scope_at(&reductions, each))
            continue;
        Derivation from = derivation_of(read_address(each));
        EACH(root, from.roots)
            if (!LLVMIsAAllocaInst(*root) && !(LLVMIsAGlobalVariable(*root) && LLVMIsGlobalConstant(*root)))
                PUSH(found, *root);
    }
    return found;
}
