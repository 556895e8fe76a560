/* A function's loops, and their induction variables.
 *
 * The control flow is first made reducible. A cycle with several entries gets a dispatcher: a new node that every edge
 * into an entry now leads to, after noting its real target in the route variable. No block is copied or changed. */
#pragma once

#include "analysis/graph.h"

typedef struct Loop {
    int header; /* a node, which may be a dispatcher */
    struct Loop *parent;
    bool has_inner_loop;
    BlockList blocks;  /* in reverse postorder, with those of inner loops */
    BlockList latches; /* the blocks that lead back to the header */
    Map members;       /* the set of its blocks */
    Map unconditional; /* if it has one latch: the set of blocks that every complete iteration runs */
} Loop;

typedef LIST(const Loop *) LoopList;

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
    FlowGraph flow;           /* the function as it is */
    DominatorTree dominators; /* of that graph */
    LIST(FlowNode) nodes;     /* numbered as in that graph, with the dispatchers last */
    NodeList order;           /* reverse postorder */
    LoopList loops;           /* in the order of their headers */
} LoopForest;

LoopForest find_loops(Value function);

static inline bool has_dispatchers(const LoopForest *forest) { return forest->nodes.count > forest->flow.blocks.count; }

/* Whether some cycle can be entered at more than one block. */
static inline bool is_irreducible(Value function) {
    LoopForest forest = find_loops(function);
    return has_dispatchers(&forest);
}

/* The innermost loop that holds a block, or NULL. */
static inline const Loop *loop_at(const LoopForest *forest, Block block) {
    return forest->nodes.at[node_of(&forest->flow, block)].loop;
}

/* NULL stands for the whole function. */
bool loop_contains(const Loop *outer, const Loop *inner);

static inline bool is_in_loop(const Loop *loop, Block block) { return set_has(&loop->members, block); }
static inline bool varies_in(const Loop *loop, Value value) {
    return LLVMIsAInstruction(value) && is_in_loop(loop, block_of(value));
}

ValueList loop_instructions(const Loop *loop);
bool any_in_loop(const Loop *loop, bool (*test)(Value instruction));

/* A successor by which a block leaves the loop, or NULL. */
Block exit_from(const Loop *loop, Block block);

/* The rest is for a loop that has no dispatcher, and one latch. NULL has no header. */

static inline Block header_of(const Loop *loop) { return loop->blocks.at[0]; }
static inline Block latch_of(const Loop *loop) { return loop->latches.at[0]; }
static inline bool is_header_of(const Loop *loop, Block block) { return loop && header_of(loop) == block; }
static inline bool is_header_phi(const Loop *loop, Value value) {
    return LLVMIsAPHINode(value) && is_header_of(loop, block_of(value));
}

/* A header's phi in the first iteration, if the loop has one way in; and in the next iteration. */
static inline Value initial_value(const Loop *loop, Value phi) {
    return operand(phi, LLVMGetIncomingBlock(phi, 0) == latch_of(loop));
}
static inline Value next_value(const Loop *loop, Value phi) { return incoming_from(phi, latch_of(loop)); }

/* An induction variable: a header's phi to which each iteration adds the same number. */
typedef struct {
    Value phi;     /* NULL if there is no such variable */
    Value step;    /* loop-invariant */
    uint64_t unit; /* the bytes that a pointer moves for a step of 1; 1 for an integer */
} Induction;

/* The variable of which a value is the phi, or the sum that the phi takes next. */
Induction induction_of(const Loop *loop, Value value);
