/* Where cells might reach a barrier out of step, all barriers become one, at the top of a loop:
 *
 *     for (;;) { barrier; if (a cell failed) return; switch (next) { each stretch of code between two barriers } }
 *
 * That is so when a cell can fail, since it must still meet its tile, and when the control flow is irreducible, since
 * making it structured moves blocks between iterations. Needs all barriers in the entry.
 *
 * A busy wait is cut in the same way, with a loop inside that one, in which cells in lockstep take turns:
 *
 *     do switch (next) { each stretch of code up to a barrier or a poll } while (the cell has stopped at a poll) */
#include "gpu/variant.h"

#include "analysis/graph.h"
#include "analysis/liveness.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/utilities.h"

/* Any other value of `next` is an index into the resume points, plus one. Those after barriers come first. */
enum { DONE = 0 };

typedef struct {
    Value next, round;
    Value failed; /* two flags in tile memory, or NULL */
    bool has_barrier;
    size_t first_wait; /* among the resume points */
    Block top, latch;  /* each stretch ends at the latch, which is the top if there are no waits */
} Hub;

/* Rounds use the flags in turn, so that a quick cell does not set one while a slow cell has yet to read it. */
static Value flag_of_round(const Hub *h) {
    return ir_offset(h->failed, ir_resize(ir_shl(ir_and(ir_load(i32, h->round, 0), ir_i32(1)), 2), i64));
}

static Value atomically(Value access) {
    LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
    return access;
}

/* Replaces a terminator. */
static void go_to_hub(const Hub *h, Value terminator, size_t next) {
    insert_before(terminator);
    if (h->failed && has_flag(terminator, FAILED)) atomically(ir_store(ir_i32(1), flag_of_round(h), 0));
    ir_store(ir_i32((int64_t)next), h->next, 0);
    ir_jump(next == h->first_wait ? h->top : h->latch); /* the last point before the waits is the start */
    replace(terminator, NULL);
}

/* An optimiser that knew where a cell goes next would send it straight there, and so undo the turns. */
static void build_latch(const Hub *h, Block choose) {
    insert_at_end(h->latch);
    Value next = ir_xor(ir_load(i32, h->next, 0), ir_call_to(INTRINSIC_OPAQUE_ZERO, NO_VALUES));
    ir_store(next, h->next, 0);
    if (h->has_barrier)
        ir_branch(ir_compare(LLVMIntUGT, next, ir_i32((int64_t)h->first_wait)), choose, h->top);
    else
        ir_jump(choose);
}

static void build_hub(const Hub *h, Value entry, BlockList resumes) {
    Block leave = append_block(entry), choose = append_block(entry);
    insert_at_end(leave);
    LLVMBuildRetVoid(builder());
    insert_at_end(h->top);
    if (h->has_barrier) ir_call_to(INTRINSIC_SYNC, NO_VALUES);
    Value has_failed = h->failed ? ir_is_nonzero(atomically(ir_load(i32, flag_of_round(h), 0))) : ir_int(i1, 0);
    ir_store(ir_add(ir_load(i32, h->round, 0), ir_i32(1)), h->round, 0);
    ir_branch(has_failed, leave, choose);
    insert_at_end(choose);
    Value choice = LLVMBuildSwitch(builder(), ir_load(i32, h->next, 0), leave, (unsigned)resumes.count);
    for (size_t i = 0; i < resumes.count; i++) LLVMAddCase(choice, ir_i32((int64_t)i + 1), resumes.at[i]);
    if (h->latch != h->top) build_latch(h, choose);
}

/* Replaces each call by a jump, and leaves no value live across one but in a variable. Returns the jumps. */
static ValueList cut_at(Value entry, ValueList calls, BlockList *resumes) {
    ValueList jumps = {0};
    EACH(call, calls) {
        Block resume = split_before(*call);
        PUSH(jumps, ir_jump(resume));
        replace(*call, NULL);
    }
    EACH(jump, jumps) PUSH(*resumes, LLVMGetSuccessor(*jump, 0));
    ValueList *live = live_values(entry, *resumes);
    Map demoted = {0};
    for (size_t i = 0; i < resumes->count; i++)
        EACH(value, live[i])
            if (set_add(&demoted, *value)) demote_to_variable(*value);
    return jumps;
}

static void gather(Kernel *nam, ValueList barriers, ValueList waits) {
    Value entry = entry_of(nam);
    insert_at_start(entry);
    Hub h = {ir_variable(i32), ir_variable(i32), .has_barrier = barriers.count, .first_wait = barriers.count + 1};
    ir_store(ir_i32(0), h.round, 0);
    if (h.has_barrier && (nam->flags & NAM_MAY_FAULT)) {
        h.failed = LLVMAddGlobal(nam->module, LLVMArrayType2(i32, 2), TILE_PREFIX "failed");
        LLVMSetAlignment(h.failed, 4);
        for (int64_t i = 0; i < 2; i++) atomically(ir_store(ir_i32(0), ir_offset_by(h.failed, 4 * i), 0));
    }
    /* The first stretch starts from the hub too, which makes the hub the loop's only entry. */
    ValueList stops = barriers;
    PUSH(stops, ir_call_to(INTRINSIC_SYNC, NO_VALUES));
    EACH(wait, waits) PUSH(stops, *wait);
    BlockList resumes = {0};
    ValueList jumps = cut_at(entry, stops, &resumes);

    h.top = append_block(entry);
    h.latch = waits.count ? append_block(entry) : h.top;
    EACH_IN_FUNCTION(exit, entry)
        if (LLVMIsAReturnInst(exit)) go_to_hub(&h, exit, DONE);
    for (size_t i = 0; i < jumps.count; i++) go_to_hub(&h, jumps.at[i], i + 1);
    build_hub(&h, entry, resumes);
    run_llvm(nam->module, "function(sroa)");
}

static bool may_leave_step(const Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return false;
    FlowGraph flow = flow_graph_of(entry_of(nam));
    return (nam->flags & NAM_MAY_FAULT) || is_irreducible(&flow);
}

static bool is_stop(Value call) { return is_call_to(call, INTRINSIC_WAIT) || is_collective(call); }

void gather_barriers(Kernel *nam) {
    if (calls_to(nam->module, INTRINSIC_WAIT).count)
        inline_functions_reaching(nam, is_stop);
    else if (!may_leave_step(nam))
        return;
    /* A subgroup operation needs its cells in step too, and gets a barrier to bring them there. */
    EACH_IN_MODULE(call, nam->module) {
        if (!is_subgroup_operation(call)) continue;
        insert_before(call);
        ir_call_to(INTRINSIC_SYNC, NO_VALUES);
    }
    ValueList barriers = calls_to(nam->module, INTRINSIC_SYNC), waits = calls_to(nam->module, INTRINSIC_WAIT);
    if (barriers.count || waits.count) gather(nam, barriers, waits);
}
