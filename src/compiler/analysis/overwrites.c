/* A write precedes a load if it dominates it. Both addresses must be sums of the same values, but for a constant. */
#include "analysis/overwrites.h"

#include "analysis/address.h"
#include "analysis/graph.h"
#include "analysis/speculation.h"

typedef struct {
    Value instruction;
    AddressSum address;
    int64_t size; /* 0 if unknown */
} Span;

typedef LIST(Span) SpanList;

static Span span_of(Value instruction, Value address) {
    Span span = {instruction, sum_of_address(address), 0};
    if (is_access(instruction))
        span.size = (int64_t)stored_size(accessed_type(instruction));
    else if (!integer_constant(operand(instruction, 2), &span.size))
        span.size = 0;
    return span;
}

static bool covers(Span outer, Span inner) {
    AddressSum a = outer.address, b = inner.address;
    if (a.base != b.base || a.terms.count != b.terms.count) return false;
    for (size_t i = 0; i < a.terms.count; i++)
        if (a.terms.at[i].index != b.terms.at[i].index || a.terms.at[i].scale != b.terms.at[i].scale) return false;
    return a.offset <= b.offset && b.offset + inner.size <= a.offset + outer.size;
}

/* The blocks come in reverse postorder, so each write that dominates a load is met before it. */
static void search_function(Value function, PointsTo *origins, RegionSet elements, Map *found) {
    FlowGraph flow = flow_graph_of(function);
    DominatorTree tree = find_dominators(&flow.graph, 0);
    NodeList order = reverse_postorder(&flow.graph, 0);
    SpanList writes = {0};
    EACH(node, order) {
        EACH_INSTRUCTION(access, flow.blocks.at[*node]) {
            Value address = LLVMIsALoadInst(access) ? address_of(access) : written_address(access);
            RegionSet from = address && !is_atomic_access(access) ? regions_of(origins, address) : 0;
            if (!from || (from & ~elements)) continue;
            Span span = span_of(access, address);
            if (span.size < (int64_t)sizeof(void *)) continue;
            if (!LLVMIsALoadInst(access)) PUSH(writes, span);
            for (size_t i = 0; LLVMIsALoadInst(access) && i < writes.count; i++)
                if (covers(writes.at[i], span) &&
                    dominates(&tree, node_of(&flow, block_of(writes.at[i].instruction)), *node))
                    set_add(found, access);
        }
    }
}

Map find_overwritten_loads(const Kernel *nam, PointsTo *origins) {
    Map found = {0};
    RegionSet elements = per_cell_regions(nam);
    if (!(contents_of(origins, elements) & FROM_HEAP)) return found;
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) search_function(function, origins, elements, &found);
    return found;
}
