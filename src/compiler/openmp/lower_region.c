/* Replaces a region's constructs by calls of the device's library, as its form needs them, and notes what the launch
 * must work out. In a form of teams, the outermost parallel regions have the tile's cells as their threads. In a loop
 * form, all cells share the one loop, and each is a team of one for all else.
 *
 *     fork(saved, 0); loop(s, ...)   =>   if (begin_team(saved, 0)) { share(s, ...)       in a form of teams
 *                                    =>   begin_serial(saved); share_cell(s, ..., cell)   in a form of cells */
#include "analysis/calls.h"
#include "analysis/graph.h"
#include "analysis/loops.h"
#include "openmp/openmp.h"

#include <nam/space.h>

static bool has_threads(const Kernel *form) { return is_team_form(form) && has_flags(form, NAM_OMP_HAS_THREADS); }

/* ---- Parallel regions ---- */

/* The end of a parallel region is a barrier already. */
static bool is_last_in_region(Value barrier) {
    Value next = LLVMGetNextInstruction(barrier);
    for (int steps = 0; steps < 16; steps++) {
        if (LLVMIsABranchInst(next) && !LLVMIsConditional(next))
            next = LLVMGetFirstInstruction(LLVMGetSuccessor(next, 0));
        else if (LLVMIsAPHINode(next) || is_llvm_intrinsic(next, "stackrestore"))
            next = LLVMGetNextInstruction(next);
    }
    return is_call_to(next, INTRINSIC_END_FORK);
}

/* Returns the set of parallel regions whose threads wait for each other. */
static Map find_waiting_regions(const Survey *region) {
    Map waiting = {0};
    EACH_IN_FUNCTION(call, region->function) {
        bool is_barrier = is_call_to(call, INTRINSIC_OMP_BARRIER);
        if (is_barrier && is_last_in_region(call))
            replace(call, NULL);
        else if (is_barrier || is_call_to(call, INTRINSIC_REDUCE) || is_call_to(call, INTRINSIC_COPY_PRIVATE))
            if (scope_at(&region->forks, call)) set_add(&waiting, scope_at(&region->forks, call));
    }
    return waiting;
}

/* A number that only the device knows gets a tile that is large enough for most. */
static void note_request(Kernel *form, Value threads) {
    if (!LLVMIsNull(threads) && measure(form, NAM_OMP_WANTED, threads)) return;
    form->form->plan.flags |= NAM_OMP_ANY_THREADS;
    if (!LLVMIsNull(threads) && is_team_form(form)) measure(form, NAM_OMP_WANTED, ir_i32(NAM_OMP_LOOP_TILE));
}

/* Whether a parallel region is sure to get every cell of the tile, which is as large as the largest request. */
static bool takes_whole_tile(const Kernel *form, const Survey *region, Value threads) {
    EACH_IN_MODULE(call, form->module)
        if (sets_threads(call)) return false;
    if (LLVMIsNull(threads)) return true;
    EACH(fork, region->teams_forks)
        if (operand(*fork, FORK_THREADS) != threads && operand(*fork, FORK_THREADS) != ir_i32(1)) return false;
    return launch_expression(threads);
}

/* Returns the flag for join_team, if the region has barriers and may leave some cells idle; else NULL. */
static Value begin_team(Kernel *form, const Survey *region, Value fork, bool waits) {
    enum { WANTED = 1, IS_OVER }; /* operands */
    Value begin = fork, threads = operand(fork, FORK_THREADS);
    while (!is_call_to(begin, INTRINSIC_OMP_BEGIN_TEAM)) begin = LLVMGetNextInstruction(begin);
    note_request(form, threads);
    ValueList settings = LLVMIsNull(threads) ? calls_starting(form->module, "omp_set_num_threads") : NO_VALUES;
    EACH(call, settings)
        if (function_of(*call) == region->function && !level_of(region, *call)) note_request(form, operand(*call, 0));
    if (threads == ir_i32(1)) return NULL;
    bool is_whole = takes_whole_tile(form, region, threads);
    if (is_whole && !LLVMIsNull(threads)) LLVMSetOperand(begin, WANTED, ir_i32(INT32_MAX));
    if (is_whole || !waits) return NULL;
    add_attribute(region->function, SKIPS_BARRIERS_MARK);
    LLVMSetOperand(begin, IS_OVER, add_tile_variable(form->module, "is_over", sizeof(uint32_t), sizeof(uint32_t)));
    return operand(begin, IS_OVER);
}

