/* Flags the accesses that need no coherence between cells, as NEVER_WRITTEN and UNSHARED. The emitter lets the device
 * cache those, and barriers need not order them. */
#include "analysis/fragments.h"
#include "analysis/speculation.h"
#include "gpu/variant.h"

void classify_accesses(Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    RegionSet unwritten = unwritten_regions(nam);
    RegionSet unshared = unwritten | per_cell_regions(nam) | FROM_PRIVATE | FROM_STACK | FROM_RUNTIME;
    EACH_IN_MODULE(access, nam->module) {
        if (!is_access(access) && !is_part_access(access)) continue;
        LLVMSetMetadata(access, metadata_kind(UNSHARED), NULL); /* The source's own hint promises nothing. */
        RegionSet from = regions_of(origins, address_of(access));
        if (!from || is_atomic_access(access)) continue;
        if (!(from & ~unwritten) && only_loads(access)) set_flag(access, NEVER_WRITTEN);
        if (!(from & ~unshared)) set_flag(access, UNSHARED);
    }
}
