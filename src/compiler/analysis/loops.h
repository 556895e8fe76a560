/* A function's control flow, made reducible, with its loops found.
 *
 * A cycle with several entries gets a dispatcher: a new node that every edge into an entry now leads to, after noting
 * its real target in the route variable. No block is copied. */
#ifndef NAM_ANALYSIS_LOOPS_H
#define NAM_ANALYSIS_LOOPS_H

#include "analysis/graph.h"

typedef struct Loop {
    int header;
    struct Loop *parent;
} Loop;

typedef struct {
    int target;
    Block from, to; /* as the function has it, for the phis; NULL on a dispatcher's edge */
    int route;      /* the real target, if `target` is a dispatcher that stands in for it; else NO_NODE */
} FlowEdge;

typedef struct {
    Block block;          /* NULL for a dispatcher */
    LIST(FlowEdge) edges; /* one for each distinct successor */
    Loop *loop;           /* the innermost, or NULL */
} FlowNode;

typedef struct {
    LIST(FlowNode) nodes; /* node 0 is the entry */
    NodeList order;       /* reverse postorder */
} LoopForest;

LoopForest find_loops(Value function);

/* NULL stands for the whole function. */
bool loop_contains(const Loop *outer, const Loop *inner);

#endif
