/* Checks of the heap, as in AddressSanitizer. Each block gets a red zone, each access that may reach the heap looks its
 * address up in the allocator's bitmaps, and realloc always moves its block, so that stale pointers show:
 *
 *     p = allocate(n);    =>    p = allocate(n + 16); guard_block(p, n);
 *     *q = 0;             =>    nam.check(!check_heap_access(q, 4), ...); *q = 0;
 *     release(p);         =>    nam.check(!check_block(p), ...); release(p);
 */
#include "sanitize/sanitize.h"

#include "abi/heap.h"

static void add_red_zone(Sanitizer *s, Value allocation) {
    insert_before(allocation);
    Value bytes = operand(allocation, 0), granule = ir_i64(NAM_GRANULE_BYTES);
    LLVMSetOperand(allocation, 0, ir_llvm_intrinsic("uadd.sat", i64, VALUES(bytes, granule)));
    insert_after(allocation);
    ir_call_to(LIBCALL_GUARD_BLOCK, VALUES(ir_to_bits(allocation), bytes));
    Value extent = ir_or(ir_and(bytes, ir_i64(NAM_SIZE_MASK)), ir_i64((int64_t)s->block_extent));
    map_at(&s->extents, allocation)->pointer = ir_select(ir_is_zero(allocation), ir_i64(0), extent);
}

void add_red_zones(Sanitizer *s) {
    ValueList allocations = calls_to(s->nam->module, LIBCALL_ALLOCATE),
              resizes = calls_to(s->nam->module, LIBCALL_RESIZE);
    EACH(call, allocations) add_red_zone(s, *call);
    EACH(call, resizes) replace(*call, LLVMConstNull(pointer_type));
}

static void fail_unless_zero(Value problem, Value event, Value address, Value bytes) {
    ir_call_to(INTRINSIC_CHECK, VALUES(ir_is_zero(problem), event, address, problem, bytes));
}

void check_heap_access(Sanitizer *s, Value instruction, Value address, Value bytes, nam_event_kind kind) {
    if (!(regions_of(s->origins, address) & (FROM_HEAP | FROM_ANY_VECTOR))) return;
    Value problem = ir_call_to(LIBCALL_CHECK_HEAP_ACCESS, VALUES(ir_to_bits(address), bytes));
    fail_unless_zero(problem, build_event(s, instruction, kind), ir_to_bits(address), bytes);
}

void check_heap_call(Sanitizer *s, Value call) {
    if (!is_call_to(call, LIBCALL_RELEASE) && !is_call_to(call, LIBCALL_BLOCK_SIZE)) return;
    insert_before(call);
    Value problem = ir_call_to(LIBCALL_CHECK_BLOCK, VALUES(operand(call, 0)));
    fail_unless_zero(problem, build_event(s, call, NAM_EVENT_WRITE), operand(call, 0), ir_i64(0));
}