static void lower_forks(Kernel *form, const Survey *region, const Map *waiting) {
    ValueList forks = calls_to(form->module, INTRINSIC_FORK), ends = calls_to(form->module, INTRINSIC_END_FORK);
    Map flags = {0};
    EACH(fork, forks) {
        bool is_outermost = function_of(*fork) == region->function && !level_of(region, *fork);
        if (is_outermost && has_threads(form))
            map_at(&flags, *fork)->pointer = begin_team(form, region, *fork, set_has(waiting, *fork));
        if (is_outermost && !is_team_form(form) && !is_in_body(region, *fork))
            note_request(form, operand(*fork, FORK_THREADS));
        insert_before(*fork);
        if (is_outermost && has_threads(form))
            ir_call_to(INTRINSIC_SPMD, NO_VALUES);
        else
            ir_call_to(INTRINSIC_OMP_BEGIN_SERIAL, VALUES(operand(*fork, FORK_SAVED)));
    }
    EACH(end, ends) {
        bool ends_team = has_threads(form) && level_of(region, *end) == 1;
        Value is_over = ends_team ? map_get(&flags, scope_at(&region->forks, *end)).pointer : NULL;
        insert_before(*end);
        if (is_over) ir_call_to(INTRINSIC_OMP_JOIN_TEAM, VALUES(is_over));
        ir_call_to(INTRINSIC_OMP_END_PARALLEL, VALUES(operand(*end, 0)));
        if (ends_team) ir_call_to(INTRINSIC_END_SPMD, NO_VALUES);
    }
}

/* ---- Loops ---- */

/* Any program may rely on a schedule's chunks, and one that asks for its thread's number on the single block too. */
static void share_in_team(const Survey *region, Value loop) {
    ValueList arguments = arguments_of(loop);
    if (region->sees_threads || has_long_chunks(loop))
        arguments.at[LOOP_FLAGS] = ir_and(arguments.at[LOOP_FLAGS], ir_i32(~NAM_OMP_MAY_STEP));
    ir_call_to(INTRINSIC_OMP_SHARE, arguments);
}

static void share_in_grid(const Kernel *form, const Survey *region, Value loop) {
    Value share = operand(loop, LOOP_SHARE), count = operand(region->outer_loop, LOOP_COUNT), first = ir_i64(0);
    Value flags = operand(region->inner_loop, LOOP_FLAGS);
    if (loop != region->inner_loop) flags = ir_or(flags, ir_i32(NAM_OMP_IS_OUTER));
    if (form->form->plan.kind == NAM_OMP_BLOCKS) {
        bool keeps_chunks = has_flags(form, NAM_OMP_KEEPS_CHUNKS);
        if (keeps_chunks) flags = ir_and(flags, ir_i32(~NAM_OMP_MAY_STEP));
        Value chunk = keeps_chunks ? operand(region->inner_loop, LOOP_CHUNK) : ir_i64(1);
        ir_call_to(INTRINSIC_OMP_SHARE_GRID, VALUES(share, flags, first, count, chunk));
        return;
    }
    Value iteration = ir_call_to(INTRINSIC_ITERATION, NO_VALUES);
    set_metadata(iteration, "range", metadata_node(VALUES(ir_i64(0), ir_i64(INT32_MAX))));
    ir_call_to(INTRINSIC_OMP_SHARE_CELL, VALUES(share, flags, first, count, iteration));
}

