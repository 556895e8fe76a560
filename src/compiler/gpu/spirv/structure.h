/* The structurizer: any control flow as a tree of the statements that SPIR-V allows, which are if, switch, loop, break,
 * continue and return. Like Emscripten's Relooper, it copies no block, and uses a label variable where it must:
 *
 *     loop { loop { if (c) goto out; } b; } out:   =>   loop { loop { if (c) { label = out; break; } }
 *                                                              if (label == out) break; b; }
 *
 * A block with one predecessor is nested in that branch. Any other follows the innermost statement that holds all its
 * predecessors, behind a test of the label if control may arrive there on its way to another block. So structured code
 * keeps its shape, and cells reconverge as early as they can. A loop's continue block is always empty. */
#pragma once

#include "analysis/loops.h"

typedef enum {
    STATEMENT_CODE,   /* a node's instructions, but for its terminator */
    STATEMENT_EDGE,   /* gives the target's phis their values, and sets the route */
    STATEMENT_LABEL,  /* label = node, if needs_label says so */
    STATEMENT_IF,     /* on the node's branch; arms: true, false */
    STATEMENT_SWITCH, /* on the node's switch, or a dispatcher's route; an arm for each edge */
    STATEMENT_GUARD,  /* if (label == node); one arm */
    STATEMENT_LOOP,   /* one arm, which never falls off its end */
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN, /* as the node's terminator does */
} StatementKind;

typedef struct Statement Statement;

typedef struct {
    Statement *first, *last;
    size_t weight; /* statements, the nested ones too */
} Sequence;

struct Statement {
    StatementKind kind;
    int node;
    const FlowEdge *edge;
    LIST(Sequence) arms;
    Statement *next;
};

typedef struct {
    LoopForest forest;
    Sequence body;
    bool *needs_label; /* for each node */
} Structure;

/* Uses guards in place of nesting that would go deeper than `most_nesting`, as far as the loops allow. */
Structure structure_within(Value function, int most_nesting);
