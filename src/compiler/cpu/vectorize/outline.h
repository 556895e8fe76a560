/* A function's blocks in the order in which the lanes of a gang can run them together: each after its predecessors,
 * but for back edges, with each loop in one piece and with all that a block dominates right after it. */
#ifndef NAM_CPU_VECTORIZE_OUTLINE_H
#define NAM_CPU_VECTORIZE_OUTLINE_H

#include "analysis/graph.h"

/* Blocks go by their places in the order. */
typedef struct {
    Block block;
    NodeList successors;
    int source; /* the nearest dominator that is in no loop which this block is outside of */
    int sink;   /* the immediate post-dominator */
    int loop;   /* the header of the innermost loop that holds it, or NO_NODE */
    int outer;  /* for a header: the same of the loop around its own */
    int latch;  /* for a header: the loop's last block, which has the back edge */
} OutlineBlock;

typedef struct {
    Value function;
    OutlineBlock *at;
    int count;
    Map places;
} Outline;

/* Needs prepare_control_flow. False if the function has a loop with several entries, several ways back or no exit. */
bool find_outline(Value function, Outline *result);

static inline int place_of(const Outline *blocks, Block block) { return (int)map_get(&blocks->places, block).number; }

static inline bool is_in_loop(const Outline *blocks, int place, int header) {
    return place >= header && place <= blocks->at[header].latch;
}

static inline bool is_made_in_loop(const Outline *blocks, Value value, int header) {
    return LLVMIsAInstruction(value) && is_in_loop(blocks, place_of(blocks, block_of(value)), header);
}

/* The blocks that the loop's edges lead out to. */
NodeList loop_exits(const Outline *blocks, int header);

#endif
