/* Partial control-flow linearisation, after Moll and Hack. A uniform branch stays a branch. At a divergent one, the
 * gang goes to the successor that comes first in the block order, and defers the other.
 *
 *     if (c) A; else B;    =>    if (any(mask & c)) A under mask & c;  if (any(mask & ~c)) B under mask & ~c;
 *
 * Each block knows the targets that may be deferred when it runs, and leads to the first of those and its own
 * successors. A block that no lane is waiting for is skipped, with all that it dominates. A divergent loop goes round
 * until no lane is left in it. Masks and phis are variables here, which tidy_gangs turns into registers. */
#include "cpu/vectorize/gang_builder.h"

#include "cpu/vectorize/interleave_groups.h"

/* In instructions. To skip less than this is not worth a branch that is hard to predict. */
enum { LEAST_TO_SKIP = 12 };

enum { MOST_UNROLLED = 12, MOST_PREFETCHED = 32 }; /* accesses */

typedef struct {
    GangBuilder g;
    const GangShapes *shapes;
    const FlowGraph *flow;
    Block *targets;     /* the new function's block for each target */
    NodeList *deferred; /* for each target, those that may be deferred when it runs */
    LaneMask *masks;    /* for each block, once it is written */
    BlockList *sourced; /* for each block, those whose mask_source it is */
    Map waiting;        /* for each block that inherits no mask: a variable with the lanes bound for it */
    Map unanimous;      /* for some blocks with one predecessor: an i1 that is true if all of its lanes come */
    Map phi_variables;  /* a GangValue of variables for each phi */
    Value iterations;   /* a variable, if the gang can yield */
} Linearizer;

/* Targets are numbered in order. They are the blocks and, after its latch, the end of each divergent loop. */
static int target_at(const Linearizer *l, Block block) { return 2 * node_of(l->flow, block); }
static int target_after(const Linearizer *l, const Loop *loop) { return target_at(l, latch_of(loop)) + 1; }

static Block block_for(Linearizer *l, int target) {
    if (!l->targets[target]) l->targets[target] = append_block(l->g.function);
    return l->targets[target];
}

static BlockDivergence divergence(const Linearizer *l, Block block) {
    return divergence_at(&l->shapes->divergence, block);
}
static Value waiting_for(const Linearizer *l, Block block) { return map_get(&l->waiting, block).pointer; }

/* Where to go for `successors` from inside `loop`. Lanes that leave or go round a divergent loop wait for its end. */
static Block route(Linearizer *l, int from, BlockList successors, const Loop *loop) {
    NodeList pending = {0};
    EACH(target, l->deferred[from]) PUSH(pending, *target);
    while (loop && !is_divergent_loop(l->shapes, loop)) loop = loop->parent;
    EACH(to, successors) {
        if (loop && (*to == header_of(loop) || !is_in_loop(loop, *to))) continue;
        if (target_at(l, *to) <= from) return block_for(l, target_at(l, *to));
        PUSH(pending, target_at(l, *to));
    }
    EXPECT(pending.count);
    int first = pending.at[0];
    EACH(target, pending) first = MIN(first, *target);
    EACH(target, pending)
        if (*target != first && !list_has(l->deferred[first], *target)) PUSH(l->deferred[first], *target);
    return block_for(l, first);
}

static Block route_from(Linearizer *l, Block block, Block *successors, size_t count) {
    return route(l, target_at(l, block), (BlockList){successors, count, 0}, loop_at(&l->shapes->loops, block));
}

static GangValue variables_of(Linearizer *l, Value phi) {
    MapValue *known = map_at(&l->phi_variables, phi);
    if (known->pointer) return *(GangValue *)known->pointer;
    GangValue *variables = known->pointer = NEW(GangValue);
    ShapeKind kind = shape_of(l->shapes, phi).kind;
    if (kind <= SHAPE_IF_NO_WRAP) variables->scalar = ir_variable(type_of(phi));
    if (kind == SHAPE_IF_NO_WRAP) variables->holds = ir_variable(i1);
    if (kind != SHAPE_EXACT) variables->vector = ir_variable(vector_type(&l->g, type_of(phi)));
    return *variables;
}

/* Forgetting the value keeps it from living on round a loop. */
static Value take_variable(Value variable) {
    if (!variable) return NULL;
    Value value = ir_read(variable);
    ir_store(LLVMGetUndef(type_of(value)), variable, 0);
    return value;
}

