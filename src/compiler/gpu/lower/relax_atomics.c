/* Weakens memory orders:   atomic_add(p, 1, seq_cst)   =>   atomic_add(p, 1, relaxed)
 *
 * C's default order costs a GPU a fence on each side of every atomic. All atomics become relaxed if no cell could
 * observe the difference: if none uses an atomic's result, or if the atomic only hands out indices. */
#include "analysis/calls.h"
#include "analysis/points_to.h"

static bool is_per_cell_or_const(const Kernel *nam, size_t slot) {
    return nam->signature->slots.at[slot].extent == NAM_EXTENT_CELLS || nam->signature->slots.at[slot].is_const;
}

static bool may_touch_shared(PointsTo *origins, RegionSet shared, Value instruction) {
    if (defined_callee(instruction)) return true;
    if (is_atomic_access(instruction)) return false;
    Value read = read_address(instruction), written = written_address(instruction);
    return ((read ? regions_of(origins, read) : 0) | (written ? regions_of(origins, written) : 0)) & shared;
}

/* Whether each cell uses one atomic object, and touches no shared memory until it has finished with that. */
static bool publishes_nothing(const Kernel *nam, ValueList atomics) {
    Value entry = entry_of(nam), address = address_of(atomics.at[0]);
    EACH(atomic, atomics)
        if (function_of(*atomic) != entry || address_of(*atomic) != address) return false;
    Block home = LLVMIsAInstruction(address) ? block_of(address) : LLVMGetEntryBasicBlock(entry);
    Map later = blocks_after((BlockList){&home, 1, 0}, NULL);
    if (set_has(&later, home)) return false; /* In a loop, one address may name several objects. */

    PointsTo *origins = find_origins(nam);
    RegionSet shared = (FROM_SLOTS & ~slots_where(nam, is_per_cell_or_const)) | FROM_ANY_VECTOR | FROM_HEAP | FROM_TILE;
    BlockList touching = {0};
    EACH_BLOCK(block, entry) {
        bool touched = false;
        EACH_INSTRUCTION(instruction, block) {
            if (touched && is_atomic_access(instruction)) return false;
            touched |= may_touch_shared(origins, shared, instruction);
        }
        if (touched) PUSH(touching, block);
    }
    later = blocks_after(touching, NULL);
    EACH(atomic, atomics)
        if (set_has(&later, block_of(*atomic))) return false;
    return true;
}

void relax_atomics(Kernel *nam) {
    ValueList atomics = {0};
    bool observes = false;
    EACH_IN_MODULE(instruction, nam->module) {
        if (!is_atomic_access(instruction) || is_library(function_of(instruction))) continue;
        PUSH(atomics, instruction);
        observes |= LLVMGetFirstUse(instruction) != NULL;
    }
    if (!atomics.count || (observes && !publishes_nothing(nam, atomics))) return;
    EACH(atomic, atomics) {
        if (LLVMIsAAtomicCmpXchgInst(*atomic)) {
            LLVMSetCmpXchgSuccessOrdering(*atomic, LLVMAtomicOrderingMonotonic);
            LLVMSetCmpXchgFailureOrdering(*atomic, LLVMAtomicOrderingMonotonic);
        } else {
            LLVMSetOrdering(*atomic, LLVMAtomicOrderingMonotonic);
        }
    }
}
