/* Finds what the runtime is free to change about a dispatch: its tile, and the order in which its tiles start. */
#include "gpu/variant.h"

#include "analysis/address.h"
#include "analysis/points_to.h"

#include <nam/space.h>

static uint32_t fields_read(Value instruction) {
    AddressSum field = sum_of_address(read_address(instruction));
    bool is_known = LLVMIsALoadInst(instruction) && is_call_to(field.base, INTRINSIC_SPACE) && !field.terms.count &&
                    stored_size(type_of(instruction)) <= sizeof(size_t) && (size_t)field.offset < sizeof(nam_space);
    return is_known ? 1u << field.offset / sizeof(size_t) : UINT32_MAX;
}

bool reads_space(const Kernel *nam, size_t offset_for_x, unsigned axis) {
    return nam->space_reads >> (offset_for_x / sizeof(size_t) + axis) & 1;
}

static bool reads_tile_along(const Kernel *nam, unsigned axis) {
    return reads_space(nam, offsetof(nam_space, cell_x), axis) || reads_space(nam, offsetof(nam_space, tile_x), axis) ||
           reads_space(nam, offsetof(nam_space, tile_size_x), axis);
}

void find_space_reads(Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    EACH_IN_MODULE(instruction, nam->module)
        if (read_address(instruction) && (regions_of(origins, read_address(instruction)) & FROM_SPACE))
            nam->space_reads |= fields_read(instruction);
    bool uses_tile = nam->flags & NAM_IS_COLLECTIVE;
    for (unsigned axis = 0; axis < 3; axis++) uses_tile |= reads_tile_along(nam, axis);
    EACH_GLOBAL(global, nam->module) uses_tile |= is_tile(global) && LLVMGetFirstUse(global);
    if (!uses_tile) nam->flags |= NAM_IGNORES_TILE;
}

bool observes_other_cells(Value instruction) {
    return is_access(instruction) && LLVMGetFirstUse(instruction) &&
           (is_atomic_access(instruction) || LLVMGetVolatile(instruction));
}

void find_order_dependence(Kernel *nam) {
    EACH_IN_MODULE(access, nam->module)
        if (observes_other_cells(access) && !is_tile(sum_of_address(address_of(access)).base))
            nam->flags |= NAM_SEES_ORDER;
}
