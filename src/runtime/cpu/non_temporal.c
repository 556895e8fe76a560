/* When non-temporal stores pay, and where they can start. */
#include "non_temporal.h"

/* In cells. In a shorter row, most lines would be at its ends. */
enum { MIN_ROW_CELLS = 4 * NAM_EXECUTOR_WIDEST };

/* A cell is taken to use at most one cache line of each argument. */
static uint64_t bytes_in_use(const Dispatch *dispatch) {
    uint64_t bytes = 0;
    EACH_SLOT(slot, dispatch->program->descriptor)
        if (slot->flags & (NAM_SLOT_READ | NAM_SLOT_WRITTEN) && slot->extent != NAM_EXTENT_VECTOR)
            bytes += min(dispatch_slot_range(dispatch, slot).bytes,
                         saturating_mul(space_cells(dispatch), NAM_EXECUTOR_LINE));
    return bytes;
}

/* If a dispatch nearly fills the cache, what it writes would be evicted before its next use anyway. */
bool non_temporal_stores_pay(const Dispatch *dispatch, uint64_t cache_bytes) {
    uint64_t flags = dispatch->program->executor.flags;
    return (flags & NAM_EXECUTOR_CAN_STREAM) && !(flags & NAM_EXECUTOR_SEES_TILES) &&
           dispatch->size[0] >= MIN_ROW_CELLS && bytes_in_use(dispatch) > cache_bytes / 4 * 3;
}

LineAlignment line_alignment_of(const Dispatch *dispatch) {
    EACH_SLOT(slot, dispatch->program->descriptor) {
        if (slot->extent != NAM_EXTENT_CELLS || (slot->flags & NAM_SLOT_READ) || !(slot->flags & NAM_SLOT_WRITTEN))
            continue;
        uint64_t address = dispatch_slot_range(dispatch, slot).address, bits = slot->element_size | NAM_EXECUTOR_LINE;
        for (LineAlignment alignment = {0, NAM_EXECUTOR_LINE / (bits & -bits)}; alignment.phase < alignment.period;
             alignment.phase++)
            if ((address + alignment.phase * slot->element_size) % NAM_EXECUTOR_LINE == 0) return alignment;
    }
    return (LineAlignment){0, 1};
}
