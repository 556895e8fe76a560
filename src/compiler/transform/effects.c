/* Mod/ref analysis. Records what the optimised code reads and writes, as flags of the kernel and of its slots, for the
 * runtime's borrow checks and its scheduler. The code stays as it is. A plain write is one that is not atomic.
 *
 *     *out = *in;   =>   `in` is NAM_SLOT_READ, and `out` is NAM_SLOT_WRITTEN | NAM_SLOT_WRITABLE */
#include "analysis/allocations.h"
#include "analysis/points_to.h"
#include "kernel/kernel.h"

typedef struct {
    const PointsTo *origins;
    RegionSet read, written, written_plainly, compared, escaping;
    RegionSet certain; /* those that are the only region of some access */
    bool writes_stored_plainly;
} Effects;

static void note_access(Effects *found, RegionSet *kind, RegionSet regions) {
    *kind |= regions;
    if (!(regions & (regions - 1))) found->certain |= regions;
}

static void note_write(Effects *found, Value instruction, RegionSet to) {
    note_access(found, &found->written, to);
    if (is_atomic_access(instruction)) return;
    found->written_plainly |= to;
    /* An integer counts as a stored pointer only if the address has no other origin. */
    found->writes_stored_plainly |= (to & FROM_STORED) || (to & ~FROM_RUNTIME) == FROM_HIDDEN;
}

/* LLVM may work out a loop's trip count from two pointers with any arithmetic. A test for NULL does not count. */
static RegionSet regions_combined(PointsTo *origins, Value instruction) {
    bool combines = LLVMIsAICmpInst(instruction) || LLVMIsABinaryOperator(instruction) ||
                    opcode_of(instruction) == LLVMGetElementPtr ||
                    (LLVMIsACallInst(instruction) && starts_with(callee_name(instruction), "llvm.") &&
                     type_of(instruction) != void_type);
    if (!combines || (LLVMIsAICmpInst(instruction) && LLVMIsAConstant(operand(instruction, 1)))) return 0;
    RegionSet regions = 0;
    for (unsigned i = opcode_of(instruction) == LLVMGetElementPtr; i < operand_count(instruction); i++)
        regions |= regions_of(origins, operand(instruction, i));
    return regions;
}

static bool is_whole_global(const Kernel *nam, size_t slot) { return nam->signature->slots.at[slot].is_whole_global; }

static bool is_preset(const Kernel *nam, size_t slot) {
    return nam->signature->slots.at[slot].global_flags & NAM_SLOT_PRESET;
}

/* The slots that a comparison or a subtraction may set against a global's address, or against another slot that may
 * stand for one. A value that only might be a constant's address, as in a shared strlen, does not count. */
static RegionSet slots_against_globals(const Kernel *nam, PointsTo *origins) {
    RegionSet sliced = slots_where(nam, is_whole_global), presets = slots_where(nam, is_preset), found = 0;
    EACH_IN_MODULE(each, nam->module) {
        if (!LLVMIsAICmpInst(each) && opcode_of(each) != LLVMSub) continue;
        RegionSet sides[] = {regions_of(origins, operand(each, 0)), regions_of(origins, operand(each, 1))};
        for (int side = 0; side < 2; side++) {
            bool is_global = sides[side] == FROM_CONSTANT || (sides[side] & (FROM_ARGUMENTS | sliced));
            if (is_global || (sides[side] & presets & ~sides[!side])) found |= sides[!side] & FROM_SLOTS & ~sliced;
        }
    }
    return found;
}

/* A pointer in a new block outlives the dispatch only if some pointer to a new block does. */
static RegionSet regions_escaping(const PointsTo *origins) {
    RegionSet stored = contents_of(origins, FROM_VECTORS & ~FROM_HEAP);
    return stored | contents_of(origins, stored & FROM_HEAP);
}

static Effects effects_of(const Kernel *nam, PointsTo *origins) {
    Effects found = {origins, .escaping = regions_escaping(origins)};
    EACH_IN_MODULE(instruction, nam->module) {
        if (read_address(instruction)) note_access(&found, &found.read, regions_of(origins, read_address(instruction)));
        if (written_address(instruction))
            note_write(&found, instruction, regions_of(origins, written_address(instruction)));
        found.compared |= regions_combined(origins, instruction);
    }
    return found;
}

/* Whether a pointer lies in a by-value struct or in a global. */
static bool is_member(const Kernel *nam, size_t index) {
    const PointerSlot *slot = &nam->signature->slots.at[index];
    EACH(param, nam->signature->parameters)
        if (param->kind == NAM_PARAM_VALUE && slot->offset - param->offset < param->size) return true;
    return slot->global_flags & NAM_SLOT_IN_GLOBAL;
}

static bool is_mutable_shared_pointer(const Kernel *nam, size_t slot) {
    const PointerSlot *pointer = &nam->signature->slots.at[slot];
    return pointer->extent == NAM_EXTENT_VECTOR && !pointer->is_const;
}

/* A local struct may hold pointers that are never followed, or only read, beside others that are written through. That
 * is no reason for an error at the launch, so a slower analysis that tells the fields apart has the last word on it. */
