/* An ordinary store first reads its line into the cache. Where a dispatch is too large for the cache anyway, the
 * runtime has stores stream instead: they write whole lines straight to memory, which saves that read. */
#include "cpu/vectorize/records.h"
#include "cpu/vectorize/widener.h"

#include "analysis/address.h"
#include "ir/build.h"

static bool has_all_lanes(const GangShapes *shapes, int place) {
    for (; place; place = shapes->blocks->at[place].source)
        if (!inherits_mask(shapes, place)) return false;
    return true;
}

/* Whether a full gang writes whole lines, once. */
static bool fills_lines(const GangShapes *shapes, Value store) {
    const Bundle *bundle = bundle_of(shapes, store);
    int place = place_of(shapes->blocks, block_of(store));
    return LLVMIsAStoreInst(store) && !is_atomic_access(store) && !LLVMGetVolatile(store) &&
           (bundle ? !bundle->has_gaps && shape_of(shapes, address_of(store)).kind == SHAPE_EXACT
                   : is_contiguous(shapes, store)) &&
           shape_of(shapes, address_of(store)).stride * shapes->lanes % NAM_EXECUTOR_LINE == 0 &&
           shapes->blocks->at[place].loop == NO_NODE && has_all_lanes(shapes, place);
}

static const PointerSlot *slot_of(const GangShapes *shapes, Value access) {
    return slot_behind(shapes->nam, sum_of_address(address_of(access)).base);
}

/* Any other access to a line that is being streamed would cost more than streaming saves, and another cell's
 * might not see the store. */
Map find_streamed_slots(const GangShapes *shapes) {
    Map streamed = {0}, others = {0};
    if (shapes->nam->flags & (NAM_IS_COLLECTIVE | NAM_READS_STORED)) return streamed;
    EACH_IN_FUNCTION(access, shapes->blocks->function)
        if (is_access(access) && slot_of(shapes, access) && !fills_lines(shapes, access))
            set_add(&others, slot_of(shapes, access));
    EACH(slot, shapes->nam->signature->slots) {
        uint32_t use = shapes->nam->slot_flags[slot - shapes->nam->signature->slots.at];
        if ((use & NAM_SLOT_WRITTEN) && !(use & NAM_SLOT_READ) && !set_has(&others, slot)) set_add(&streamed, slot);
    }
    return streamed;
}

static void store_in_order(Value store, ValueList vectors, Value address, bool streams) {
    int64_t offset = 0;
    EACH(vector, vectors) {
        uint64_t size = size_of(type_of(*vector));
        Value wide =
            ir_store(*vector, ir_offset_by(address, offset), streams ? align_at(NAM_EXECUTOR_LINE, offset) : 1);
        copy_aliasing(store, wide);
        if (streams) set_number(wide, "nontemporal", ir_i32(1));
        offset += (int64_t)size;
    }
}

bool may_stream(const Widener *w, Value access) {
    const PointerSlot *slot = w->streamed_slots.count ? slot_of(w->shapes, access) : NULL;
    return slot && set_has(&w->streamed_slots, slot) && (w->run || !bundle_of(w->shapes, access));
}

/* An address that is aligned just if the given one is. If it can, it stays the same for the whole run. */
static Value stand_in(const Widener *w, Value store, Value address) {
    if (!w->run || !is_steady(w->shapes, address_of(store))) return ir_to_bits(address);
    const Bundle *bundle = bundle_of(w->shapes, store);
    int64_t before = bundle ? leading_field(bundle).offset + MIN(bundle->stride, 0) : 0;
    return ir_sub(ir_to_bits(value_at_start(w, address_of(store))), ir_i64(before));
}

void store_vectors(const Widener *w, Value store, ValueList vectors, Value address) {
    if (!may_stream(w, store)) return store_in_order(store, vectors, address, false);
    Value start = stand_in(w, store, address);
    Value is_asked = ir_is_nonzero(row_field(LLVMGetParam(w->function, GANG_ROW), offsetof(nam_row, streams), i64));
    Block after = following_block(), ways[] = {following_block(), following_block()};
    ir_branch(ir_and(is_asked, ir_is_zero(ir_and(start, ir_i64(NAM_EXECUTOR_LINE - 1)))), ways[true], ways[false]);
    for (int streams = 0; streams < 2; streams++) {
        insert_at_end(ways[streams]);
        store_in_order(store, vectors, address, streams);
        ir_jump(after);
    }
    insert_at_end(after);
}
