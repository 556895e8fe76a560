/* Divergence between the cells of a tile, or of a subgroup. This adds to divergence.c what spreads through calls and
 * through the cell's own memory, and which fields of nam_space differ. */
#include "analysis/divergence.h"

#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/lanes.h"

#include <nam/space.h>

typedef struct {
    DivergenceInfo info;
    Scope scope;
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
    if (field.terms.count) return true;
    int64_t in_triple = field.offset % (int64_t)offsetof(nam_space, cell_x);
    bool is_y_or_z = in_triple >= (int64_t)offsetof(nam_space, y) && LLVMIsALoadInst(instruction) &&
                     size_of(type_of(instruction)) <= sizeof(size_t);
    return field.offset < (int64_t)offsetof(nam_space, tile_x) && !(is_y_or_z && tile->scope == SCOPE_SUBGROUP_IN_ROW);
}

static int64_t field_in(Value value, bool may_narrow) {
    return space_field(may_narrow && LLVMIsATruncInst(value) ? operand(value, 0) : value);
}

/* x - cell_x is where the tile starts, and x / tile_size_x is tile_x. */
static bool describes_tile(Value instruction) {
    bool subtracts = opcode_of(instruction) == LLVMSub;
    if (!subtracts && opcode_of(instruction) != LLVMUDiv) return false;
    int64_t position = field_in(operand(instruction, 0), subtracts);
    size_t distance = subtracts ? offsetof(nam_space, cell_x) : offsetof(nam_space, tile_size_x);
    return position >= 0 && position <= (int64_t)offsetof(nam_space, z) &&
           field_in(operand(instruction, 1), subtracts) == position + (int64_t)distance;
}

static bool agrees_in_subgroup(const TileAnalysis *tile, Value instruction) {
    if (is_call_to(instruction, INTRINSIC_BALLOT) || is_call_to(instruction, INTRINSIC_SUBGROUP_UNIFORM)) return true;
    if (is_call_to(instruction, INTRINSIC_SHUFFLE)) return !is_divergent(&tile->info, operand(instruction, 1));
    return tile->scope == SCOPE_SUBGROUP_IN_ROW && cancels_lane(&tile->info, instruction);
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
    if (tile->scope != SCOPE_TILE && agrees_in_subgroup(tile, instruction)) return false;

    bool differs = is_divergent_by_itself(info, instruction) || reads_divergent_memory(tile, instruction);
    if (written && (differs || reached_by_some)) {
        RegionSet objects = regions_of(tile->origins, written) & FROM_PRIVATE;
        info->changed |= (objects & ~tile->divergent_memory) != 0;
        tile->divergent_memory |= objects;
    }
    if (LLVMIsAReturnInst(instruction) && (differs || is_controlled)) mark_divergent(info, function);
    return differs;
}

const DivergenceInfo *find_cell_divergence(const Kernel *nam, PointsTo *origins, Scope scope) {
    TileAnalysis *tile = NEW(TileAnalysis);
    tile->scope = scope;
    tile->origins = origins;
    tile->info.rule = differs_between_cells;
    tile->info.collective_functions = functions_reaching(nam->module, is_collective);
    do {
        tile->info.changed = false;
        EACH_FUNCTION(function, nam->module) spread_divergence(&tile->info, function);
    } while (tile->info.changed);
    return &tile->info;
}