static Effects narrow_effects(const Kernel *nam, PointsTo *origins, const Effects *found) {
    RegionSet doubtful =
        (found->read | found->written | found->escaping) & ~found->certain & slots_where(nam, is_member);
    RegionSet shared_writes = found->written_plainly & slots_where(nam, is_mutable_shared_pointer);
    if (!found->writes_stored_plainly && !shared_writes && !doubtful) return *found;
    Effects narrow = effects_of(nam, narrow_origins(origins));
    return (Effects){narrow.origins,
                     found->read & narrow.read,
                     found->written & narrow.written,
                     found->written_plainly & narrow.written_plainly,
                     .escaping = found->escaping & narrow.escaping,
                     .writes_stored_plainly = found->writes_stored_plainly && narrow.writes_stored_plainly};
}

/* What the scheduler goes by. */
static uint32_t accesses_of_slot(const PointerSlot *slot, RegionSet region, const Effects *found) {
    return (found->read & region ? NAM_SLOT_READ : 0) |
           ((found->written & region) && !slot->is_const ? NAM_SLOT_WRITTEN : 0);
}

/* What the borrow checks go by. */
static uint32_t rights_of_slot(const PointerSlot *slot, RegionSet region, const Effects *narrow) {
    uint32_t flags = (slot->is_array ? NAM_SLOT_ARRAY : 0) | (slot->is_rows ? NAM_SLOT_ROWS : 0);
    if (slot->is_const) return flags | NAM_SLOT_CONST;
    bool is_written = narrow->written & region;
    bool acts_as_atomic = slot->extent == NAM_EXTENT_VECTOR && is_written && !(narrow->written_plainly & region);
    return flags | (is_written ? NAM_SLOT_WRITABLE : 0) | (slot->is_atomic || acts_as_atomic ? NAM_SLOT_ATOMIC : 0);
}

/* Only where one operand may come from the slot and the other cannot: a helper's loop over either of two slots does not
 * set them against each other. */
static uint64_t *find_partners(const Kernel *nam, PointsTo *origins) {
    _Static_assert((int)NAM_PARTNER_BITS == (int)SLOT_REGIONS, "a bit for each region");
    uint64_t by_region[SLOT_REGIONS] = {0}, *partners = NEW_ARRAY(uint64_t, nam->signature->slots.count);
    EACH_IN_MODULE(each, nam->module) {
        for (unsigned side = 0; side < 2 && (LLVMIsAICmpInst(each) || LLVMIsABinaryOperator(each)); side++) {
            RegionSet other = regions_of(origins, operand(each, !side)) & FROM_SLOTS;
            for (RegionSet own = regions_of(origins, operand(each, side)) & FROM_SLOTS & ~other; own; own &= own - 1)
                by_region[lowest_region(own) - FIRST_SLOT_REGION] |= (uint64_t)(other >> FIRST_SLOT_REGION);
        }
    }
    for (size_t i = 0; i < nam->signature->slots.count; i++) partners[i] = by_region[i % SLOT_REGIONS];
    return partners;
}

void find_effects(Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    Effects found = effects_of(nam, origins), narrow = narrow_effects(nam, origins, &found);
    RegionSet against_globals = slots_against_globals(nam, origins);
    nam->slot_partners = find_partners(nam, origins);
    nam->slot_flags = NEW_ARRAY(uint32_t, nam->signature->slots.count);
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        const PointerSlot *slot = &nam->signature->slots.at[i];
        RegionSet region = region_if_loaded(origins, i), narrow_region = region_if_loaded(narrow.origins, i);
        uint32_t flags = accesses_of_slot(slot, region, &found) | rights_of_slot(slot, narrow_region, &narrow);
        if (found.escaping & region) flags |= NAM_SLOT_ESCAPES;
        if (is_member(nam, i) && (found.compared & region)) flags |= NAM_SLOT_COMPARED;
        if (against_globals & region) {
            flags |= NAM_SLOT_COMPARED | NAM_SLOT_COMPARED_WITH_GLOBAL;
            nam->flags |= NAM_COMPARES_GLOBALS;
        }
        if (is_member(nam, i) && !((narrow.read | narrow.written | narrow.escaping) & narrow_region))
            flags |= NAM_SLOT_UNFOLLOWED;
        if (nam->is_always_followed && nam->is_always_followed[i]) flags |= NAM_SLOT_ALWAYS_FOLLOWED;
        if (slot->holds_pointers && ((narrow.read | narrow.written) & FROM_STORED)) flags |= NAM_SLOT_HOLDS_POINTERS;
        nam->slot_flags[i] = flags;
    }
    if (found.escaping & FROM_CONSTANT) nam->flags |= NAM_STORES_CONSTANTS;
    if (found.read & FROM_ANY_VECTOR) nam->flags |= NAM_READS_STORED;
    if (found.written & FROM_ANY_VECTOR) nam->flags |= NAM_WRITES_STORED;
    if (narrow.writes_stored_plainly) nam->flags |= NAM_NEEDS_UNCHECKED;
    EACH_FUNCTION(function, nam->module)
        if (is_part_of_allocator(function)) nam->flags |= NAM_USES_HEAP;
    EACH_GLOBAL(global, nam->module)
        if (starts_with(name_of(global), TILE_VARIABLE)) nam->flags |= NAM_HAS_TILE_MEMORY;
    EACH_FUNCTION(function, nam->module)
        if (starts_with(name_of(function), intrinsics[LIBCALL_PRINT_RESERVE].symbol)) nam->flags |= NAM_MAY_PRINT;
}
