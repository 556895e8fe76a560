/* Puts a test before each access. A function's failing tests share one block, which reports the details and fails as an
 * assertion does, so the access never happens. */
#include "sanitize/sanitize.h"

#include "abi/checked.h"
#include "ir/build.h"
#include "sanitize/bounds.h"
#include "transform/fault_sites.h"

enum { DETAIL_EVENT, DETAIL_OFFSET, DETAIL_EXTENT, DETAIL_BYTES, DETAIL_COUNT };

static Value build_test(Bounds of, Value bytes) {
    Value size = ir_and(of.extent, ir_i64(NAM_SIZE_MASK));
    Value fits = ir_and(ir_compare(LLVMIntULE, bytes, size), ir_compare(LLVMIntULE, of.offset, ir_sub(size, bytes)));
    return ir_or(fits, ir_or(ir_is_negative(of.extent), ir_is_zero(bytes)));
}

static bool may_have_flag(Value extent, uint64_t flag) {
    int64_t known;
    return !integer_constant(extent, &known) || ((uint64_t)known & flag);
}

static void check(Tracker *t, Value instruction, Value address, nam_event_kind kind) {
    Bounds of = bounds_of(t, address);
    if (of.extent == ir_i64((int64_t)NAM_IS_UNKNOWN)) return;
    insert_before(instruction);
    Value bytes = is_access(instruction) ? ir_i64((int64_t)stored_size(accessed_type(instruction)))
                                         : ir_resize(operand(instruction, 2), i64);
    Value passes = build_test(of, bytes), offset = of.offset;
    if (regions_of(t->origins, address) & FROM_ANY_VECTOR) {
        Value is_stored = ir_compare(LLVMIntEQ, of.extent, ir_i64((int64_t)NAM_IS_STORED));
        Value stored_bytes = ir_select(is_stored, bytes, ir_i64(0));
        Value is_inside = ir_call_to(LIBCALL_IS_IN_VECTOR, VALUES(ir_to_bits(address), stored_bytes));
        passes = ir_and(passes, ir_is_nonzero(is_inside));
        offset = ir_select(is_stored, ir_to_bits(address), offset);
    }
    bool may_fail = passes != ir_int(i1, 1),
         is_watched = t->objects.has_watched && may_have_flag(of.extent, NAM_IS_WATCHED);
    if (!may_fail && !is_watched) return;
    Value event = ir_add(ir_mul(site_of(t, instruction), ir_i32(NAM_EVENT_KINDS)), ir_i32(kind));
    if (may_fail) ir_call_to(INTRINSIC_CHECK, VALUES(passes, event, offset, of.extent, bytes));
    if (is_watched) ir_call_to(LIBCALL_WATCH_ACCESS, VALUES(event, of.offset, of.extent, bytes));
}

static void watch_order(nam_event_kind kind) { ir_call_to(LIBCALL_WATCH_ORDER, VALUES(ir_i32(kind))); }

static bool has_ordering(Value instruction, LLVMAtomicOrdering wanted) {
    bool swaps = LLVMIsAAtomicCmpXchgInst(instruction);
    if (!is_access(instruction) && !LLVMIsAFenceInst(instruction)) return false;
    if (swaps && LLVMGetCmpXchgFailureOrdering(instruction) >= wanted && wanted == LLVMAtomicOrderingAcquire)
        return true;
    LLVMAtomicOrdering ordering = swaps ? LLVMGetCmpXchgSuccessOrdering(instruction) : LLVMGetOrdering(instruction);
    return ordering == wanted || ordering >= LLVMAtomicOrderingAcquireRelease;
}

static void check_instruction(Tracker *t, Value instruction) {
    Value read = read_address(instruction), written = written_address(instruction);
    bool is_atomic = is_atomic_access(instruction), watches = t->objects.has_watched;
    if (watches && !LLVMIsAStoreInst(instruction) && has_ordering(instruction, LLVMAtomicOrderingAcquire)) {
        insert_after(instruction);
        watch_order(NAM_EVENT_ACQUIRE);
    }
    if (read && read != written) check(t, instruction, read, is_atomic ? NAM_EVENT_ATOMIC_READ : NAM_EVENT_READ);
    if (written) check(t, instruction, written, is_atomic ? NAM_EVENT_ATOMIC_WRITE : NAM_EVENT_WRITE);
    if (watches && !LLVMIsALoadInst(instruction) && has_ordering(instruction, LLVMAtomicOrderingRelease)) {
        insert_before(instruction);
        watch_order(NAM_EVENT_RELEASE);
    }
    if (watches && is_call_to(instruction, INTRINSIC_SYNC)) {
        insert_after(instruction);
        watch_order(NAM_EVENT_BARRIER);
    }
}

static void branch_at_checks(Value function) {
    ValueList checks = {0}, details = {0};
    EACH_IN_FUNCTION(call, function)
        if (is_call_to(call, INTRINSIC_CHECK)) PUSH(checks, call);
    if (!checks.count) return;

    Block failure = append_block(function);
    insert_at_end(failure);
    for (unsigned i = 0; i < DETAIL_COUNT; i++) PUSH(details, ir_phi(i == DETAIL_EVENT ? i32 : i64));
    ir_call_to(LIBCALL_REPORT_ACCESS, details);
    build_failure(ir_binary(LLVMUDiv, details.at[DETAIL_EVENT], ir_i32(NAM_EVENT_KINDS)));
    EACH(call, checks) {
        Block rest = split_before(*call);
        ir_branch(operand(*call, 0), rest, failure);
        for (unsigned i = 0; i < DETAIL_COUNT; i++) add_incoming(details.at[i], operand(*call, i + 1), current_block());
        replace(*call, NULL);
    }
}

void check_accesses(Kernel *nam) {
    Tracker t = start_tracking(nam);
    ValueList original = {0};
    EACH_IN_MODULE(instruction, nam->module) PUSH(original, instruction);
    EACH(instruction, original) {
        check_instruction(&t, *instruction);
        pass_bounds_on(&t, *instruction);
    }
    finish_tracking(&t);
    EACH_FUNCTION(function, nam->module) branch_at_checks(function);
    if (t.objects.has_watched) nam->flags |= NAM_IS_WATCHING | NAM_MAY_FAULT;
}

/* For a target that has no race detector. */
void drop_race_events(Kernel *nam) { erase_calls_to(nam->module, INTRINSIC_WATCH); }