/* A chunked loop is two. */
static bool is_light(const Survey *region) {
    LoopForest forest = find_loops(region->function);
    size_t loops = 0;
    EACH(loop, forest.loops) loops += is_in_body(region, LLVMGetBasicBlockTerminator((*loop)->blocks.at[0]));
    EACH_IN_FUNCTION(call, region->function)
        if (defined_callee(call) && is_in_body(region, call)) return false;
    return loops <= (constant_operand(region->inner_loop, LOOP_FLAGS) & NAM_OMP_IS_CHUNKED ? 2 : 1);
}

/* Where the launch can tell that the loop is not reached, it starts no cells. So a cell need not test that, and the
 * elements that it writes are written always:
 *
 *     if (n > 0) loop(n)   =>   loop(n)       in a space of `n > 0 ? n : 0` cells */
static void count_cells(Kernel *form, const Survey *region) {
    FlowGraph flow = flow_graph_of(region->function);
    DominatorTree tree = find_dominators(&flow.graph, 0);
    Value count = operand(region->outer_loop, LOOP_COUNT), none = ir_like(count, 0);
    ValueList tests = {0}, outcomes = {0};
    insert_before(region->inner_loop);
    for (int node = node_of(&flow, block_of(region->inner_loop)); tree.parent[node] != NO_NODE;
         node = tree.parent[node]) {
        Value branch = LLVMGetBasicBlockTerminator(flow.blocks.at[tree.parent[node]]);
        if (flow.graph.predecessors[node].count != 1 || flow.graph.successors[tree.parent[node]].count != 2) continue;
        if (!LLVMIsABranchInst(branch) || !LLVMIsAInstruction(LLVMGetCondition(branch))) continue;
        Value test = LLVMGetCondition(branch),
              outcome = ir_int(i1, LLVMGetSuccessor(branch, 0) == flow.blocks.at[node]);
        Value guarded = ir_select(ir_compare(LLVMIntEQ, test, outcome), count, none);
        if (!launch_expression(guarded)) continue;
        count = guarded;
        PUSH(tests, test);
        PUSH(outcomes, outcome);
    }
    measure(form, NAM_OMP_TRIPS, count);
    for (size_t i = 0; i < tests.count; i++) LLVMReplaceAllUsesWith(tests.at[i], outcomes.at[i]);
}

static void lower_loops(Kernel *form, const Survey *region) {
    FormPlan *plan = &form->form->plan;
    bool is_counted = region->outer_loop && launch_expression(operand(region->outer_loop, LOOP_COUNT));
    if (plan->kind == NAM_OMP_CELLS && (!is_counted || (plan->flags & (NAM_OMP_REDUCES | NAM_OMP_IS_SERIAL))))
        plan->kind = NAM_OMP_BLOCKS;
    if (plan->kind == NAM_OMP_CELLS)
        count_cells(form, region);
    else if (is_counted)
        measure(form, NAM_OMP_TRIPS, operand(region->outer_loop, LOOP_COUNT));
    ValueList loops = calls_to(form->module, INTRINSIC_LOOP);
    EACH(loop, loops) {
        bool is_outermost = *loop == region->outer_loop || *loop == region->inner_loop;
        if (!is_outermost && level_of(region, *loop) == 1)
            measure(form, NAM_OMP_INNER_TRIPS, operand(*loop, LOOP_COUNT));
        insert_before(*loop);
        if (is_outermost && !is_team_form(form))
            share_in_grid(form, region, *loop);
        else
            share_in_team(region, *loop);
    }
}

/* The index of the argument that a pointer is, or NAM_OMP_OTHER_MEMORY. */
static unsigned argument_index(const Kernel *form, Value pointer) {
    unsigned count = LLVMCountParams(region_of(form)) - FIRST_PARAMETER, index = NAM_OMP_OTHER_MEMORY;
    for (unsigned i = 0; i < count; i++)
        if (LLVMGetParam(region_of(form), i + FIRST_PARAMETER) == pointer) index = i;
    for (unsigned i = 0; i < form->form->variables.count; i++)
        if (LLVMGetNamedGlobal(form->module, form->form->variables.at[i].symbol) == pointer) index = count + i;
    return MIN(index, NAM_OMP_OTHER_MEMORY);
}

