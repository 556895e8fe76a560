/* Bounds checking, and instrumentation for the race detector. Each access gets a test of its pointer's bounds, and one
 * of shared, writable memory is reported to the race detector too, as is each barrier, acquire and release:
 *
 *     *p = 0;    =>    if (p.offset + 4 > p.size) { __nam_report_access(...); nam.fail(site); }
 *                      __nam_race_access(...);
 *                      *p = 0;
 *
 * The tests are calls of nam.check at first, so that no block is split while bounds are being built. */
#include "sanitize/sanitize.h"

#include "analysis/allocations.h"
#include "analysis/calls.h"
#include "transform/fault_sites.h"

/* The arguments of nam.check after its condition. */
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

static void check_bounds(Sanitizer *s, Value instruction, Value address, Bounds of, Value bytes, nam_event_kind kind) {
    Value passes = build_test(of, bytes), offset = of.offset;
    if (regions_of(s->origins, address) & FROM_ANY_VECTOR) {
        Value is_stored = ir_compare(LLVMIntEQ, of.extent, ir_i64((int64_t)NAM_IS_STORED));
        Value stored_bytes = ir_select(is_stored, bytes, ir_i64(0));
        Value is_inside = ir_call_to(LIBCALL_IS_IN_VECTOR, VALUES(ir_to_bits(address), stored_bytes));
        passes = ir_and(passes, ir_is_nonzero(is_inside));
        offset = ir_select(is_stored, ir_to_bits(address), offset);
    }
    bool may_fail = passes != ir_int(i1, 1), may_race = s->detects_races && may_have_flag(of.extent, NAM_MAY_RACE);
    if (!may_fail && !may_race) return;
    Value event = build_event(s, instruction, kind);
    if (may_fail) ir_call_to(INTRINSIC_CHECK, VALUES(passes, event, offset, of.extent, bytes));
    if (may_race) ir_call_to(LIBCALL_RACE_ACCESS, VALUES(event, of.offset, of.extent, bytes));
}

static void check(Sanitizer *s, Value instruction, Value address, nam_event_kind kind) {
    Bounds of = bounds_of(s, address);
    insert_before(instruction);
    Value bytes = is_access(instruction) ? ir_i64((int64_t)stored_size(accessed_type(instruction)))
                                         : ir_resize(operand(instruction, 2), i64);
    if (of.extent != ir_i64((int64_t)NAM_IS_UNKNOWN)) check_bounds(s, instruction, address, of, bytes, kind);
    check_heap_access(s, instruction, address, bytes, kind);
}

static void report_order(nam_event_kind kind) { ir_call_to(LIBCALL_RACE_ORDER, VALUES(ir_i32(kind))); }

static bool has_ordering(Value instruction, LLVMAtomicOrdering wanted) {
    bool swaps = LLVMIsAAtomicCmpXchgInst(instruction);
    if (!is_access(instruction) && !LLVMIsAFenceInst(instruction)) return false;
    if (swaps && LLVMGetCmpXchgFailureOrdering(instruction) >= wanted && wanted == LLVMAtomicOrderingAcquire)
        return true;
    LLVMAtomicOrdering ordering = swaps ? LLVMGetCmpXchgSuccessOrdering(instruction) : LLVMGetOrdering(instruction);
    return ordering == wanted || ordering >= LLVMAtomicOrderingAcquireRelease;
}

static void check_instruction(Sanitizer *s, Value instruction) {
    Value read = read_address(instruction), written = written_address(instruction);
    bool is_atomic = is_atomic_access(instruction), detects_races = s->detects_races;
    if (detects_races && !LLVMIsAStoreInst(instruction) && has_ordering(instruction, LLVMAtomicOrderingAcquire)) {
        insert_after(instruction);
        report_order(NAM_EVENT_ACQUIRE);
    }
    if (read && read != written) check(s, instruction, read, is_atomic ? NAM_EVENT_ATOMIC_READ : NAM_EVENT_READ);
    if (written) check(s, instruction, written, is_atomic ? NAM_EVENT_ATOMIC_WRITE : NAM_EVENT_WRITE);
    if (detects_races && !LLVMIsALoadInst(instruction) && has_ordering(instruction, LLVMAtomicOrderingRelease)) {
        insert_before(instruction);
        report_order(NAM_EVENT_RELEASE);
    }
    if (detects_races && is_call_to(instruction, INTRINSIC_SYNC)) {
        insert_after(instruction);
        report_order(NAM_EVENT_BARRIER);
    }
}

/* All failing tests of a function share one block. */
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
    Sanitizer s = {.nam = nam};
    ValueList functions = call_graph_of(nam->module).functions;
    EACH(function, functions) add_bounds_parameters(&s, *function);
    describe_objects(&s);
    add_red_zones(&s);
    s.origins = find_origins(nam);
    EACH(object, s.shadowed) s.shadowed_regions |= regions_of(s.origins, *object);

    ValueList original = {0};
    EACH_IN_MODULE(instruction, nam->module)
        if (!is_part_of_allocator(function_of(instruction))) PUSH(original, instruction);
    EACH(instruction, original) {
        check_heap_call(&s, *instruction);
        check_instruction(&s, *instruction);
        propagate_bounds(&s, *instruction);
    }
    complete_phis(&s);
    initialize_shadows(&s);

    ValueList markers = calls_to(nam->module, INTRINSIC_SLOT_POINTER);
    EACH(marker, markers) replace(*marker, operand(*marker, 0));
    EACH_FUNCTION(function, nam->module) branch_at_checks(function);
    if (s.detects_races) nam->flags |= NAM_DETECTS_RACES | NAM_MAY_FAULT;
}

/* A GPU has no race detector, so its code loses the calls of it. */
void drop_race_events(Kernel *nam) { erase_calls_to(nam->module, INTRINSIC_RACE_EVENT); }
