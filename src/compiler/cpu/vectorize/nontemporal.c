/* Non-temporal stores. An ordinary store first reads its line into the cache. Where a dispatch is too large for the
 * cache anyway, the runtime asks for whole lines to be written straight to memory, which saves that read.
 *
 *     store v, p    =>    if (row->streams && p is aligned to a line) store v, p, !nontemporal; else store v, p */
#include "cpu/vectorize/gang_builder.h"
#include "cpu/vectorize/interleave_groups.h"

#include "analysis/address.h"

static bool has_all_lanes(const GangShapes *shapes, Block block) {
    for (; block != LLVMGetEntryBasicBlock(shapes->function); block = mask_source(&shapes->loops, block))
        if (!inherits_mask(shapes, block)) return false;
    return true;
}

/* Whether a full gang writes whole lines, once. */
static bool fills_lines(const GangShapes *shapes, Value store) {
    const InterleaveGroup *group = group_of(shapes, store);
    return LLVMIsAStoreInst(store) && !is_atomic_access(store) && !LLVMGetVolatile(store) &&
           (group ? !group->has_gaps && is_exact(shapes, address_of(store)) : is_contiguous(shapes, store)) &&
           shape_of(shapes, address_of(store)).stride * shapes->lanes % NAM_EXECUTOR_LINE == 0 &&
           !loop_at(&shapes->loops, block_of(store)) && has_all_lanes(shapes, block_of(store));
}

static const PointerSlot *slot_of(const GangShapes *shapes, Value access) {
    return slot_behind(&shapes->code->nam, sum_of_address(address_of(access)).base);
}

/* Any other access to the same line would cost more than a non-temporal store saves. */
Map find_nontemporal_slots(const GangShapes *shapes) {
    Map slots = {0}, others = {0};
    const Kernel *nam = &shapes->code->nam;
    if (!shapes->code->plan.nontemporal_stores) return slots;
    EACH_IN_FUNCTION(access, shapes->function)
        if (is_access(access) && slot_of(shapes, access) && !fills_lines(shapes, access))
            set_add(&others, slot_of(shapes, access));
    EACH(slot, nam->signature->slots) {
        uint32_t use = nam->slot_flags[slot - nam->signature->slots.at];
        if ((use & NAM_SLOT_WRITTEN) && !(use & NAM_SLOT_READ) && !set_has(&others, slot)) set_add(&slots, slot);
    }
    return slots;
}

static void store_in_order(Value store, ValueList vectors, Value address, bool is_nontemporal) {
    int64_t offset = 0;
    EACH(vector, vectors) {
        uint64_t size = size_of(type_of(*vector));
        Value wide =
            ir_store(*vector, ir_offset_by(address, offset), is_nontemporal ? align_at(NAM_EXECUTOR_LINE, offset) : 1);
        copy_aliasing(store, wide);
        if (is_nontemporal) set_number(wide, "nontemporal", ir_i32(1));
        offset += (int64_t)size;
    }
}

bool may_be_nontemporal(const GangBuilder *g, Value access) {
    const PointerSlot *slot = g->nontemporal_slots.count ? slot_of(g->shapes, access) : NULL;
    return slot && set_has(&g->nontemporal_slots, slot) && (g->main_loop || !group_of(g->shapes, access));
}

/* An address that is aligned exactly if the given one is, and that is invariant in the main loop if possible. */
static Value alignment_proxy(const GangBuilder *g, Value store, Value address) {
    if (!g->main_loop || !is_affine(g->shapes, address_of(store))) return ir_to_bits(address);
    const InterleaveGroup *group = group_of(g->shapes, store);
    int64_t before = group ? leading_member(group).offset + MIN(group->stride, 0) : 0;
    return ir_sub(ir_to_bits(value_at_start(g, address_of(store))), ir_i64(before));
}

void store_vectors(const GangBuilder *g, Value store, ValueList vectors, Value address) {
    if (!may_be_nontemporal(g, store)) return store_in_order(store, vectors, address, false);
    Value start = alignment_proxy(g, store, address);
    Value is_asked = ir_is_nonzero(row_field(LLVMGetParam(g->function, GANG_ROW), offsetof(nam_row, streams), i64));
    Block after = following_block(), ways[] = {following_block(), following_block()};
    ir_branch(ir_and(is_asked, ir_is_zero(ir_and(start, ir_i64(NAM_EXECUTOR_LINE - 1)))), ways[true], ways[false]);
    for (int is_nontemporal = 0; is_nontemporal < 2; is_nontemporal++) {
        insert_at_end(ways[is_nontemporal]);
        store_in_order(store, vectors, address, is_nontemporal);
        ir_jump(after);
    }
    insert_at_end(after);
}