static void read_phi(Linearizer *l, Value phi) {
    GangValue variables = variables_of(l, phi);
    GangValue value = {take_variable(variables.scalar), take_variable(variables.holds),
                       take_variable(variables.vector)};
    if (value.scalar)
        define(&l->g, phi, value);
    else
        define_by_vector(&l->g, phi, value.vector);
}

static void write_phi(Linearizer *l, Value phi, Block from, Value lanes) {
    GangValue variables = variables_of(l, phi), value = gang_value(&l->g, incoming_from(phi, from));
    if (variables.scalar) ir_store(value.scalar, variables.scalar, 0);
    if (variables.holds) ir_store(value.holds ? value.holds : ir_int(i1, 1), variables.holds, 0);
    if (!variables.vector) return;
    Value vector = promoted_vector(&l->g, incoming_from(phi, from));
    ir_store(lanes ? ir_select(demote(lanes), vector, ir_read(variables.vector)) : vector, variables.vector, 0);
}

static void take_edge(Linearizer *l, Block from, Block to, Value lanes) {
    EACH_PHI(phi, to) write_phi(l, phi, from, divergence(l, to).is_join ? lanes : NULL);
    Value waiting = waiting_for(l, to);
    if (waiting) ir_store(ir_or(ir_read(waiting), lanes), waiting, 0);
}

static size_t successor_count(const Linearizer *l, Block block) {
    return l->flow->graph.successors[node_of(l->flow, block)].count;
}

static bool is_wide(const Linearizer *l) { return l->g.lanes > l->g.isa->lanes; }

/* Takes one edge with all of `lanes` if a scalar test holds, and goes on writing for when it does not. */
static void take_edge_if(Linearizer *l, Value test, Block from, Block to, Value lanes) {
    if (LLVMIsNull(test)) return;
    Block otherwise = following_block(), direct = following_block();
    branch_mostly(test, direct, otherwise);
    insert_at_end(direct);
    take_edge(l, from, to, lanes);
    ir_jump(route_from(l, from, &to, 1));
    insert_at_end(otherwise);
}

/* Coherent control flow, as in ISPC. A wide gang's mask fills many registers, so one is computed only if scalar tests
 * find that the lanes may disagree. Returns the condition's mask. */
static Value branch_if_unanimous(Linearizer *l, Block block, const Block to[2], Value condition) {
    if (!is_wide(l) || (l->g.mask.lanes && !l->g.mask.is_full) || !strided_operand(l->shapes, condition))
        return promoted_vector(&l->g, condition);
    Value agree[] = {is_in_every_lane(&l->g, condition, true), is_in_every_lane(&l->g, condition, false)};
    for (int way = 0; way < 2; way++)
        if (l->flow->graph.predecessors[node_of(l->flow, to[way])].count == 1 && !LLVMIsNull(agree[way]))
            map_at(&l->unanimous, to[way])->pointer = both(l->g.mask.is_full, agree[way]);
    for (int way = 0; way < 2; way++) take_edge_if(l, agree[way], block, to[way], active_lanes(&l->g));
    return vectorize_comparison(&l->g, condition);
}

static void leave_block(Linearizer *l, Block block) {
    Value end = LLVMGetBasicBlockTerminator(block);
    size_t count = successor_count(l, block);
    if (!count && operand_count(end)) return (void)LLVMBuildRet(builder(), promoted_vector(&l->g, operand(end, 0)));
    if (!count) return end_gang(&l->g);
    Block to[] = {LLVMGetSuccessor(end, 0), LLVMGetSuccessor(end, count > 1)};
    if (count == 1) {
        if (is_wide(l) && l->g.mask.is_full && divergence(l, to[0]).is_join)
            take_edge_if(l, l->g.mask.is_full, block, to[0], LLVMConstAllOnes(type_of(l->g.mask.lanes)));
        take_edge(l, block, to[0], active_lanes(&l->g));
        ir_jump(route_from(l, block, to, 1));
    } else if (divergence(l, block).diverges) {
        Value taken = active_and(&l->g, branch_if_unanimous(l, block, to, LLVMGetCondition(end)));
        take_edge(l, block, to[0], taken);
        take_edge(l, block, to[1], ir_xor(active_lanes(&l->g), taken));
        ir_jump(route_from(l, block, to, 2));
    } else {
        Block no = following_block(), yes = following_block();
        set_metadata(ir_branch(scalar_of(&l->g, LLVMGetCondition(end)), yes, no), "prof", get_metadata(end, "prof"));
        for (unsigned way = 0; way < 2; way++) {
            insert_at_end(way ? no : yes);
            take_edge(l, block, to[way], active_lanes(&l->g));
            ir_jump(route_from(l, block, &to[way], 1));
        }
    }
}

