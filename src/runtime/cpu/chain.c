/* Forming and running chains; see chain.h. */
#include "chain.h"

#include "runtime/backend/dependence.h"

#include <string.h>

/* A unit is whole gangs of any executor. A block of several vectors fits the second-level cache. */
enum { UNIT_CELLS = NAM_EXECUTOR_WIDEST, BLOCK_UNITS = 64 };

/* Whether a dispatch's cells do nothing whose order could show, and touch only the memory that its slots describe. */
static bool can_be_link(const Dispatch *dispatch) {
    enum {
        ORDERED = NAM_MAY_FAULT | NAM_MAY_PRINT | NAM_USES_HEAP | NAM_READS_STORED | NAM_WRITES_STORED | NAM_IS_CHECKED
    };
    const CpuProgram *program = dispatch->program;
    if ((program->descriptor->flags & ORDERED) || (program->executor.flags & NAM_EXECUTOR_SEES_TILES) ||
        UNIT_CELLS % program->executor.lanes || dispatch_cells(dispatch) != space_cells(dispatch))
        return false;
    EACH_SLOT(slot, program->descriptor)
        if (slot->extent == NAM_EXTENT_VECTOR || slot->extent == NAM_EXTENT_TILES || (slot->flags & NAM_SLOT_ATOMIC))
            return false;
    return true;
}

/* All of the host's memory counts as one resource. */
static Footprint footprint_of(const Dispatch *dispatch, const nam_slot *slot) {
    ByteRange range = dispatch_slot_range(dispatch, slot);
    return (Footprint){slot, 0, range.address, range.address + range.bytes};
}

static bool conflict(const Dispatch *a, const Dispatch *b) {
    EACH_SLOT(first, a->program->descriptor)
        EACH_SLOT(second, b->program->descriptor)
            if (dependence_between(footprint_of(a, first), footprint_of(b, second)) == CONFLICT) return true;
    return false;
}

bool chain_add(Chain *chain, const Dispatch *dispatch, uint64_t min_cells) {
    if (chain->count == MAX_CHAIN_LINKS || space_cells(dispatch) < min_cells || !can_be_link(dispatch)) return false;
    for (const Dispatch *link = chain->links; link < chain->links + chain->count; link++)
        if (memcmp(link->size, dispatch->size, sizeof link->size) != 0 || conflict(link, dispatch)) return false;
    chain->links[chain->count] = *dispatch;
    chain->links[chain->count].streams = false;
    chain->links[chain->count++].unit_cells = UNIT_CELLS;
    return true;
}

uint64_t chain_units(const Chain *chain) { return dispatch_units(chain->links); }

void chain_run(const Chain *chain, uint64_t begin, uint64_t end, unsigned thread) {
    for (; begin < end; begin += BLOCK_UNITS)
        for (size_t i = 0; i < chain->count; i++)
            dispatch_run(&chain->links[i], begin, min(begin + BLOCK_UNITS, end), thread);
}
