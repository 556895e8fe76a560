/* A store precedes a load if it dominates it. Both addresses must be the same sum of the same values. */
#include "analysis/overwrites.h"

#include "analysis/address.h"
#include "analysis/graph.h"
#include "analysis/speculation.h"

typedef struct {
    Value instruction;
    AddressSum address;
} Store;

typedef LIST(Store) StoreList;

static bool are_same(AddressSum a, AddressSum b) {
    if (a.base != b.base || a.offset != b.offset || a.terms.count != b.terms.count) return false;
    for (size_t i = 0; i < a.terms.count; i++)
        if (a.terms.at[i].index != b.terms.at[i].index || a.terms.at[i].scale != b.terms.at[i].scale) return false;
    return true;
}

static bool accesses_own_pointer(PointsTo *origins, RegionSet per_cell, Value access) {
    if (!is_plain_access(access) || stored_size(accessed_type(access)) != sizeof(void *)) return false;
    RegionSet from = regions_of(origins, address_of(access));
    return from && !(from & ~per_cell);
}

/* The blocks come in reverse postorder, so each store that dominates a load is met before it. */
static void search_function(Value function, PointsTo *origins, RegionSet per_cell, Map *found) {
    FlowGraph flow = flow_graph_of(function);
    DominatorTree tree = find_dominators(&flow.graph, 0);
    NodeList order = reverse_postorder(&flow.graph, 0);
    StoreList stores = {0};
    EACH(node, order) {
        EACH_INSTRUCTION(access, flow.blocks.at[*node]) {
            if (!accesses_own_pointer(origins, per_cell, access)) continue;
            AddressSum address = sum_of_address(address_of(access));
            if (LLVMIsAStoreInst(access)) {
                if (regions_of(origins, operand(access, 0)) & FROM_HEAP) PUSH(stores, (Store){access, address});
                continue;
            }
            EACH(store, stores)
                if (are_same(store->address, address) &&
                    dominates(&tree, node_of(&flow, block_of(store->instruction)), *node))
                    set_add(found, access);
        }
    }
}

Map find_overwritten_loads(const Kernel *nam, PointsTo *origins) {
    Map found = {0};
    RegionSet per_cell = per_cell_regions(nam);
    if (!(contents_of(origins, per_cell) & FROM_HEAP)) return found;
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) search_function(function, origins, per_cell, &found);
    return found;
}
