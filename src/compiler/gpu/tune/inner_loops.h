/* Innermost loops, and copies of their iterations. */
#ifndef NAM_GPU_TUNE_INNER_LOOPS_H
#define NAM_GPU_TUNE_INNER_LOOPS_H

#include "analysis/graph.h"

/* A loop with one way in and one way back, and none inside it. */
typedef struct {
    BlockList blocks; /* the header first, and each before its successors */
    Block latch;
    size_t size; /* in instructions */
    bool is_nested;
    Map members; /* the set of its blocks */
    Map certain; /* and of those that every whole iteration runs */
} InnerLoop;

typedef LIST(InnerLoop) InnerLoopList;

/* Leaves out those that are too large to be worth tuning. */
InnerLoopList find_inner_loops(Module module);

static inline Block header_of(const InnerLoop *loop) { return loop->blocks.at[0]; }
static inline bool is_inside(const InnerLoop *loop, Value value) {
    return LLVMIsAInstruction(value) && set_has(&loop->members, block_of(value));
}

static inline bool is_header_phi(const InnerLoop *loop, Value value) {
    return LLVMIsAPHINode(value) && block_of(value) == header_of(loop);
}

/* The successor by which a block leaves the loop, or NULL. */
Block exit_of(const InnerLoop *loop, Block block);

/* Puts a phi in the place of this one, whose value from one block comes from another. */
void move_incoming(Value phi, Block from, Block to);

/* A new block, not yet ended, that takes over the edges into the loop and is to lead to its header. `starts` then maps
 * each of the header's phis to the gate's. */
Block open_gate(const InnerLoop *loop, Map *starts);

/* Puts a second loop before this one: a header, the gate, and then `count` copies of the iteration in a row, each with
 * its exits. The caller ends the gate with a branch either to the first copy or to the old header, which takes over
 * from there. Values may leave the loop only through phis.
 *
 * Returns, for each copy, the map from the loop's values and blocks to its own. */
Map *unroll_in_front(const InnerLoop *loop, unsigned count, Block *gate);

Value copy_of(const Map *copies, Value value);
Block copy_of_block(const Map *copies, Block block);

/* Takes away the edge from a block to one of its successors. The block must end in a two-way branch. */
void cut_edge(Block from, Block to);

#endif
