/* Divergence between the cells of a tile. This adds to divergence.c what spreads through calls and through the cell's
 * own memory, and which fields of nam_space differ. */
#include "analysis/divergence.h"

#include "analysis/address.h"
#include "analysis/calls.h"

#include <nam/space.h>

typedef struct {
    DivergenceInfo info;
    PointsTo *origins;
    Map called_by_some;         /* the functions that are called under divergent control */
    RegionSet divergent_memory; /* the cell's own objects whose contents may differ */
} TileAnalysis;

static bool reads_divergent_memory(const TileAnalysis *tile, Value instruction) {
    Value address = read_address(instruction);
    if (!address) return false;
    RegionSet from = regions_of(tile->origins, address);
    if (is_atomic_access(instruction) || (from & tile->divergent_memory)) return true;
    if (!(from & FROM_SPACE)) return false;
    AddressSum field = sum_of_address(address);
    return field.terms.count || field.offset < (int64_t)offsetof(nam_space, tile_x);
}

/* The offset of the field of nam_space that this value is, perhaps narrowed; or -1. */
static int64_t space_field(Value value, bool may_narrow) {
    if (may_narrow && LLVMIsATruncInst(value)) value = operand(value, 0);
    if (!LLVMIsALoadInst(value) || type_of(value) != i64) return -1;
    AddressSum field = sum_of_address(address_of(value));
    return is_call_to(field.base, INTRINSIC_SPACE) && !field.terms.count ? field.offset : -1;
}

/* x - cell_x is where the tile starts, and x / tile_size_x is tile_x. */
static bool describes_tile(Value instruction) {
    bool subtracts = opcode_of(instruction) == LLVMSub;
    if (!subtracts && opcode_of(instruction) != LLVMUDiv) return false;
    int64_t position = space_field(operand(instruction, 0), subtracts);
    size_t distance = subtracts ? offsetof(nam_space, cell_x) : offsetof(nam_space, tile_size_x);
    return position >= 0 && position <= (int64_t)offsetof(nam_space, z) &&
           space_field(operand(instruction, 1), subtracts) == position + (int64_t)distance;
}

/* Such a call is either dead code, or the cause of an error of its own. */
static bool calls_host(Value instruction) {
    Value before = LLVMIsACallInst(instruction) ? LLVMGetPreviousInstruction(instruction) : NULL;
    return before && is_call_to(before, INTRINSIC_ERROR) && !intrinsic_of(instruction) &&
           !starts_with(callee_name(instruction), "llvm.");
}

static bool visit_call(TileAnalysis *tile, Value call, bool reached_by_some) {
    Value callee = callee_of(call);
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        if (is_divergent(&tile->info, operand(call, i))) mark_divergent(&tile->info, LLVMGetParam(callee, i));
    if (reached_by_some) tile->info.changed |= set_add(&tile->called_by_some, callee);
    return is_divergent(&tile->info, callee);
}

static bool differs_between_cells(DivergenceInfo *info, Value instruction) {
    TileAnalysis *tile = (TileAnalysis *)info;
    Value function = function_of(instruction), written = written_address(instruction);
    bool is_controlled = divergence_at(info, block_of(instruction)).controlling_branch;
    bool reached_by_some = is_controlled || set_has(&tile->called_by_some, function);
    if (defined_callee(instruction)) return visit_call(tile, instruction, reached_by_some);
    if (describes_tile(instruction) || calls_host(instruction)) return false;

    bool differs = is_divergent_by_itself(info, instruction) || reads_divergent_memory(tile, instruction);
    if (written && (differs || reached_by_some)) {
        RegionSet objects = regions_of(tile->origins, written) & FROM_PRIVATE;
        info->changed |= (objects & ~tile->divergent_memory) != 0;
        tile->divergent_memory |= objects;
    }
    if (LLVMIsAReturnInst(instruction) && (differs || is_controlled)) mark_divergent(info, function);
    return differs;
}

const DivergenceInfo *find_tile_divergence(const Kernel *nam, PointsTo *origins) {
    TileAnalysis *tile = NEW(TileAnalysis);
    tile->origins = origins;
    tile->info.rule = differs_between_cells;
    tile->info.collective_functions = functions_reaching(nam->module, is_collective);
    do {
        tile->info.changed = false;
        EACH_FUNCTION(function, nam->module) spread_divergence(&tile->info, function);
    } while (tile->info.changed);
    return &tile->info;
}
