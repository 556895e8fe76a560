/* Measures the blocks that the entry reaches. */
#include "analysis/code_metrics.h"

#include "analysis/loops.h"
#include "kernel/kernel.h"

static void add_block(CodeMetrics *size, Block block, bool is_header) {
    size_t length = 0, phis = 0;
    EACH_INSTRUCTION(instruction, block) length++;
    EACH_PHI(phi, block) phis++, size->phi_entries += operand_count(phi);
    size->instructions += length;
    size->branches += MAX(LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)), 1) - 1;
    size->loops += is_header;
    if (is_header) size->most_carried = MAX(size->most_carried, phis);
    size->longest_block = MAX(size->longest_block, length);
}

CodeMetrics measure_function(Value function) {
    CodeMetrics size = {0};
    FlowGraph flow = flow_graph_of(function);
    NodeList order = reverse_postorder(&flow.graph, 0);
    bool *is_ahead = NEW_ARRAY(bool, flow.graph.count);
    EACH(node, order) is_ahead[*node] = true;
    EACH(node, order) {
        bool is_header = false;
        EACH(from, flow.graph.predecessors[*node]) is_header |= is_ahead[*from];
        is_ahead[*node] = false;
        add_block(&size, flow.blocks.at[*node], is_header);
    }
    return size;
}

CodeMetrics measure_module(Module module) {
    CodeMetrics most = {0};
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        CodeMetrics own = measure_function(function);
        most = (CodeMetrics){MAX(most.instructions, own.instructions),
                             MAX(most.branches, own.branches),
                             MAX(most.loops, own.loops),
                             MAX(most.phi_entries, own.phi_entries),
                             MAX(most.most_carried, own.most_carried),
                             MAX(most.longest_block, own.longest_block)};
    }
    return most;
}

/* A loop takes a driver as long as many instructions. Most of the library's arithmetic is slow paths for other devices,
 * which a driver drops as it specialises. */
size_t size_for_driver(Value function) {
    enum { LOOP_WEIGHT = 120, ARITHMETIC_DISCOUNT = 8 };
    if (is_library_arithmetic(function)) return instruction_count(function) / ARITHMETIC_DISCOUNT;
    return instruction_count(function) + LOOP_WEIGHT * find_loops(function).loops.count;
}
