/* Directed graphs over numbered nodes: orders, dominators and cycles. */
#pragma once

#include "ir/ir.h"

enum { NO_NODE = -1 };

typedef LIST(int) NodeList;
typedef LIST(NodeList) NodeGroups;

typedef struct {
    int count;
    NodeList *successors, *predecessors;
} Graph;

Graph new_graph(int count);
void add_edge(Graph *g, int from, int to);
bool list_has(NodeList list, int node);

/* The nodes that `root` reaches; but for edges that close a cycle, each comes before its successors. */
NodeList reverse_postorder(const Graph *g, int root);

typedef struct {
    int *parent; /* the immediate dominator; NO_NODE for the root and for what it does not reach */
    int *rank;   /* the position in reverse postorder */
} DominatorTree;

DominatorTree find_dominators(const Graph *g, int root);
/* The root is one more node, numbered `g->count`, which all the exits lead to. */
DominatorTree find_post_dominators(const Graph *g, NodeList exits);
bool dominates(const DominatorTree *tree, int above, int below);

/* The strongly connected components, each after those that it reaches. */
NodeGroups find_components(const Graph *g);
bool is_cycle(const Graph *g, NodeList component);

/* A function's blocks as a graph, with no repeated edges. Node 0 is the entry. */
typedef struct {
    Graph graph;
    BlockList blocks;
    Map nodes;
} FlowGraph;

FlowGraph flow_graph_of(Value function);
FlowGraph flow_graph_among(BlockList blocks); /* without the edges to others */
static inline int node_of(const FlowGraph *flow, Block block) { return (int)map_get(&flow->nodes, block).number; }
static inline bool has_node(const FlowGraph *flow, Block block) {
    return flow->blocks.at[node_of(flow, block)] == block;
}

/* The set of blocks that control can go on to from any of `starts`, without passing `avoided`, which may be NULL. */
Map blocks_after(BlockList starts, Block avoided);

bool has_cycle(Value function);
bool has_loop(Module module); /* in any of its functions */
