/* Narrows the memory scope of barriers. One that orders device memory must wait for every access in flight. So a
 * barrier is flagged TILE_ONLY unless an access to a vector before it can conflict with one after it:
 *
 *     a[x] = 1; sync(); b[x] = 2;          tile memory only
 *     a[x] = 1; sync(); b[x] = a[x ^ 1];   device memory too */
#include "analysis/fragments.h"
#include "analysis/graph.h"
#include "analysis/points_to.h"
#include "gpu/variant.h"

/* The vectors that some code may touch, as far as cells share them. */
typedef struct {
    RegionSet touched, written;
} Footprint;

static bool join(Footprint *into, Footprint more) {
    Footprint old = *into;
    *into = (Footprint){old.touched | more.touched, old.written | more.written};
    return into->touched != old.touched || into->written != old.written;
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

/* For each block, the footprint of all that can run before its start; or with `backwards`, after its end. */
static Footprint *spread(const Graph *g, const Footprint *own, bool backwards) {
    Footprint *reaching = NEW_ARRAY(Footprint, g->count);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < g->count; i++) {
            int node = backwards ? g->count - 1 - i : i;
            EACH(other, (backwards ? g->successors : g->predecessors)[node]) {
                changed |= join(&reaching[node], reaching[*other]);
                changed |= join(&reaching[node], own[*other]);
            }
        }
    }
    return reaching;
}

typedef struct {
    const Kernel *nam;
    PointsTo *origins;
    Footprint of_calls; /* of all functions but the entry, which has the barriers */
} Footprints;

/* From an instruction on to the end of its block, or back to its start. */
static Footprint footprint_from(const Footprints *s, Value at, Value (*next)(Value)) {
    Footprint found = {0};
    for (; at; at = next(at)) {
        bool calls = callee_of(at) && !LLVMIsDeclaration(callee_of(at));
        join(&found, calls ? s->of_calls : footprint_of_access(s->nam, s->origins, at));
    }
    return found;
}

void narrow_barriers(Kernel *nam) {
    ValueList barriers = calls_to(nam->module, INTRINSIC_SYNC);
    if (!barriers.count) return;
    PointsTo *origins = find_origins(nam);
    Footprints s = {nam, origins, {0}};
    EACH_IN_MODULE(instruction, nam->module) {
        if (signals_other_tiles(origins, instruction)) return;
        if (function_of(instruction) != entry_of(nam))
            join(&s.of_calls, footprint_of_access(nam, origins, instruction));
    }
    FlowGraph flow = flow_graph_of(entry_of(nam));
    Footprint *own = NEW_ARRAY(Footprint, flow.graph.count);
    for (int node = 0; node < flow.graph.count; node++)
        own[node] = footprint_from(&s, LLVMGetFirstInstruction(flow.blocks.at[node]), LLVMGetNextInstruction);
    Footprint *earlier = spread(&flow.graph, own, false), *later = spread(&flow.graph, own, true);
    EACH(barrier, barriers) {
        int node = node_of(&flow, block_of(*barrier));
        Footprint before = footprint_from(&s, *barrier, LLVMGetPreviousInstruction);
        Footprint after = footprint_from(&s, *barrier, LLVMGetNextInstruction);
        join(&before, earlier[node]);
        join(&after, later[node]);
        if (!(before.written & after.touched) && !(before.touched & after.written)) set_flag(*barrier, TILE_ONLY);
    }
}
