/* SPMD-isation. Every cell of a team runs the code between its parallel regions, so all reach each region together and
 * have its values at hand. But only the first cell may have that code's effects, and the others must see them:
 *
 *     *p = x; y = f();   =>   sync(); if (cell == 0) { *p = x; tile.y = f(); } sync(); y = tile.y;
 *
 * A barrier goes only where one cell could otherwise get ahead of another's access. A loop with effects and no
 * parallel region is left to the first cell as a whole. */
#include "analysis/address.h"
#include "analysis/loops.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"

#include <nam/space.h>

/* What an instruction does to memory that the team shares; as a set, what has been done since the last barrier. */
enum { ALL_READ = 1 << 0, LEADER_ACTS = 1 << 1, THREADS_ACT = 1 << 2 };

typedef struct {
    Value function, is_leader;
    Map spmd; /* from find_scopes */
} Guard;

static bool is_private(Value pointer) {
    Derivation from = derivation_of(pointer);
    EACH(root, from.roots) {
        bool is_global = LLVMIsAGlobalVariable(*root);
        bool is_fixed = is_global && (LLVMIsGlobalConstant(*root) || equal(name_of(*root), CONTEXT_VARIABLE));
        bool is_own = LLVMIsAAllocaInst(*root) || (is_global && LLVMIsThreadLocal(*root));
        if (!is_fixed && !is_own && !is_call_to(*root, INTRINSIC_SPACE)) return false;
    }
    return true;
}

static unsigned action_of_call(Value call) {
    if (is_call_to(call, INTRINSIC_SPMD)) return THREADS_ACT;
    if (is_memory_intrinsic(call)) {
        if (!is_private(operand(call, 0))) return LEADER_ACTS;
        return is_memory_copy(call) && !is_private(operand(call, 1)) ? ALL_READ : 0;
    }
    if (LLVMIsAUnreachableInst(LLVMGetNextInstruction(call)) || starts_with(callee_name(call), "llvm.")) return 0;
    return intrinsic_of(call) && LLVMIsDeclaration(callee_of(call)) ? 0 : LEADER_ACTS;
}

static unsigned action_of(const Guard *g, Value instruction) {
    if (scope_at(&g->spmd, instruction)) return 0;
    if (LLVMIsACallInst(instruction)) return action_of_call(instruction);
    if (!is_access(instruction) || is_private(address_of(instruction))) return 0;
    return is_plain_load(instruction) ? ALL_READ : LEADER_ACTS;
}

static Value add_slot(Value value) {
    Type type = type_of(value);
    return add_tile_variable(module_of(value), "result", size_of(type), MAX(align_of(type), sizeof(uint32_t)));
}

/* ---- Whole loops ---- */

static bool writes_private(Value instruction) {
    if (LLVMIsAStoreInst(instruction)) return is_private(address_of(instruction));
    return is_memory_intrinsic(instruction) && is_private(operand(instruction, 0));
}

/* The loop's only exit, if it is worth leaving to the leader; else NULL. */
static Block exit_of_serial_loop(const Guard *g, const Loop *loop) {
    ValueList body = loop_instructions(loop);
    unsigned actions = 0;
    EACH(each, body) {
        if (scope_at(&g->spmd, *each) || writes_private(*each)) return NULL;
        actions |= action_of(g, *each);
    }
    Block exit = NULL;
    EACH(block, loop->blocks) {
        Value end = LLVMGetBasicBlockTerminator(*block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            Block to = LLVMGetSuccessor(end, i);
            if (is_in_loop(loop, to) || to == exit) continue;
            if (exit) return NULL;
            exit = to;
        }
    }
    return (actions & (LEADER_ACTS | THREADS_ACT)) == LEADER_ACTS ? exit : NULL;
}

/* The loop is in LCSSA form, so the exit's phis are all that it hands on. */
static void leave_to_leader(const Guard *g, const Loop *loop, Block exit) {
    Value rest = LLVMGetFirstInstruction(exit), entering = NULL;
    while (LLVMIsAPHINode(rest)) rest = LLVMGetNextInstruction(rest);
    Block join = split_before(rest), leaving = current_block();
    insert_before(ir_jump(join));
    EACH_PHI(phi, leaving) {
        Value slot = add_slot(phi);
        insert_before(rest);
        LLVMReplaceAllUsesWith(phi, ir_load(type_of(phi), slot, 0));
        insert_before(LLVMGetBasicBlockTerminator(leaving));
        ir_store(phi, slot, 0);
    }
    insert_at_start_of(join);
    ir_call_to(INTRINSIC_END_SPMD, NO_VALUES);
    EACH_USER(branch, LLVMBasicBlockAsValue(header_of(loop)))
        if (LLVMIsATerminatorInst(branch) && !is_in_loop(loop, block_of(branch))) entering = branch;
    Block preheader = split_before(entering);
    ir_call_to(INTRINSIC_SPMD, NO_VALUES);
    ir_branch(g->is_leader, preheader, join);
}

