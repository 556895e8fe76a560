/* Narrows the memory scope of barriers. One that orders device memory must wait for every access in flight. So a
 * barrier is flagged TILE_ONLY unless an access to a vector before it can conflict with one after it:
 *
 *     a[x] = 1; sync(); b[x] = 2;          tile memory only
 *     a[x] = 1; sync(); b[x] = a[x ^ 1];   device memory too
 *
 * Of several barriers between two such accesses, one is enough. */
#include "analysis/calls.h"
#include "analysis/fragments.h"
#include "analysis/loops.h"
#include "analysis/points_to.h"
#include "gpu/variant.h"

#include <string.h>

/* The vectors that some code may touch, as far as cells share them. */
typedef struct {
    RegionSet touched, written;
} Footprint;

static void join(Footprint *into, Footprint more) {
    into->touched |= more.touched;
    into->written |= more.written;
}

static Footprint footprint_of_access(const Kernel *nam, PointsTo *origins, Value access) {
    if (!is_access(access) && !is_part_access(access)) return (Footprint){0};
    if (has_flag(access, UNSHARED) || has_flag(access, NEVER_WRITTEN)) return (Footprint){0};
    RegionSet from = regions_of(origins, address_of(access));
    RegionSet shared = !from || (from & FROM_ANY_VECTOR) ? FROM_VECTORS : with_overlaps(nam, from) & FROM_VECTORS;
    return (Footprint){shared, only_loads(access) ? 0 : shared};
}

/* If any instruction does, no barrier is narrowed: a release after one publishes what the whole tile wrote before it.
 */
static bool signals_other_tiles(PointsTo *origins, Value instruction) {
    if (opcode_of(instruction) == LLVMFence) return true;
    if (!is_access(instruction) || regions_of(origins, address_of(instruction)) == FROM_TILE) return false;
    return is_atomic_access(instruction) ? !is_relaxed(instruction) : LLVMGetVolatile(instruction);
}

/* The entry's control flow, with a node for each barrier and for each stretch of a block without one. */
typedef struct {
    Graph graph;
    Footprint *own;
    Value *barrier; /* NULL for a stretch */
    bool *seen;     /* room for a search */
} Stretches;

/* `of_calls` is the footprint of all functions but the entry, which has the barriers. */
static Stretches find_stretches(const Kernel *nam, const FlowGraph *flow, PointsTo *origins, Footprint of_calls) {
    int next = flow->graph.count, count = next + 2 * (int)calls_to(nam->module, INTRINSIC_SYNC).count;
    Stretches s = {new_graph(count), NEW_ARRAY(Footprint, count), NEW_ARRAY(Value, count), NEW_ARRAY(bool, count)};
    for (int block = 0; block < flow->graph.count; block++) {
        int node = block;
        EACH_INSTRUCTION(at, flow->blocks.at[block]) {
            join(&s.own[node], defined_callee(at) ? of_calls : footprint_of_access(nam, origins, at));
            if (!is_call_to(at, INTRINSIC_SYNC)) continue;
            s.barrier[next] = at;
            add_edge(&s.graph, node, next);
            add_edge(&s.graph, next, next + 1);
            node = next + 1;
            next += 2;
        }
        EACH(successor, flow->graph.successors[block]) add_edge(&s.graph, node, *successor);
    }
    return s;
}

/* Of all that a node leads to by these edges, short of a barrier that orders device memory. */
static Footprint footprint_beyond(const Stretches *s, const NodeList *edges, int start) {
    Footprint found = {0};
    bool *seen = memset(s->seen, 0, (size_t)s->graph.count * sizeof *seen);
    NodeList pending = {0};
    PUSH(pending, start);
    while (pending.count) {
        int node = POP(pending);
        join(&found, s->own[node]);
        EACH(other, edges[node]) {
            if (seen[*other] || (s->barrier[*other] && !has_flag(s->barrier[*other], TILE_ONLY))) continue;
            seen[*other] = true;
            PUSH(pending, *other);
        }
    }
    return found;
}

static void narrow_if_possible(const Stretches *s, int node) {
    set_flag(s->barrier[node], TILE_ONLY);
    Footprint before = footprint_beyond(s, s->graph.predecessors, node);
    Footprint after = footprint_beyond(s, s->graph.successors, node);
    if ((before.written & after.touched) || (before.touched & after.written))
        set_metadata(s->barrier[node], TILE_ONLY, NULL);
}

static int depth_of(const Loop *loop) { return loop ? 1 + depth_of(loop->parent) : 0; }

/* The barriers that are tried first are the likeliest to be narrowed, so those in the deepest loops go first. */
void narrow_barriers(Kernel *nam) {
    if (!calls_to(nam->module, INTRINSIC_SYNC).count) return;
    PointsTo *origins = find_origins(nam);
    Footprint of_calls = {0};
    EACH_IN_MODULE(instruction, nam->module) {
        if (signals_other_tiles(origins, instruction)) return;
        if (function_of(instruction) != entry_of(nam)) join(&of_calls, footprint_of_access(nam, origins, instruction));
    }
    LoopForest forest = find_loops(entry_of(nam));
    Stretches s = find_stretches(nam, &forest.flow, origins, of_calls);
    int deepest = 0;
    EACH(loop, forest.loops) deepest = MAX(deepest, depth_of(*loop));
    for (int depth = deepest; depth >= 0; depth--)
        for (int node = s.graph.count; node--;)
            if (s.barrier[node] && depth_of(loop_at(&forest, block_of(s.barrier[node]))) == depth)
                narrow_if_possible(&s, node);
}
