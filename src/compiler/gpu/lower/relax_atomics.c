/* Weakens memory orders:   atomic_add(p, 1, seq_cst)   =>   atomic_add(p, 1, relaxed)
 *
 * C's default order costs a GPU a fence on each side of every atomic. All atomics become relaxed if no cell could
 * observe the difference: if none uses an atomic's result, or if the atomic only hands out indices. */
#include "analysis/calls.h"
#include "analysis/points_to.h"

static bool is_per_cell_or_const(const Kernel *nam, size_t slot) {
    return nam->signature->slots.at[slot].extent == NAM_EXTENT_CELLS || nam->signature->slots.at[slot].is_const;
}

static bool may_touch_shared(PointsTo *origins, RegionSet shared, Value instruction) {
    if (defined_callee(instruction)) return true;
    if (is_atomic_access(instruction)) return false;
    Value read = read_address(instruction), written = written_address(instruction);
    return ((read ? regions_of(origins, read) : 0) | (written ? regions_of(origins, written) : 0)) & shared;
}

/* The blocks that can run before the start of one that holds an atomic. */
static bool *blocks_before(const FlowGraph *flow, ValueList atomics) {
    bool *before = NEW_ARRAY(bool, flow->graph.count);
    NodeList work = {0};
    EACH(atomic, atomics) PUSH(work, node_of(flow, block_of(*atomic)));
    while (work.count) {
        NodeList sources = flow->graph.predecessors[POP(work)];
        EACH(from, sources) {
            if (!before[*from]) PUSH(work, *from);
            before[*from] = true;
        }
    }
    return before;
}

/* Whether each cell uses one atomic object, and touches no shared memory until it has finished with that. */
static bool publishes_nothing(const Kernel *nam, ValueList atomics) {
    Value entry = entry_of(nam), address = address_of(atomics.at[0]);
    EACH(atomic, atomics)
        if (function_of(*atomic) != entry || address_of(*atomic) != address) return false;
    FlowGraph flow = flow_graph_of(entry);
    if (LLVMIsAInstruction(address) &&
        blocks_before(&flow, (ValueList){&address, 1, 0})[node_of(&flow, block_of(address))])
        return false;

    PointsTo *origins = find_origins(nam);
    RegionSet shared = (FROM_SLOTS & ~slots_where(nam, is_per_cell_or_const)) | FROM_ANY_VECTOR | FROM_TILE;
    const bool *before = blocks_before(&flow, atomics);
    for (int node = 0; node < flow.graph.count; node++) {
        bool touched = false;
        EACH_INSTRUCTION(instruction, flow.blocks.at[node]) {
            if (touched && is_atomic_access(instruction)) return false;
            touched |= may_touch_shared(origins, shared, instruction);
        }
        if (touched && before[node]) return false;
    }
    return true;
}

void relax_atomics(Kernel *nam) {
    ValueList atomics = {0};
    bool observes = false;
    EACH_IN_MODULE(instruction, nam->module) {
        if (!is_atomic_access(instruction) || is_library(function_of(instruction))) continue;
        PUSH(atomics, instruction);
        observes |= LLVMGetFirstUse(instruction) != NULL;
    }
    if (!atomics.count || (observes && !publishes_nothing(nam, atomics))) return;
    EACH(atomic, atomics) {
        if (LLVMIsAAtomicCmpXchgInst(*atomic)) {
            LLVMSetCmpXchgSuccessOrdering(*atomic, LLVMAtomicOrderingMonotonic);
            LLVMSetCmpXchgFailureOrdering(*atomic, LLVMAtomicOrderingMonotonic);
        } else {
            LLVMSetOrdering(*atomic, LLVMAtomicOrderingMonotonic);
        }
    }
}
