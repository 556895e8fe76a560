/* Tells LLVM what the borrow checks guarantee: if one of two arguments is written, they do not overlap. Each access
 * gets the scopes of the memory that it may touch, and a list of those that it cannot. */
#include "analysis/points_to.h"
#include "kernel/kernel.h"

#include <string.h>

static LLVMMetadataRef named_node(const char *name, LLVMMetadataRef parent) {
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(context, name, strlen(name)), parent};
    return LLVMMDNodeInContext2(context, fields, parent ? 2 : 1);
}

static Value scope_list(RegionSet regions) {
    static LLVMMetadataRef scopes[REGION_COUNT];
    LLVMMetadataRef members[REGION_COUNT];
    size_t count = 0;
    for (int i = 0; i < REGION_COUNT; i++) {
        if (!(regions & REGION(i))) continue;
        if (!scopes[i]) scopes[i] = named_node(format("nam.region.%d", i), named_node("nam.regions", NULL));
        members[count++] = scopes[i];
    }
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, members, count));
}

void describe_aliasing(Kernel *nam) {
    const RegionSet own = REGION(FIRST_PRIVATE_REGION); /* LLVM tells the cell's objects apart by itself. */
    RegionSet slots = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) slots |= slot_region(i);
    const RegionSet all = slots | FROM_STORED | FROM_TILE | own;
    unsigned scope_kind = metadata_kind("alias.scope"), exclusion_kind = metadata_kind("noalias");

    PointsTo *origins = find_origins(nam);
    EACH_IN_MODULE(instruction, nam->module) {
        Value read = read_address(instruction), written = written_address(instruction);
        RegionSet from = (read ? regions_of(origins, read) : 0) | (written ? regions_of(origins, written) : 0);
        if (!from || (from & (FROM_HEADER | FROM_RUNTIME))) continue;
        if (from & FROM_ANY_VECTOR) from |= slots | FROM_STORED;
        if (from & FROM_PRIVATE) from |= own;
        if (!(from &= all)) continue;
        LLVMSetMetadata(instruction, scope_kind, scope_list(from));
        LLVMSetMetadata(instruction, exclusion_kind, scope_list(all & ~with_overlaps(nam, from)));
    }
}
