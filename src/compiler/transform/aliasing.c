/* Scoped alias analysis. Tells LLVM what the borrow checks guarantee: if one of two arguments is written, they do not
 * overlap. Each access gets a scope for each region that it may touch, and a list of those that it cannot.
 *
 *     x = load in;  store x, out   =>   x = load in, !alias.scope {in}, !noalias {out};  store x, out, ... */
#include "analysis/points_to.h"
#include "kernel/kernel.h"

static Value scope_list(RegionSet regions) {
    static Value scopes[REGION_COUNT];
    ValueList members = {0};
    for (int i = 0; i < REGION_COUNT; i++) {
        if (!(regions & REGION(i))) continue;
        if (!scopes[i])
            scopes[i] = metadata_node(VALUES(metadata_string(format("nam.region.%d", i)),
                                             metadata_node(VALUES(metadata_string("nam.regions")))));
        PUSH(members, scopes[i]);
    }
    return metadata_node(members);
}

void describe_aliasing(Kernel *nam) {
    const RegionSet own = REGION(FIRST_PRIVATE_REGION); /* LLVM tells the cell's objects apart by itself. */
    RegionSet slots = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) slots |= slot_region(i);
    const RegionSet all = slots | FROM_STORED | FROM_HEAP | FROM_TILE | own;

    PointsTo *origins = find_origins(nam);
    EACH_IN_MODULE(instruction, nam->module) {
        Value read = read_address(instruction), written = written_address(instruction);
        RegionSet from = (read ? regions_of(origins, read) : 0) | (written ? regions_of(origins, written) : 0);
        if (!from || (from & (FROM_HEADER | FROM_RUNTIME))) continue;
        if (from & FROM_ANY_VECTOR) from |= slots | FROM_STORED | FROM_HEAP;
        if (from & FROM_PRIVATE) from |= own;
        if (!(from &= all)) continue;
        set_metadata(instruction, "alias.scope", scope_list(from));
        set_metadata(instruction, "noalias", scope_list(all & ~with_overlaps(nam, from)));
    }
}
