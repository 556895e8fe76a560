/* The dependence test behind both kinds of fusion, fusion/group.c and cpu/chain.c. Two dispatches on one space may run
 * cell by cell, instead of one after the other, if whatever one writes is seen by the other only as the same cell's
 * element. So they may fuse unless some pair of their arguments is a CONFLICT. */
#ifndef NAM_RUNTIME_BACKEND_DEPENDENCE_H
#define NAM_RUNTIME_BACKEND_DEPENDENCE_H

#include "abi/descriptor.h"
#include "runtime/support/base.h"

/* The memory that one pointer argument covers: bytes [begin, end) of a numbered resource. */
typedef struct {
    const nam_slot *slot;
    uint64_t resource, begin, end;
} Footprint;

/* In rising order, so that two dispatches have the greatest of their arguments' dependences. */
typedef enum { INDEPENDENT, SAME_ELEMENTS, CONFLICT } Dependence;

/* Whether each cell gets the same element through both arguments. */
static inline bool are_same_elements(Footprint a, Footprint b) {
    return a.resource == b.resource && a.begin == b.begin && a.slot->element_size == b.slot->element_size &&
           a.slot->extent == NAM_EXTENT_CELLS && b.slot->extent == NAM_EXTENT_CELLS;
}

static inline Dependence dependence_between(Footprint a, Footprint b) {
    enum { ACCESSED = NAM_SLOT_READ | NAM_SLOT_WRITTEN };
    bool overlap = a.resource == b.resource && max(a.begin, b.begin) < min(a.end, b.end);
    if (!overlap || !(a.slot->flags & ACCESSED) || !(b.slot->flags & ACCESSED)) return INDEPENDENT;
    if (are_same_elements(a, b)) return SAME_ELEMENTS;
    return (a.slot->flags | b.slot->flags) & NAM_SLOT_WRITTEN ? CONFLICT : INDEPENDENT;
}

#endif
