/* A function's control flow, made reducible, with its loops found.
 *
 * A cycle with several entries gets a dispatcher: a new node that every edge into an entry now leads to, after noting
 * its real target in the route variable. No block is copied. */
#ifndef NAM_ANALYSIS_LOOPS_H
#define NAM_ANALYSIS_LOOPS_H

#include "analysis/graph.h"

typedef struct loop {
    int header;
    struct loop *parent;
} loop;

typedef struct {
    int target;
    Block from, to; /* as the function has it, for the phis; NULL on a dispatcher's edge */
    int route;      /* the real target, if `target` is a dispatcher that stands in for it; else NO_NODE */
} flow_edge;

typedef struct {
    Block block;           /* NULL for a dispatcher */
    LIST(flow_edge) edges; /* one for each distinct successor */
    loop *loop;            /* the innermost, or NULL */
} flow_node;

typedef struct {
    LIST(flow_node) nodes; /* node 0 is the entry */
    node_list order;       /* reverse postorder */
} loop_forest;

loop_forest find_loops(Value function);

/* NULL stands for the whole function. */
bool loop_contains(const loop *outer, const loop *inner);

#endif
