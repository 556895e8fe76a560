/* Thread coarsening: one invocation runs several cells, jammed together (see jam.h). That shares the loads and the
 * arithmetic that they have in common, and keeps more loads in flight.
 *
 *     b[x] = f(a[x], k * n);    =>    t = k * n; t0 = a[x0]; t1 = a[x1]; b[x0] = f(t0, t); b[x1] = f(t1, t);
 *
 * The cells are the same one of successive tiles, so cells that are neighbours along x still touch neighbouring memory.
 * Along y and z they are neighbours themselves, which read much the same, unless the nam could tell. */
#include "gpu/variant.h"

#include "abi/launch.h"
#include "analysis/address.h"
#include "analysis/speculation.h"
#include "gpu/tune/jam.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

#include <nam/space.h>

enum {
    MOST_JAMMED = 4,
    MOST_INSTRUCTIONS = 2400, /* in all the copies */
    MOST_TILE_BYTES = 32768,
    /* A cell with no loop, and with more instructions than these two allow, has work enough to hide its waits. */
    COST_OF_ENTRY = 90,
    COST_PER_BYTE = 24,
};

/* As shares of a cell's cost. */
static const double MOST_SERIAL = 0.6, SERIAL_IF_SURE = 0.4, SHARED_IF_SURE = 0.3, SHARED_IF_SHORT = 0.2;
static const double NEIGHBOURS_SHARE = 0.05;

bool can_coarsen(const Kernel *nam) {
    Value entry = entry_of(nam);
    if (!allows_form(nam, FORM_COARSENED) || 2 * instruction_count(entry) > MOST_INSTRUCTIONS) return false;
    EACH_FUNCTION(function, nam->module)
        if (function != entry && !LLVMIsDeclaration(function)) return false;
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsGlobalConstant(global) && !is_tile(global)) return false;
    bool returns = false;
    EACH_IN_FUNCTION(instruction, entry) {
        if (LLVMIsAAllocaInst(instruction) || is_call_to(instruction, INTRINSIC_FAIL)) return false;
        returns |= LLVMIsAReturnInst(instruction) != NULL;
    }
    /* A cell that waits for another must not share an invocation with it. */
    LoopForest forest = find_loops(entry);
    EACH(loop, forest.loops)
        if (any_in_loop(*loop, observes_other_cells)) return false;
    return returns && !has_dispatchers(&forest);
}

static bool takes_neighbours(const Kernel *nam, unsigned axis) { return axis && (nam->flags & NAM_IGNORES_TILE); }

static ValueList calls_along(Module module, Intrinsic which, unsigned axis) {
    ValueList all = calls_to(module, which), along = {0};
    EACH(call, all)
        if (constant_operand(*call, 0) == axis) PUSH(along, *call);
    return along;
}

static void replace_all(ValueList calls, Value with) {
    EACH(call, calls) replace(*call, with);
}

/* Returns the value that the nam now takes for its tile's index along the axis. For neighbours that is the cell's
 * position, in a tile that is one cell thick. */
static Value gather_tile_index(const Kernel *nam, unsigned axis, unsigned factor) {
    Module module = nam->module;
    ValueList groups = calls_along(module, INTRINSIC_GROUP_ID, axis),
              cells = calls_along(module, INTRINSIC_CELL_ID, axis);
    ValueList counts = calls_along(module, INTRINSIC_GROUP_COUNT, axis);
    ValueList sizes = calls_along(module, INTRINSIC_TILE_SIZE, axis), on_axis = VALUES(ir_i32(axis));
    insert_at_start(entry_of(nam));
    Value index = ir_call_to(INTRINSIC_GROUP_ID, on_axis);
    Value count = ir_mul(ir_call_to(INTRINSIC_GROUP_COUNT, on_axis), ir_i32(factor));
    if (takes_neighbours(nam, axis)) {
        Value first = ir_mul(index, ir_call_to(INTRINSIC_TILE_SIZE, on_axis));
        index = ir_add(first, ir_call_to(INTRINSIC_CELL_ID, on_axis));
        replace_all(cells, ir_i32(0));
        replace_all(sizes, ir_i32(1));
    }
    replace_all(groups, index);
    replace_all(counts, count);
    return index;
}

static void rule_out_large_grids(Module module) {
    ValueList calls = calls_to(module, INTRINSIC_TRAITS);
    EACH(call, calls) {
        insert_before(*call);
        replace(*call, ir_and(ir_clone(*call), ir_i32(~NAM_TRAIT_LARGE)));
    }
    run_llvm(module, "function(" INSTCOMBINE ",simplifycfg," SCALARIZER ",mergereturn)");
}

static bool reads_beyond_own_elements(const Kernel *nam) {
    EACH(slot, nam->signature->slots)
        if (slot->extent != NAM_EXTENT_CELLS) return true;
    return false;
}

/* Returns the axis along which the copies would share the most. */
static unsigned choose_axis(const Kernel *nam, JamCosts *best) {
    Kernel plain = clone_kernel(nam, NULL);
    rule_out_large_grids(plain.module);
    unsigned chosen = 0;
    double most = -1;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis && !reads_space(nam, offsetof(nam_space, x), axis) &&
            !reads_space(nam, offsetof(nam_space, tile_x), axis))
            continue;
        Kernel trial = clone_kernel(&plain, NULL);
        JamCosts costs = weigh_jam(plan_jam(entry_of(&trial), gather_tile_index(&trial, axis, 1)));
        LLVMDisposeModule(trial.module);
        double gain = costs.shared - costs.serial / 4;
        if (takes_neighbours(nam, axis) && reads_beyond_own_elements(nam)) gain += NEIGHBOURS_SHARE;
        if (gain > most) most = gain, chosen = axis, *best = costs;
    }
    LLVMDisposeModule(plain.module);
    return chosen;
}

