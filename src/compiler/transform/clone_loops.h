/* Copies of a loop's iterations, for unrolling and loop versioning. The loop has no inner loop, and one latch. A map of
 * copies takes the loop's values and blocks to those that stand for them in one iteration. */
#pragma once

#include "analysis/loops.h"

static inline Value copy_of(const Map *copies, Value value) { return map_get(copies, value).pointer ?: value; }
static inline Block copy_of_block(const Map *copies, Block block) {
    return LLVMValueAsBasicBlock(copy_of(copies, LLVMBasicBlockAsValue(block)));
}

/* Computes one of the loop's values again at the insertion point, with all that it needs and that has no copy yet. */
Value recompute(const Loop *loop, Value value, Map *copies);

/* A new block, with no terminator yet, that takes over the edges into the loop and is to lead to its header. It has a
 * phi for each of the header's, in the same order. The header's phis are replaced; `starts` maps the new ones to the
 * block's. */
Block add_preheader(const Loop *loop, Map *starts);

/* Puts a second loop before this one: a header, `*top`, and then `count` copies of the iteration in a row, each with
 * its exits. The caller ends `*top` with a branch either to the first copy or to the old header, which takes over from
 * there. Values may leave the loop only through phis. Returns each iteration's map of copies. */
Map *unroll_in_front(const Loop *loop, unsigned count, Block *top);

/* A nameless copy of a function, without its source lines and its attributes. */
Value clone_function(Value function);

/* Replaces a phi with one whose value from one block comes from another. */
void move_incoming(Value phi, Block from, Block to);

/* Removes the edge from a block to one of its successors. The block must end in a two-way branch. */
void cut_edge(Block from, Block to);
