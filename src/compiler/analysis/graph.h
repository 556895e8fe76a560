/* Directed graphs over numbered nodes: orders, dominators and cycles. */
#ifndef NAM_ANALYSIS_GRAPH_H
#define NAM_ANALYSIS_GRAPH_H

#include "ir/ir.h"

enum { NO_NODE = -1 };

typedef LIST(int) node_list;
typedef LIST(node_list) node_groups;

typedef struct {
    int count;
    node_list *successors, *predecessors;
} graph;

graph new_graph(int count);
void add_edge(graph *g, int from, int to);
bool list_has(node_list list, int node);

/* The nodes that `root` reaches; but for edges that close a cycle, each comes before its successors. */
node_list reverse_postorder(const graph *g, int root);

typedef struct {
    int *parent; /* the immediate dominator; NO_NODE for the root and for what it does not reach */
    int *rank;   /* the place in reverse postorder */
} dominator_tree;

dominator_tree find_dominators(const graph *g, int root);
bool dominates(const dominator_tree *tree, int above, int below);

/* The strongly connected components, each after those that it reaches. */
node_groups find_components(const graph *g);
bool is_cycle(const graph *g, node_list component);

/* A function's blocks as a graph, with no repeated edges. Node 0 is the entry. */
typedef struct {
    graph graph;
    block_list blocks;
    map nodes;
} flow_graph;

flow_graph flow_graph_of(Value function);
static inline int node_of(const flow_graph *flow, Block block) { return (int)map_get(&flow->nodes, block).number; }

/* Whether some cycle can be entered in more than one place. */
bool is_irreducible(const flow_graph *flow);

#endif
