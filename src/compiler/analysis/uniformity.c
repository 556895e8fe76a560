#include "analysis/uniformity.h"

#include "analysis/address.h"
#include "analysis/calls.h"

#include <nam/space.h>

typedef struct {
    FlowGraph flow;
    bool *counts; /* the block can reach a return or a collective */
    int *join;    /* where the paths from a block meet again; NO_NODE if nowhere */
} FunctionShape;

typedef struct {
    Uniformity result;
    PointsTo *origins;
    Map collective_functions, shapes;
    Map called_by_some;         /* functions called under divergent control */
    RegionSet divergent_memory; /* the cell's own objects whose contents may differ */
    bool changed;
} Solver;

static bool is_divergent(const Solver *s, Value value) { return set_has(&s->result.divergent, value); }
static void mark(Solver *s, Value value) { s->changed |= set_add(&s->result.divergent, value); }

static bool holds_collective(const Solver *s, Block block) {
    EACH_INSTRUCTION(instruction, block)
        if (is_collective(instruction) || set_has(&s->collective_functions, callee_of(instruction))) return true;
    return false;
}

/* Post-dominators, on the graph without the blocks that only lead to a failure. */
static FunctionShape *find_shape(const Solver *s, Value function) {
    FunctionShape *shape = NEW(FunctionShape);
    shape->flow = flow_graph_of(function);
    const Graph *forward = &shape->flow.graph;
    int exit = forward->count;
    Graph to_goals = new_graph(exit + 1), backward = new_graph(exit + 1);
    for (int node = 0; node < exit; node++) {
        Block block = shape->flow.blocks.at[node];
        EACH(next, forward->successors[node]) add_edge(&to_goals, *next, node);
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)) || holds_collective(s, block))
            add_edge(&to_goals, exit, node);
    }
    shape->counts = NEW_ARRAY(bool, exit + 1);
    NodeList counting = reverse_postorder(&to_goals, exit);
    EACH(node, counting) shape->counts[*node] = true;
    for (int node = 0; node < exit; node++) {
        if (!shape->counts[node]) continue;
        EACH(next, forward->successors[node])
            if (shape->counts[*next]) add_edge(&backward, *next, node);
        if (!backward.predecessors[node].count) add_edge(&backward, exit, node);
    }
    shape->join = find_dominators(&backward, exit).parent;
    for (int node = 0; node < exit; node++)
        if (shape->join[node] == exit) shape->join[node] = NO_NODE;
    return shape;
}

/* Whether the phi gets different values along the edges that come from the region. */
static bool merges_values(Value phi, const Map *region, Block branching) {
    Value first = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        Block from = LLVMGetIncomingBlock(phi, i);
        if (from != branching && !set_has(region, from)) continue;
        if (first && first != LLVMGetIncomingValue(phi, i)) return true;
        first = LLVMGetIncomingValue(phi, i);
    }
    return false;
}

static void spread_branch(Solver *s, Value branch) {
    MapValue *cached = map_at(&s->shapes, function_of(branch));
    if (!cached->pointer) cached->pointer = find_shape(s, function_of(branch));
    const FunctionShape *shape = cached->pointer;
    int start = node_of(&shape->flow, block_of(branch)), join = shape->join[start];

    NodeList work = {0};
    EACH(next, shape->flow.graph.successors[start])
        if (shape->counts[*next]) PUSH(work, *next);
    if (work.count < 2) return;

    Map region = {0};
    while (work.count) {
        int node = POP(work);
        Block block = shape->flow.blocks.at[node];
        if (node == join || !shape->counts[node] || !set_add(&region, block)) continue;
        MapValue *decider = map_at(&s->result.deciders, block);
        if (!decider->pointer) decider->pointer = branch;
        EACH_PHI(phi, block) mark(s, phi);
        EACH(next, shape->flow.graph.successors[node]) PUSH(work, *next);
    }
    if (join == NO_NODE) return;
    EACH_PHI(phi, shape->flow.blocks.at[join])
        if (merges_values(phi, &region, block_of(branch))) mark(s, phi);
}

