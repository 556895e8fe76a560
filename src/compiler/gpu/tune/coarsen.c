/* Thread coarsening. A short nam without loops cannot keep memory busy: each cell has a few bytes on their way, and
 * then ends. So one invocation runs the same cell of several tiles, and starts the loads of all before it needs any.
 *
 *     b[x] = f(a[x]);    =>    t0 = a[x0]; t1 = a[x1]; b[x0] = f(t0); b[x1] = f(t1);
 *
 * Cells keep their positions in their tiles, and neighbours still touch neighbouring memory. */
#include "abi/launch.h"
#include "analysis/speculation.h"
#include "gpu/tune/hoist_loads.h"
#include "gpu/variant.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/contraction.h"

enum {
    MOST_TILES = 4,
    MOST_WORDS = 32,  /* of loads in flight, which take registers */
    MOST_COST = 1000, /* instructions for all the tiles */
    /* A cell with more instructions than these two allow has work enough to hide its waits. */
    COST_OF_ENTRY = 90, /* for finding its position */
    COST_PER_BYTE = 24,
};

/* One function with no loop, and no memory of its own. */
static bool is_simple(const Kernel *nam) {
    Value entry = entry_of(nam);
    EACH_FUNCTION(function, nam->module)
        if (function != entry && !LLVMIsDeclaration(function)) return false;
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsGlobalConstant(global)) return false;
    EACH_IN_FUNCTION(instruction, entry)
        if (LLVMIsAAllocaInst(instruction) || is_call_to(instruction, INTRINSIC_FAIL)) return false;
    return !has_cycle(entry);
}

/* A load may move up if nothing writes its memory, or if that is the cell's own and it has not written there yet. */
static void mark_hoistable_loads(const Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    RegionSet unwritten = unwritten_regions(nam), own = per_cell_regions(nam);
    FlowGraph flow = flow_graph_of(entry_of(nam));
    NodeList order = reverse_postorder(&flow.graph, 0);
    EACH(node, order) {
        EACH_INSTRUCTION(instruction, flow.blocks.at[*node]) {
            Value written = written_address(instruction);
            if (written) own &= ~with_overlaps(nam, regions_of(origins, written));
            if (is_plain_load_from(origins, instruction, unwritten | own) && !is_speculatable(instruction))
                set_flag(instruction, HOISTABLE);
        }
    }
}

static uint32_t coarsening_factor(const Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    uint64_t cost = 0, bytes = 0, words = 0;
    EACH_IN_FUNCTION(instruction, entry_of(nam)) {
        cost += cost_of(instruction);
        if (!is_access(instruction) || !(regions_of(origins, address_of(instruction)) & FROM_VECTORS)) continue;
        bytes += stored_size(accessed_type(instruction));
        if (LLVMIsALoadInst(instruction)) words += words_of(type_of(instruction));
    }
    uint32_t tiles = words && cost <= COST_OF_ENTRY + COST_PER_BYTE * bytes ? MOST_TILES : 1;
    while (tiles > 1 && (tiles * words > MOST_WORDS || tiles * cost > MOST_COST)) tiles /= 2;
    return tiles;
}

static void rule_out_large_grids(Module module) {
    ValueList calls = calls_to(module, INTRINSIC_TRAITS);
    EACH(call, calls) {
        insert_before(*call);
        replace(*call, ir_and(ir_clone(*call), ir_i32(~NAM_TRAIT_LARGE)));
    }
    run_llvm(module, "function(" INSTCOMBINE ",simplifycfg," SCALARIZER ")");
}

static void run_for_tiles(Module module, uint32_t tiles) {
    Value cell = retype_function(LLVMGetNamedFunction(module, ENTRY), LLVMFunctionType(void_type, &i32, 1, false));
    rename_value(cell, "nam.cell");
    LLVMSetLinkage(cell, LLVMInternalLinkage);
    remove_attribute(cell, LLVMAttributeFunctionIndex, "noinline");
    add_attribute(cell, "alwaysinline");
    ValueList groups = calls_to(module, INTRINSIC_GROUP_ID);
    EACH(call, groups) {
        if (constant_operand(*call, 0)) continue;
        insert_before(*call);
        replace(*call, ir_add(ir_mul(ir_clone(*call), ir_i32(tiles)), LLVMGetParam(cell, 0)));
    }
    insert_at_end(append_block(LLVMAddFunction(module, ENTRY, LLVMFunctionType(void_type, NULL, 0, false))));
    for (uint32_t i = 0; i < tiles; i++) ir_call(cell, VALUES(ir_i32(i)));
    LLVMBuildRetVoid(builder());
    run_llvm(module, "always-inline,globaldce");
}

/* Decides whether the nam gets coarse variants. If so, it fixes which operations are contracted, so that all variants
 * give the same bits. */
void plan_coarsening(Kernel *nam) {
    uint32_t tiles = allows_form(nam, FORM_COARSENED) && is_simple(nam) ? coarsening_factor(nam) : 1;
    if (tiles == 1) return;
    nam->coarse_tiles = tiles;
    fix_contraction(nam->module, SIZE_MAX);
}

void coarsen(Kernel *nam) {
    nam->flags |= NAM_IS_COARSENED;
    rule_out_large_grids(nam->module);
    mark_hoistable_loads(nam);
    run_for_tiles(nam->module, nam->coarse_tiles);
    hoist_loads(flow_graph_of(entry_of(nam)));
}
