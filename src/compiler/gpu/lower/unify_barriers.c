/* Control-flow flattening. Where cells might reach barriers out of step, the entry becomes a state machine, whose
 * states are the stretches of code between barriers. One barrier is left, at the top of its loop:
 *
 *     a(); sync(); b();   =>   for (;;) { sync(); if (any cell has failed) return;
 *                                         switch (state) { case 2: a(); state = 1; break; case 1: b(); ... } }
 *
 * That is needed if a cell can fail, since it must still meet its tile at the barrier; and if the control flow is
 * irreducible, since making it structured moves blocks between iterations; and if calls have become jumps, which makes
 * a loop of them.
 *
 * Subgroups may take different paths, so a subgroup operation starts a state that is entered without the barrier. The
 * lanes meet at the loop's latch instead, and a vote there tells them whether one of them has failed.
 *
 * Each poll of a busy wait ends a state too, as a cooperative yield: cells that run in lockstep then all make progress,
 * including the one that holds the lock. Such states loop without passing the barrier. */
#include "gpu/variant.h"

#include "analysis/calls.h"
#include "analysis/loops.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/live_values.h"

/* The other states count from 1: those that follow a barrier, then the start, then those that begin with a
 * subgroup operation, then those that follow a wait. IDLE does nothing, and is never a cell's own state. */
enum { DONE = 0, IDLE = INT32_MAX };

typedef struct {
    Value state, round; /* variables; a round is one iteration of the loop */
    Value chosen;       /* a variable: the state to run now */
    Value failed;       /* two flags in tile memory, or NULL */
    bool has_barrier, has_meetings, has_waits;
    size_t start, first_wait; /* states */
    Block top, latch;         /* each state ends at the latch, which is the top if all states follow a barrier */
} StateMachine;

/* Rounds alternate between the flags, so that a quick cell does not set the one that a slow cell has yet to read. */
static Value flag_of_round(const StateMachine *m) {
    return ir_offset(m->failed, ir_resize(ir_shl(ir_and(ir_load(i32, m->round, 0), ir_i32(1)), 2), i64));
}

static Value atomically(Value access) {
    LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    return access;
}

/* Replaces a terminator by a move to the next state. */
static void go_to_state(const StateMachine *m, Value terminator, size_t next) {
    insert_before(terminator);
    if (m->failed && has_flag(terminator, FAILED)) atomically(ir_store(ir_i32(1), flag_of_round(m), 0));
    ir_store(ir_i32((int64_t)next), m->state, 0);
    ir_jump(next == m->start ? m->top : m->latch);
    replace(terminator, NULL);
}

static Value in_any_lane(Value condition) {
    Value bit = ir_resize(condition, i32);
    Value low = ir_call_to(INTRINSIC_BALLOT, VALUES(bit, ir_i32(0)));
    Value high = ir_call_to(INTRINSIC_BALLOT, VALUES(bit, ir_i32(1)));
    Value is_wide = ir_compare(LLVMIntUGT, ir_call_to(INTRINSIC_SUBGROUP_SIZE, NO_VALUES), ir_i32(32));
    return ir_is_nonzero(ir_or(low, ir_select(is_wide, high, ir_i32(0))));
}

/* Returns the state to run. While any lane polls, the others idle. After that all agree on their next state, unless
 * one has failed, and then all are done. */
static Value meet_in_subgroup(const StateMachine *m, Value next) {
    Value polls = ir_compare(LLVMIntUGE, next, ir_i32((int64_t)m->first_wait));
    Value is_early = m->has_waits ? in_any_lane(polls) : ir_int(i1, 0);
    Value agreed = ir_select(in_any_lane(ir_is_zero(next)), ir_i32(DONE), next);
    ir_store(ir_select(is_early, next, agreed), m->state, 0);
    return ir_select(is_early, ir_select(polls, next, ir_i32(IDLE)), agreed);
}

/* The state is hidden from the driver, whose jump threading would undo the yields. */
static void build_latch(const StateMachine *m, Block choose) {
    insert_at_end(m->latch);
    Value next = ir_xor(ir_load(i32, m->state, 0), ir_call_to(INTRINSIC_OPAQUE_ZERO, NO_VALUES));
    ir_store(next, m->state, 0);
    if (m->has_meetings) next = meet_in_subgroup(m, next);
    ir_store(next, m->chosen, 0);
    if (m->has_barrier)
        ir_branch(ir_compare(LLVMIntUGT, next, ir_i32((int64_t)m->start)), choose, m->top);
    else
        ir_jump(choose);
}