static bool has_divergent_operand(const Solver *s, Value instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (!LLVMIsAFunction(operand(instruction, i)) && is_divergent(s, operand(instruction, i))) return true;
    return false;
}

static bool reads_divergent_memory(const Solver *s, Value instruction) {
    Value address = read_address(instruction);
    if (!address) return false;
    if (is_atomic_access(instruction)) return true;
    RegionSet from = regions_of(s->origins, address);
    if (from & s->divergent_memory) return true;
    if (!(from & FROM_SPACE)) return false;
    AddressSum place = sum_of_address(address);
    return place.terms.count || place.offset < (int64_t)offsetof(nam_space, tile_x);
}

/* The offset of the field of nam_space that this value is, perhaps narrowed; or -1. */
static int64_t space_field(Value value, bool may_narrow) {
    if (may_narrow && LLVMIsATruncInst(value)) value = operand(value, 0);
    if (!LLVMIsALoadInst(value) || type_of(value) != i64) return -1;
    AddressSum place = sum_of_address(address_of(value));
    return is_call_to(place.base, INTRINSIC_SPACE) && !place.terms.count ? place.offset : -1;
}

/* x - cell_x is where the tile starts, and x / tile_size_x is tile_x. */
static bool describes_tile(Value instruction) {
    bool subtracts = opcode_of(instruction) == LLVMSub;
    if (!subtracts && opcode_of(instruction) != LLVMUDiv) return false;
    int64_t position = space_field(operand(instruction, 0), subtracts);
    size_t distance = subtracts ? offsetof(nam_space, cell_x) : offsetof(nam_space, tile_size_x);
    return position >= 0 && position <= (int64_t)offsetof(nam_space, z) &&
           space_field(operand(instruction, 1), subtracts) == position + (int64_t)distance;
}

static void visit_call(Solver *s, Value call, Value callee, bool reached_by_some) {
    for (unsigned i = 0; i < LLVMCountParams(callee); i++)
        if (is_divergent(s, operand(call, i))) mark(s, LLVMGetParam(callee, i));
    if (reached_by_some) s->changed |= set_add(&s->called_by_some, callee);
    if (is_divergent(s, callee)) mark(s, call);
}

static void visit(Solver *s, Value instruction) {
    Value function = function_of(instruction), written = written_address(instruction);
    bool decided = map_get(&s->result.deciders, block_of(instruction)).pointer;
    bool reached_by_some = decided || set_has(&s->called_by_some, function);
    if (defined_callee(instruction)) return visit_call(s, instruction, callee_of(instruction), reached_by_some);
    Divergence own = intrinsic_of(instruction) ? intrinsics[intrinsic_of(instruction)].divergence : RESULT_UNIFORM;
    if (own == RESULT_ALWAYS_UNIFORM || describes_tile(instruction)) return;

    bool differs =
        own == RESULT_DIVERGENT || has_divergent_operand(s, instruction) || reads_divergent_memory(s, instruction);
    if (written && (differs || reached_by_some)) {
        RegionSet objects = regions_of(s->origins, written) & FROM_PRIVATE;
        s->changed |= (objects & ~s->divergent_memory) != 0;
        s->divergent_memory |= objects;
    }
    if (LLVMIsAReturnInst(instruction) && (differs || decided)) mark(s, function);
    if (!differs || is_divergent(s, instruction)) return;
    mark(s, instruction);
    if (LLVMIsATerminatorInst(instruction)) spread_branch(s, instruction);
}

Uniformity find_uniformity(const Kernel *nam, PointsTo *origins) {
    Solver s = {.origins = origins, .collective_functions = functions_reaching(nam->module, is_collective)};
    do {
        s.changed = false;
        EACH_IN_MODULE(instruction, nam->module) visit(&s, instruction);
    } while (s.changed);
    return s.result;
}