static void note_early_reads(Kernel *form, const Survey *region) {
    ValueList pointers = is_team_form(form) ? NO_VALUES : read_early(region);
    EACH(pointer, pointers) form->form->plan.read_early |= UINT64_C(1) << argument_index(form, *pointer);
}

/* ---- The pass ---- */

/* The outer loops are flagged, since simplifying may hide which belong together. It may also find that one never runs.
 */
static Survey simplify_and_survey(const Kernel *form) {
    static const char outer[] = "nam.omp.outer", inner[] = "nam.omp.inner";
    Survey region = survey_region(form);
    if (region.outer_loop) set_flag(region.outer_loop, outer), set_flag(region.inner_loop, inner);
    erase_calls_to(form->module, INTRINSIC_CAPTURE);
    simplify_region(form);
    region = survey_region(form);
    region.outer_loop = region.inner_loop = NULL;
    EACH_IN_FUNCTION(loop, region.function) {
        if (has_flag(loop, outer)) region.outer_loop = loop;
        if (has_flag(loop, inner)) region.inner_loop = loop;
    }
    region.inner_loop = region.inner_loop ?: region.outer_loop;
    return region;
}

/* Whether a thread may read what another writes meanwhile, in a loop that waits for that. */
static bool may_poll(Module module) {
    EACH_IN_MODULE(each, module) {
        if (takes_lock(each) || (is_atomic_access(each) && LLVMGetFirstUse(each))) return true;
        if (LLVMIsALoadInst(each) && !is_plain_load(each)) return true;
    }
    return false;
}

/* Lavapipe also runs the lanes that a small tile leaves over. They read only zeros, and would wait for ever. */
static void drop_spare_lanes(const Kernel *form) {
    Value start = hoist_static_allocas(region_of(form));
    Value cell = ir_space_field(offsetof(nam_space, cell_x)), cells = ir_space_field(offsetof(nam_space, tile_size_x));
    split_unless(ir_compare(LLVMIntULT, cell, cells), start);
    LLVMBuildRetVoid(builder());
}

/* Only the cells of a collective nam can let each other run while one of them waits. */
static void let_threads_wait(const Kernel *form) {
    insert_at_start(region_of(form));
    ir_call_to(INTRINSIC_SYNC, NO_VALUES);
    ValueList locks = calls_starting(form->module, "omp_set_lock");
    EACH(call, locks) {
        insert_before(*call);
        ir_call_to(INTRINSIC_OMP_LOCK_FAIRLY, arguments_of(*call));
        replace(*call, NULL);
    }
}

void lower_region(Kernel *form) {
    static const Intrinsic markers[] = {INTRINSIC_TEAMS, INTRINSIC_FORK,     INTRINSIC_END_FORK,
                                        INTRINSIC_LOOP,  INTRINSIC_END_LOOP, INTRINSIC_END_REDUCE,
                                        INTRINSIC_ITEM,  INTRINSIC_REDUCE,   INTRINSIC_COPY_PRIVATE};
    Survey region = simplify_and_survey(form);
    Map waiting = find_waiting_regions(&region);
    if (!is_team_form(form) && region.inner_loop && is_light(&region)) form->form->plan.flags |= NAM_OMP_IS_LIGHT;
    note_early_reads(form, &region);
    lower_forks(form, &region, &waiting);
    place_variable_arrays(form);
    lower_reductions(form, &region);
    lower_loops(form, &region);
    for (size_t i = 0; i < COUNT_OF(markers); i++) erase_calls_to(form->module, markers[i]);
    bool polls = has_threads(form) && may_poll(form->module);
    if (polls || calls_to(form->module, INTRINSIC_OMP_JOIN_TEAM).count) drop_spare_lanes(form);
    if (polls) let_threads_wait(form);
    insert_at_start(region.function);
    bool has_cells = (has_threads(form) || !is_team_form(form)) && !has_flags(form, NAM_OMP_IS_SERIAL);
    ir_call_to(INTRINSIC_OMP_START, VALUES(ir_call_to(INTRINSIC_SPACE, NO_VALUES),
                                           declared_variable(form->module, CONTEXT_VARIABLE), ir_i32(has_cells)));
}