static void build_loop(const StateMachine *m, Value entry, BlockList resumes) {
    Block leave = append_block(entry), choose = append_block(entry);
    insert_at_end(leave);
    LLVMBuildRetVoid(builder());
    insert_at_end(m->top);
    if (m->has_barrier) ir_call_to(INTRINSIC_SYNC, NO_VALUES);
    Value has_failed = m->failed ? ir_is_nonzero(atomically(ir_load(i32, flag_of_round(m), 0))) : ir_int(i1, 0);
    ir_store(ir_add(ir_load(i32, m->round, 0), ir_i32(1)), m->round, 0);
    ir_store(ir_load(i32, m->state, 0), m->chosen, 0);
    ir_branch(has_failed, leave, choose);
    insert_at_end(choose);
    Value choice = LLVMBuildSwitch(builder(), ir_load(i32, m->chosen, 0), leave, (unsigned)resumes.count);
    for (size_t i = 0; i < resumes.count; i++) LLVMAddCase(choice, ir_i32((int64_t)i + 1), resumes.at[i]);
    if (m->has_meetings && m->has_waits) LLVMAddCase(choice, ir_i32(IDLE), m->latch);
    if (m->latch != m->top) build_latch(m, choose);
}

static void flatten(Kernel *nam, ValueList barriers, ValueList meetings, ValueList waits) {
    Value entry = entry_of(nam);
    insert_at_start(entry);
    StateMachine m = {ir_variable(i32),
                      ir_variable(i32),
                      ir_variable(i32),
                      .has_barrier = barriers.count,
                      .has_meetings = meetings.count,
                      .has_waits = waits.count,
                      .start = barriers.count + 1,
                      .first_wait = barriers.count + meetings.count + 2};
    ir_store(ir_i32(0), m.round, 0);
    if (m.has_barrier && (nam->flags & NAM_MAY_FAULT)) {
        m.failed = LLVMAddGlobal(nam->module, LLVMArrayType2(i32, 2), TILE_PREFIX "failed");
        LLVMSetAlignment(m.failed, 4);
        for (int64_t i = 0; i < 2; i++) atomically(ir_store(ir_i32(0), ir_offset_by(m.failed, 4 * i), 0));
    }
    /* The first state is entered through the switch too, so that the loop has only one entry. */
    ValueList calls = barriers;
    PUSH(calls, ir_call_to(INTRINSIC_SYNC, NO_VALUES));
    EACH(meeting, meetings) PUSH(calls, *meeting);
    EACH(wait, waits) PUSH(calls, *wait);
    ValueList jumps = split_at_calls(entry, calls);
    BlockList resumes = {0};
    EACH(jump, jumps) PUSH(resumes, LLVMGetSuccessor(*jump, 0));
    EACH(call, calls)
        if (!is_subgroup_operation(*call)) replace(*call, NULL);
    demote_live_values(entry, jumps);

    m.top = append_block(entry);
    m.latch = m.has_meetings || m.has_waits ? append_block(entry) : m.top;
    EACH_IN_FUNCTION(exit, entry)
        if (LLVMIsAReturnInst(exit)) go_to_state(&m, exit, DONE);
    for (size_t i = 0; i < jumps.count; i++) go_to_state(&m, jumps.at[i], i + 1);
    build_loop(&m, entry, resumes);
    run_llvm(nam->module, "function(sroa)");
}

static bool may_fall_out_of_step(const Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return false;
    /* Lavapipe runs a barrier in a branch that no lane takes, but only in the subgroups that come near it. */
    if (attribute_text(entry_of(nam), SKIPS_BARRIERS_MARK)) return true;
    bool has_merged_calls = LLVMGetNamedGlobal(nam->module, RETURN_NUMBER "1");
    return (nam->flags & NAM_MAY_FAULT) || has_merged_calls || is_irreducible(entry_of(nam));
}

static bool is_wait_or_collective(Value call) { return is_call_to(call, INTRINSIC_WAIT) || is_collective(call); }

/* The subgroup operations at which lanes may be out of step: all but those after another collective in their block. */
static ValueList find_meetings(Value entry) {
    ValueList meetings = {0};
    EACH_BLOCK(block, entry) {
        bool is_in_step = false;
        EACH_INSTRUCTION(call, block) {
            if (is_subgroup_operation(call) && !is_in_step) PUSH(meetings, call);
            if (is_wait_or_collective(call)) is_in_step = is_collective(call);
        }
    }
    return meetings;
}

void unify_barriers(Kernel *nam) {
    if (calls_to(nam->module, INTRINSIC_WAIT).count)
        inline_functions(nam->module, functions_reaching(nam->module, is_wait_or_collective));
    else if (!may_fall_out_of_step(nam))
        return;
    ValueList barriers = calls_to(nam->module, INTRINSIC_SYNC), waits = calls_to(nam->module, INTRINSIC_WAIT);
    ValueList meetings = find_meetings(entry_of(nam));
    if (barriers.count || meetings.count || waits.count) flatten(nam, barriers, meetings, waits);
}