/* Such a nam cannot keep memory busy: each cell has a few bytes on their way, and then ends. */
static bool is_short(const Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    uint64_t cost = 0, bytes = 0;
    bool loads = false;
    EACH_IN_FUNCTION(instruction, entry_of(nam)) {
        cost += cost_of(instruction);
        if (!is_access(instruction) || !(regions_of(origins, address_of(instruction)) & FROM_VECTORS)) continue;
        bytes += stored_size(accessed_type(instruction));
        loads |= LLVMIsALoadInst(instruction) != NULL;
    }
    return loads && !has_loop(nam->module) && cost <= COST_OF_ENTRY + COST_PER_BYTE * bytes;
}

/* Along x, cells that each walk their own data would only crowd the cache. */
static bool is_sure_to_gain(const Kernel *nam, unsigned axis, JamCosts costs) {
    if (costs.serial > SERIAL_IF_SURE) return false;
    if (takes_neighbours(nam, axis) || (is_short(nam) && costs.shared >= SHARED_IF_SHORT)) return true;
    bool shares_loop = has_loop(nam->module) && !costs.loads_apart_in_loop;
    return costs.shared >= SHARED_IF_SURE && ((nam->flags & NAM_IS_COLLECTIVE) || shares_loop);
}

static void add_coarsenings(Kernel *nam, unsigned axis, JamCosts costs, bool takes_all) {
    uint64_t tile_bytes = 0;
    EACH_GLOBAL(global, nam->module)
        if (is_tile(global) && !starts_with(name_of(global), SUBGROUP_TOTALS)) tile_bytes += object_size(global);
    for (uint32_t tiles = MOST_JAMMED; tiles > 1 && costs.serial <= MOST_SERIAL; tiles /= 2) {
        if (tiles * module_size(nam->module) > MOST_INSTRUCTIONS || tiles * tile_bytes > MOST_TILE_BYTES) continue;
        PUSH(nam->coarsenings, (Coarsening){tiles, axis, .is_trial_only = !is_sure_to_gain(nam, axis, costs)});
        if (!takes_all) return;
    }
}

/* A short nam gains nothing from a smaller factor. It may be launched on a flat space, though it reads its y. */
void plan_coarsening(Kernel *nam) {
    if (!can_coarsen(nam)) return;
    JamCosts costs = {0};
    unsigned axis = choose_axis(nam, &costs);
    add_coarsenings(nam, axis, costs, !is_short(nam));
    if (axis && is_short(nam)) add_coarsenings(nam, 0, costs, false);
}

/* Makes the entry a loop that runs its old body for so many tiles in turn. */
static void repeat_for_tiles(Kernel *nam, unsigned axis, unsigned count) {
    Value body = retype_function(entry_of(nam), LLVMFunctionType(void_type, &i32, 1, false));
    ValueList groups = calls_along(nam->module, INTRINSIC_GROUP_ID, axis);
    EACH(call, groups) {
        insert_before(*call);
        replace(*call, ir_add(ir_mul(ir_clone(*call), ir_i32(count)), LLVMGetParam(body, 0)));
    }
    rename_value(body, "nam.tiles");
    LLVMSetLinkage(body, LLVMInternalLinkage);
    set_inlining(body, true);
    insert_at_end(append_block(LLVMAddFunction(nam->module, ENTRY, LLVMFunctionType(void_type, NULL, 0, false))));
    Value index = ir_counted_loop(ir_i32(count), LLVMBuildRetVoid(builder()));
    ir_call(body, VALUES(index));
    keep_rolled(block_of(index));
    run_llvm(nam->module, "always-inline,globaldce");
}

/* Jamming puts the other cells' stores between a cell's own, and a driver then no longer merges those that are
 * neighbours in tile memory. So each run of stores to one variable moves down to its last. */
static void regroup_tile_stores(Block block) {
    enum { LONGEST_RUN = 4 };
    Map runs = {0};
    EACH_INSTRUCTION(instruction, block) {
        Value variable = is_plain_access(instruction) ? sum_of_address(address_of(instruction)).base : NULL;
        if (!variable || !is_tile(variable)) {
            if (!is_speculatable(instruction)) runs = (Map){0};
            continue;
        }
        MapValue *entry = map_at(&runs, variable);
        ValueList *run = entry->pointer = entry->pointer ?: NEW(ValueList);
        if (LLVMIsALoadInst(instruction) || run->count == LONGEST_RUN) run->count = 0;
        if (LLVMIsALoadInst(instruction)) continue;
        insert_before(instruction);
        EACH(store, *run) ir_move(*store);
        PUSH(*run, instruction);
    }
}

void coarsen(Kernel *nam) {
    Coarsening how = nam->coarsening;
    unsigned jammed = MIN(how.tiles, MOST_JAMMED);
    rule_out_large_grids(nam->module);
    if (jammed < 2) return;
    jam(plan_jam(entry_of(nam), gather_tile_index(nam, how.axis, jammed)), jammed);
    if (how.tiles > jammed) repeat_for_tiles(nam, how.axis, how.tiles / jammed);
    run_llvm(nam->module, "function(early-cse," INSTCOMBINE ",simplifycfg,early-cse<memssa>,adce," SCALARIZER ")");
    EACH_BLOCK(block, entry_of(nam)) regroup_tile_stores(block);
}
