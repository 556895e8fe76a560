/* Divergence analysis: which values differ between threads that run the same code, and which blocks only some of them
 * reach. The threads are the cells of a tile or a subgroup (tile_divergence.c), or the lanes of a gang
 * (cpu/vectorize/shapes.c).
 *
 * Divergence starts at atomic updates, at the intrinsics that intrinsics.def calls divergent, and at unknown calls. It
 * spreads through operands, and from a divergent branch to the phis that its paths reach before they reconverge. Paths
 * that only lead to a failure do not count. */
#pragma once

#include "analysis/loops.h"
#include "analysis/points_to.h"

typedef struct {
    Value controlling_branch; /* a divergent branch that lets only some threads come here, or NULL */
    bool diverges;            /* its own branch may send threads different ways */
    /* Only in lockstep. */
    bool is_join;           /* threads may arrive by different edges, or in different iterations */
    bool is_divergent_loop; /* for a loop's header: threads may leave the loop at different times */
} BlockDivergence;

typedef struct DivergenceInfo DivergenceInfo;

struct DivergenceInfo {
    /* Whether an instruction is divergent: `is_divergent_by_itself`, with all that the client knows besides. */
    bool (*rule)(DivergenceInfo *info, Value instruction);
    /* The loops of a function whose threads run in lockstep, or NULL. Such threads reconverge only within one
     * iteration, and a phi is divergent only at a join. The function must be in loop-simplify form and LCSSA, with each
     * block after its predecessors but for back edges, and each loop in one piece. A block's controlling branch is then
     * the last one before it. */
    const LoopForest *lockstep;
    Map collective_functions; /* a path that leads to a call of one counts, even if it then fails */

    Map values, blocks, graphs;
    bool changed; /* the rule sets it too, if it has learnt something */
};

/* Applies the rule to one function's instructions once. The client repeats this for as long as `changed` is set. */
void spread_divergence(DivergenceInfo *info, Value function);

/* Whether it is a source of divergence, has a divergent operand, or is a phi at a join. */
bool is_divergent_by_itself(const DivergenceInfo *info, Value instruction);

static inline bool is_divergent(const DivergenceInfo *info, Value value) { return set_has(&info->values, value); }
static inline void mark_divergent(DivergenceInfo *info, Value value) { info->changed |= set_add(&info->values, value); }
BlockDivergence divergence_at(const DivergenceInfo *info, Block block);

/* The blocks between a branch and its immediate post-dominator, `end`. That is NULL if the paths never meet. */
typedef struct {
    Value branch;
    Block end;
    BlockList blocks;
    Map members;
} DivergentRegion;

DivergentRegion divergent_region(DivergenceInfo *info, Value branch);

/* Marks the phis at the end of a branch's region whose values depend on the path through it. */
void mark_merged_values(DivergenceInfo *info, Value branch);

/* The cells that are compared. */
typedef enum {
    SCOPE_TILE,
    SCOPE_SUBGROUP,
    SCOPE_SUBGROUP_IN_ROW, /* assuming that each row of the tile is a whole number of subgroups */
} Scope;

/* tile_divergence.c. A function stands for its result. Needs the IR before the entry is built. */
const DivergenceInfo *find_cell_divergence(const Kernel *nam, PointsTo *origins, Scope scope);
