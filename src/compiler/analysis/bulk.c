#include "analysis/bulk.h"

#include "analysis/graph.h"

static void add_block(Bulk *bulk, Block block, bool is_header) {
    size_t length = 0, phis = 0;
    EACH_INSTRUCTION(instruction, block) length++;
    EACH_PHI(phi, block) phis++, bulk->phi_entries += operand_count(phi);
    bulk->instructions += length;
    bulk->branches += MAX(LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)), 1) - 1;
    bulk->loops += is_header;
    if (is_header) bulk->most_carried = MAX(bulk->most_carried, phis);
    bulk->longest_block = MAX(bulk->longest_block, length);
}

Bulk bulk_of(Value function) {
    Bulk bulk = {0};
    FlowGraph flow = flow_graph_of(function);
    NodeList order = reverse_postorder(&flow.graph, 0);
    bool *is_ahead = NEW_ARRAY(bool, flow.graph.count);
    EACH(node, order) is_ahead[*node] = true;
    EACH(node, order) {
        bool is_header = false;
        EACH(from, flow.graph.predecessors[*node]) is_header |= is_ahead[*from];
        is_ahead[*node] = false;
        add_block(&bulk, flow.blocks.at[*node], is_header);
    }
    return bulk;
}

Bulk greatest_bulk(Module module) {
    Bulk most = {0};
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        Bulk own = bulk_of(function);
        most = (Bulk){MAX(most.instructions, own.instructions),
                      MAX(most.branches, own.branches),
                      MAX(most.loops, own.loops),
                      MAX(most.phi_entries, own.phi_entries),
                      MAX(most.most_carried, own.most_carried),
                      MAX(most.longest_block, own.longest_block)};
    }
    return most;
}
