/* E0007: a nam has its own copy of a constant or of a small global. A pointer that the host or another nam has stored
 * in a vector never leads to that copy, so a test for it would be false where a direct call finds it true.
 *
 *     if (node->next == &nil)    =>    nam.error(0); if (node->next == &nil) */
#include "diagnose/diagnose.h"

#include "analysis/points_to.h"

/* If the nam itself stores such an address in a vector, its stored pointers have that region too. */
static bool sets_stored_against_copy(PointsTo *origins, Value stored, Value other) {
    RegionSet copies = regions_of(origins, other);
    return regions_of(origins, stored) == FROM_STORED && copies && !(copies & ~(FROM_CONSTANT | FROM_ARGUMENTS));
}

void mark_stored_comparisons(Kernel *nam) {
    PointsTo *origins = NULL;
    EACH_IN_MODULE(test, nam->module) {
        if (!LLVMIsAICmpInst(test) || !is_pointer(type_of(operand(test, 0))) || LLVMIsNull(operand(test, 1))) continue;
        if (!origins) origins = find_origins(nam);
        if (!sets_stored_against_copy(origins, operand(test, 0), operand(test, 1)) &&
            !sets_stored_against_copy(origins, operand(test, 1), operand(test, 0)))
            continue;
        defer_error(nam, test,
                    (DeferredError){E_WRITTEN_GLOBAL,
                                    "a pointer from a vector is compared with the address of a global or a string, "
                                    "of which the nam has its own copy",
                                    "store an index, an enum or NULL in its place"});
    }
}
