/* The passes behind --checked. pipeline.c has their order, and abi/checked.h the form of a pointer's bounds.
 *
 * A nam is first compiled as if without the flag, which decides whether it is refused and what it may borrow: so the
 * flag changes neither. It is then compiled again, with its checks put in after inlining and before optimisation. */
#ifndef NAM_SANITIZE_SANITIZE_H
#define NAM_SANITIZE_SANITIZE_H

#include "kernel.h"

/* Marks each pointer among the arguments with its slot, and adds the slots' bounds to the argument buffer. */
void expose_arguments(Kernel *nam);

/* LLVM deletes an access that it can see to be out of bounds. Between these two it cannot, while the objects that are
 * plainly used within their bounds become registers as usual. */
void pin_objects(Kernel *nam);
void unpin_objects(Kernel *nam);

/* Checks each access against its pointer's bounds, and reports it to the race detector. */
void check_accesses(Kernel *nam);

/* Checks can keep the optimiser from proving host-only code unreachable. It is, so a failure takes its place. */
void fail_at_refusals(Kernel *nam);

/* Takes the borrow rules from the same nam compiled without checks. */
void adopt_borrows(Kernel *nam, const Kernel *unchecked);

/* For a back end that has no race detector. */
void drop_race_events(Kernel *nam);

#define WATCH "nam_watch_"

/* ptr (ptr, i64 slot): its first argument, which has that slot's bounds. */
#define SLOT_POINTER "nam.slot_pointer"

/* Whether the nam sees one element of the slot, which no other cell writes. */
static inline bool is_one_element(const PointerSlot *slot) {
    return slot->extent == NAM_EXTENT_CELLS || slot->extent == NAM_EXTENT_TILES;
}

/* Where a slot's nam_slot_bounds lie in the argument buffer. */
int64_t slot_bounds_offset(const Kernel *nam, size_t slot);

/* Whether a global was pinned: it is one of the program's own, and not the device library's. */
static inline bool is_program_global(Value global) { return LLVMIsExternallyInitialized(global); }

#endif
