/* Makes a region fail where it follows a pointer that is not mapped. Such a pointer's section is NULL, and only a
 * region's general form ever gets one. A region may well have such a pointer, as long as it does not use it.
 *
 *     x = a[i];   =>   if (!<the section of a>) nam.fail(site); x = a[i]; */
#include "analysis/points_to.h"
#include "ir/build.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

typedef struct {
    Value access;
    const PointerSlot *slot;
} Test;

/* The one slot that an address can come from, if its pointer may be unmapped; else NULL. */
static const PointerSlot *doubtful_slot(const Kernel *nam, PointsTo *origins, Value address) {
    RegionSet from = address ? regions_of(origins, address) : 0;
    SlotList slots = nam->signature->slots;
    const PointerSlot *found = NULL;
    for (size_t i = 0; i < slots.count; i++) {
        if (from != slot_region(i)) continue;
        if (found) return NULL;
        found = &slots.at[i];
    }
    return found && found->extent == NAM_EXTENT_VECTOR && !found->global_flags ? found : NULL;
}

static void add_test(Kernel *nam, Value access, const PointerSlot *slot) {
    insert_before(access);
    Value section =
        ir_load(pointer_type, ir_offset_by(LLVMGetNamedGlobal(nam->module, ARGUMENT_BUFFER), slot->offset), 0);
    Value is_safe = ir_is_nonzero(section);
    if (is_memory_intrinsic(access)) is_safe = ir_or(is_safe, ir_is_zero(operand(access, 2)));
    split_unless(is_safe, access);
    build_failure(add_fault_site(nam, access, NAM_ERROR_NOT_MAPPED,
                                 format("the region uses the pointer `%s`, whose target is not mapped", slot->name)));
}

void check_mappings(Kernel *nam) {
    if (!nam->signature->is_region) return;
    PointsTo *origins = find_origins(nam);
    LIST(Test) tests = {0};
    EACH_IN_MODULE(access, nam->module) {
        const PointerSlot *read = doubtful_slot(nam, origins, read_address(access));
        const PointerSlot *written = doubtful_slot(nam, origins, written_address(access));
        if (read) PUSH(tests, {access, read});
        if (written && written != read) PUSH(tests, {access, written});
    }
    EACH(test, tests) add_test(nam, test->access, test->slot);
}