/* Takes the outermost first. Returns whether it found one. */
static bool guard_a_loop(Guard *g) {
    g->spmd = find_scopes(g->function, INTRINSIC_SPMD, INTRINSIC_END_SPMD);
    LoopForest forest = find_loops(g->function);
    if (has_dispatchers(&forest)) return false;
    EACH(loop, forest.loops) {
        Block exit = exit_of_serial_loop(g, *loop);
        if (exit) return leave_to_leader(g, *loop, exit), true;
    }
    return false;
}

/* ---- Single instructions ---- */

/* A copy of a result in tile memory is read like any other shared memory. */
static void broadcast(Value instruction) {
    Value slot = add_slot(instruction);
    insert_after(instruction);
    Value copy = ir_load(type_of(instruction), slot, 0);
    LLVMReplaceAllUsesWith(instruction, copy);
    insert_before(copy);
    ir_store(instruction, slot, 0);
}

static bool must_wait(unsigned action, unsigned pending) {
    return action && (action == THREADS_ACT ? pending : pending & ~action);
}

/* Returns what is pending at the block's end. A barrier, once chosen, stays. */
static unsigned walk_block(const Guard *g, Block block, unsigned pending, Map *waits) {
    EACH_INSTRUCTION(instruction, block) {
        unsigned action = action_of(g, instruction);
        if (must_wait(action, pending)) set_add(waits, instruction);
        pending = (set_has(waits, instruction) ? 0 : pending) | action;
    }
    return pending;
}

static void place_barriers(const Guard *g) {
    FlowGraph flow = flow_graph_of(g->function);
    NodeList order = reverse_postorder(&flow.graph, 0);
    unsigned *at_end = NEW_ARRAY(unsigned, flow.graph.count);
    Map waits = {0};
    for (bool changed = true; changed;) {
        changed = false;
        EACH(node, order) {
            unsigned pending = 0;
            EACH(from, flow.graph.predecessors[*node]) pending |= at_end[*from];
            pending = walk_block(g, flow.blocks.at[*node], pending, &waits);
            changed |= (pending & ~at_end[*node]) != 0;
            at_end[*node] |= pending;
        }
    }
    EACH_IN_FUNCTION(instruction, g->function)
        if (set_has(&waits, instruction)) insert_before(instruction), ir_call_to(INTRINSIC_SYNC, NO_VALUES);
}

/* Guards the instruction, and those of the leader's that follow it at once. Returns the first that it leaves. */
static Value guard_run(const Guard *g, Value first) {
    Value after = first;
    while (action_of(g, after) == LEADER_ACTS) after = LLVMGetNextInstruction(after);
    Block join = split_before(after);
    ir_jump(join);
    Block run = split_before(first);
    ir_branch(g->is_leader, run, join);
    return after;
}

static void guard_instructions(const Guard *g) {
    ValueList results = {0};
    EACH_IN_FUNCTION(instruction, g->function)
        if (action_of(g, instruction) == LEADER_ACTS && LLVMGetFirstUse(instruction)) PUSH(results, instruction);
    EACH(instruction, results) broadcast(*instruction);
    place_barriers(g);
    for (Value at = first_in_function(g->function); at;)
        at = action_of(g, at) == LEADER_ACTS ? guard_run(g, at) : next_in_function(at);
}

void guard_serial_code(Kernel *form) {
    if (!is_team_form(form) || !has_flags(form, NAM_OMP_HAS_THREADS)) return;
    Guard g = {.function = region_of(form)};
    run_llvm(form->module, "function(loop-simplify,lcssa)");
    hoist_static_allocas(g.function);
    g.is_leader = ir_is_zero(ir_space_field(offsetof(nam_space, cell_x)));
    while (guard_a_loop(&g)) continue;
    guard_instructions(&g);
    erase_calls_to(form->module, INTRINSIC_SPMD);
    erase_calls_to(form->module, INTRINSIC_END_SPMD);
}