static bool is_cheap_and_safe(Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMCall) return is_llvm_intrinsic(instruction, "fma") || is_llvm_intrinsic(instruction, "fabs");
    return !is_access(instruction) && !(opcode >= LLVMUDiv && opcode <= LLVMFRem);
}

/* Whether the block had better run even with no lane active. It can if all that it computes is blended away. */
static bool always_runs(const Linearizer *l, Block block) {
    if (successor_count(l, block) != 1) return false;
    Block to = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0);
    bool goes_round = divergence(l, to).is_divergent_loop && target_at(l, to) <= target_at(l, block);
    if (!divergence(l, to).is_join && !goes_round) return false;
    int count = 0;
    EACH_INSTRUCTION(instruction, block)
        if (!LLVMIsAPHINode(instruction) && (!is_cheap_and_safe(instruction) || ++count > LEAST_TO_SKIP)) return false;
    return true;
}

static LaneMask inherited_mask(const Linearizer *l, Block block) {
    Block source = mask_source(&l->shapes->loops, block);
    Value end = LLVMGetBasicBlockTerminator(source);
    bool is_full = LLVMIsConditional(end) && is_call_to(LLVMGetCondition(end), INTRINSIC_IS_FULL) &&
                   LLVMGetSuccessor(end, 0) == block;
    return is_full ? (LaneMask){0} : l->masks[node_of(l->flow, source)];
}

/* Returns the block's mask. */
static LaneMask enter_block(Linearizer *l, Block block, const Loop *loop) {
    Value waiting = waiting_for(l, block);
    if (!waiting) return inherited_mask(l, block);
    Value lanes = ir_read(waiting), is_full = map_get(&l->unanimous, block).pointer;
    if (is_header_of(loop, block)) ir_store(LLVMConstNull(type_of(lanes)), waiting, 0);
    if (divergence(l, block).is_divergent_loop) {
        PUSH(l->deferred[target_at(l, block)], target_after(l, loop));
    } else if (l->deferred[target_at(l, block)].count && !always_runs(l, block)) {
        Block body = following_block();
        if (is_full) {
            Block some = following_block();
            branch_mostly(is_full, body, some);
            insert_at_end(some);
        }
        ir_branch(any_lane(&l->g, lanes), body, route_from(l, block, NULL, 0));
        insert_at_end(body);
    }
    return (LaneMask){lanes, is_full};
}

static void close_divergent_loop(Linearizer *l, const Loop *loop) {
    BlockList exits = {0};
    EACH(block, loop->blocks)
        if (exit_from(loop, *block)) PUSH(exits, exit_from(loop, *block));
    insert_at_end(block_for(l, target_after(l, loop)));
    Block onward = route(l, target_after(l, loop), exits, loop->parent), header = header_of(loop);
    Value goes_round = any_lane(&l->g, ir_read(waiting_for(l, header)));
    bool is_remainder = has_flag(LLVMGetBasicBlockTerminator(latch_of(loop)), RARE);
    weigh_branch(ir_branch(goes_round, block_for(l, target_at(l, header)), onward), is_remainder ? 1 : 100, 1);
}

static void yield_at_times(Value counter) {
    Value count = ir_add(ir_read(counter), ir_i32(1));
    ir_store(count, counter, 0);
    Block onward = following_block(), yields = following_block();
    ir_branch(ir_is_zero(ir_and(count, ir_i32(ITERATIONS_PER_YIELD - 1))), yields, onward);
    insert_at_end(yields);
    ir_call_to(INTRINSIC_YIELD, NO_VALUES);
    ir_jump(onward);
    insert_at_end(onward);
}

/* No lane is bound for a block before its mask_source runs. Saying so there keeps the block's variables from living
 * round a loop, on paths that skip both. */
static void clear_variables(Linearizer *l, Block block) {
    Value waiting = waiting_for(l, block);
    if (waiting) ir_store(LLVMConstNull(LLVMGetAllocatedType(waiting)), waiting, 0);
    EACH_PHI(phi, block) take_variable(variables_of(l, phi).vector);
}

