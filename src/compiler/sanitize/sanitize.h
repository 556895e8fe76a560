/* The passes behind --checked. pipeline.c has their order, and abi/checked.h the form of a pointer's bounds.
 *
 * A nam is first compiled as if without the flag, which decides whether it is refused and what it may borrow: so the
 * flag changes neither. It is then compiled again, with its checks put in after inlining and before optimisation. */
#ifndef NAM_SANITIZE_SANITIZE_H
#define NAM_SANITIZE_SANITIZE_H

#include "kernel/kernel.h"

/* Whether the nam sees one element of the slot, which no other cell writes. */
static inline bool is_one_element(const PointerSlot *slot) {
    return slot->extent == NAM_EXTENT_CELLS || slot->extent == NAM_EXTENT_TILES;
}

/* Where a slot's nam_slot_bounds lie in the argument buffer. */
int64_t slot_bounds_offset(const Kernel *nam, size_t slot);

/* Whether a global was pinned: it is one of the program's own, and not the device library's. */
static inline bool is_program_global(Value global) { return LLVMIsExternallyInitialized(global); }

#endif
