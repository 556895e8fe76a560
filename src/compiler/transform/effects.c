/* Mod/ref analysis. Records what the optimised code reads and writes, as flags of the kernel and of its slots, for the
 * runtime's borrow checks and its scheduler. The code stays as it is. A plain write is one that is not atomic.
 *
 *     *out = *in;   =>   `in` is NAM_SLOT_READ, and `out` is NAM_SLOT_WRITTEN | NAM_SLOT_WRITABLE */
#include "analysis/allocations.h"
#include "analysis/points_to.h"
#include "kernel/kernel.h"

typedef struct {
    RegionSet read, written, written_plainly;
    bool writes_stored_plainly;
} Effects;

static void note_write(Effects *found, Value instruction, RegionSet to) {
    found->written |= to;
    if (is_atomic_access(instruction)) return;
    found->written_plainly |= to;
    /* An integer counts as a stored pointer only if the address has no other origin. */
    found->writes_stored_plainly |= (to & FROM_STORED) || (to & ~FROM_RUNTIME) == FROM_HIDDEN;
}

static uint32_t flags_of_slot(const PointerSlot *slot, RegionSet region, const Effects *found) {
    uint32_t flags = found->read & region ? NAM_SLOT_READ : 0;
    if (slot->is_const) return flags | NAM_SLOT_CONST;
    if (found->written & region) flags |= NAM_SLOT_WRITTEN;
    if (slot->is_atomic) return flags | NAM_SLOT_WRITABLE | NAM_SLOT_ATOMIC;
    if (slot->extent != NAM_EXTENT_VECTOR || (found->written_plainly & region)) return flags | NAM_SLOT_WRITABLE;
    return found->written & region ? flags | NAM_SLOT_WRITABLE | NAM_SLOT_ATOMIC : flags;
}

static Effects effects_of(const Kernel *nam, PointsTo *origins) {
    Effects found = {0};
    EACH_IN_MODULE(instruction, nam->module) {
        if (read_address(instruction)) found.read |= regions_of(origins, read_address(instruction));
        if (written_address(instruction))
            note_write(&found, instruction, regions_of(origins, written_address(instruction)));
    }
    return found;
}

static bool is_mutable_shared_pointer(const Kernel *nam, size_t slot) {
    const PointerSlot *pointer = &nam->signature->slots.at[slot];
    return pointer->extent == NAM_EXTENT_VECTOR && !pointer->is_const;
}

/* A local struct may hold shared pointers that are only read, beside others that are written through. That is no
 * reason for E1009, so a slower analysis that tells the fields apart has the last word. */
static void narrow_shared_writes(const Kernel *nam, PointsTo *origins, Effects *found) {
    if (!found->writes_stored_plainly && !(found->written_plainly & slots_where(nam, is_mutable_shared_pointer)))
        return;
    Effects narrow = effects_of(nam, narrow_origins(origins));
    found->written_plainly &= narrow.written_plainly;
    found->writes_stored_plainly &= narrow.writes_stored_plainly;
}

void find_effects(Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    Effects found = effects_of(nam, origins);
    narrow_shared_writes(nam, origins, &found);
    RegionSet escaping = contents_of(origins, FROM_VECTORS);
    nam->slot_flags = NEW_ARRAY(uint32_t, nam->signature->slots.count);
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        nam->slot_flags[i] = flags_of_slot(&nam->signature->slots.at[i], slot_region(i), &found);
        if (escaping & slot_region(i)) nam->slot_flags[i] |= NAM_SLOT_ESCAPES;
    }
    if (escaping & FROM_CONSTANT) nam->flags |= NAM_STORES_CONSTANTS;
    if (found.read & FROM_ANY_VECTOR) nam->flags |= NAM_READS_STORED;
    if (found.written & FROM_ANY_VECTOR) nam->flags |= NAM_WRITES_STORED;
    if (found.writes_stored_plainly) nam->flags |= NAM_NEEDS_UNCHECKED;
    EACH_FUNCTION(function, nam->module)
        if (is_part_of_allocator(function)) nam->flags |= NAM_USES_HEAP;
    EACH_GLOBAL(global, nam->module)
        if (starts_with(name_of(global), TILE_VARIABLE)) nam->flags |= NAM_HAS_TILE_MEMORY;
    EACH_FUNCTION(function, nam->module)
        if (starts_with(name_of(function), intrinsics[LIBCALL_PRINT_RESERVE].symbol)) nam->flags |= NAM_MAY_PRINT;
}