static void write_block(Linearizer *l, int node) {
    Block block = l->flow->blocks.at[node];
    const Loop *loop = loop_at(&l->shapes->loops, block);
    if (node) {
        insert_at_end(block_for(l, target_at(l, block)));
        if (is_header_of(loop, block) && should_yield(l->shapes, loop)) yield_at_times(l->iterations);
        l->masks[node] = enter_block(l, block, loop);
    }
    l->g.mask = l->masks[node];
    EACH(later, l->sourced[node]) clear_variables(l, *later);
    EACH_INSTRUCTION(instruction, block) {
        if (LLVMIsAPHINode(instruction))
            read_phi(l, instruction);
        else if (!LLVMIsATerminatorInst(instruction))
            vectorize_instruction(&l->g, instruction);
    }
    leave_block(l, block);
    if (loop && latch_of(loop) == block && is_divergent_loop(l->shapes, loop)) close_divergent_loop(l, loop);
}

static LaneMask cells_in_row(const GangBuilder *g) {
    Value count = row_field(LLVMGetParam(g->function, GANG_ROW), offsetof(nam_row, count), i64);
    Value left = ir_sub(count, LLVMGetParam(g->function, GANG_FIRST)), gang = ir_i64(g->lanes);
    Value is_full = ir_compare(LLVMIntUGE, left, gang), present = ir_resize(ir_select(is_full, gang, left), i32);
    return (LaneMask){promote(g, ir_compare(LLVMIntSLT, lane_steps(g, i32, 1), splat(g, present))), is_full};
}

/* Inserts at the end of the new function's empty entry block. */
static GangBuilder start_function(const GangShapes *shapes, Value function) {
    GangBuilder g = {shapes, shapes->code->isa, shapes->lanes, .function = function};
    size_t contiguous = 0, scattered = 0;
    EACH_IN_FUNCTION(access, shapes->function) {
        contiguous += is_access(access) && is_contiguous(shapes, access) && !is_thread_memory(address_of(access));
        scattered += is_scattered(shapes, access) && !group_of(shapes, access) && !has_flag(access, RARE);
    }
    g.prefetches_tiles = calls_to(LLVMGetGlobalParent(function), INTRINSIC_SYNC).count && contiguous <= MOST_PREFETCHED;
    g.unrolls_lanes = scattered <= MOST_UNROLLED;
    g.nontemporal_slots = find_nontemporal_slots(shapes);
    if (shapes->in_main_loop) g.stencil_rows = find_stencil_rows(shapes);
    insert_at_end(append_block(function));
    return g;
}

static void write_blocks(GangBuilder g, LaneMask mask) {
    const GangShapes *shapes = g.shapes;
    BlockList blocks = shapes->loops.flow.blocks;
    Linearizer l = {g,
                    shapes,
                    &shapes->loops.flow,
                    NEW_ARRAY(Block, 2 * blocks.count),
                    NEW_ARRAY(NodeList, 2 * blocks.count),
                    .masks = NEW_ARRAY(LaneMask, blocks.count),
                    .sourced = NEW_ARRAY(BlockList, blocks.count)};
    EACH(block, blocks) {
        if (block != blocks.at) PUSH(l.sourced[node_of(l.flow, mask_source(&shapes->loops, *block))], *block);
        if (!inherits_mask(shapes, *block)) map_at(&l.waiting, *block)->pointer = ir_variable(vector_type(&g, i1));
    }
    if (shapes->code->plan.yields) ir_store(ir_i32(0), l.iterations = ir_variable(i32), 0);
    l.masks[0] = mask;
    for (int node = 0; node < (int)blocks.count; node++) write_block(&l, node);
}

Value build_gang(const GangShapes *shapes, bool is_full) {
    Type types[GANG_PARAMETERS];
    LLVMGetParamTypes(LLVMGlobalGetValueType(shapes->function), types);
    Type type = LLVMFunctionType(shapes->in_main_loop ? i64 : void_type, types, GANG_PARAMETERS, false);
    GangBuilder g = start_function(shapes, LLVMAddFunction(LLVMGetGlobalParent(shapes->function), "", type));
    for (unsigned i = 0; i < GANG_PARAMETERS; i++)
        define(&g, LLVMGetParam(shapes->function, i), (GangValue){.scalar = LLVMGetParam(g.function, i)});
    if (shapes->in_main_loop) open_main_loop(&g);
    write_blocks(g, is_full ? (LaneMask){0} : cells_in_row(&g));
    return g.function;
}

void build_variant(const GangShapes *shapes) {
    GangBuilder g = start_function(shapes, map_get(&shapes->code->variants, shapes->function).pointer);
    LaneMask mask = receive_arguments(&g);
    write_blocks(g, mask);
}
