/* Marks each poll of a busy wait (see analysis/busy_waits.h). Each back end turns the mark into a chance for the other
 * cells to run. A cell may fail while it holds a lock, so in a nam that can fail, the waiting cells then fail too.
 *
 *     while (atomic_exchange(lock, 1));   =>   do { if (has_fault()) fail(); wait(); } while (atomic_exchange(...)); */
#include "analysis/busy_waits.h"
#include "ir/build.h"
#include "transform/fault_sites.h"

/* Only the first fault is reported, so any site will do. */
static void give_up_after_fault(Value poll) {
    Block onward = split_before(poll), leave = block_before(onward);
    ir_branch(ir_is_nonzero(ir_call_to(LIBCALL_HAS_FAULT, NO_VALUES)), leave, onward);
    insert_at_end(leave);
    build_failure(ir_i32(0));
}

void mark_busy_waits(Kernel *nam) {
    ValueList polls = find_polls(nam);
    bool may_fail = calls_to(nam->module, INTRINSIC_FAIL).count;
    EACH(poll, polls) {
        if (may_fail) give_up_after_fault(*poll);
        insert_before(*poll);
        ir_call_to(INTRINSIC_WAIT, NO_VALUES);
    }
    if (polls.count && may_fail) inline_library_calls(nam);
}
