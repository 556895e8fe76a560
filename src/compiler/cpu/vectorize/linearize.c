/* Control flow for a gang, after Moll and Hack's partial linearisation. A uniform branch stays a branch. At any other,
 * the gang goes to the successor that comes first in the outline, and owes the other a visit: each block knows the
 * stops that may be owed when it runs, and leads to the first of those and its own successors. A block that no lane is
 * waiting for is skipped, with all that it dominates. A loop that diverges goes round until no lane is left in it.
 *
 * Masks and phis are variables here, which LLVM turns into registers. */
#include "cpu/vectorize/widener.h"

#include "cpu/vectorize/records.h"
#include "ir/build.h"
#include "support/bug.h"

/* In instructions. To skip less than this is not worth a branch that is hard to predict. */
enum { LEAST_TO_SKIP = 12 };

enum { MOST_UNROLLED = 12, MOST_PREFETCHED = 32 }; /* accesses */

/* Stops are the blocks, and after its latch the end of each loop that diverges. */
static int stop_at(int place) { return 2 * place; }
static int stop_after(int latch) { return 2 * latch + 1; }

typedef struct {
    Widener w;
    const Outline *blocks;
    const GangShapes *shapes;
    Block *stops;
    NodeList *owed;    /* for each stop */
    LaneMask *masks;   /* for each block, once it is written */
    Value *waiting;    /* for each block that inherits no mask: a variable with the lanes bound for it */
    Map phi_variables; /* a WideValue of variables for each phi */
    Value iterations;  /* a variable, if the gang can yield */
} Linearizer;

static Block block_at(Linearizer *l, int stop) {
    if (!l->stops[stop]) l->stops[stop] = append_block(l->w.function);
    return l->stops[stop];
}

static int diverging_loop(const Linearizer *l, int header) {
    while (header != NO_NODE && !l->shapes->at[header].diverges) header = l->blocks->at[header].outer;
    return header;
}

/* Where to go for `targets` from inside `loop`. Lanes that leave a diverging loop, or go round it, wait for its end. */
static Block route(Linearizer *l, int from, NodeList targets, int loop) {
    NodeList stops = {0};
    EACH(stop, l->owed[from]) PUSH(stops, *stop);
    loop = diverging_loop(l, loop);
    EACH(target, targets) {
        if (loop != NO_NODE && (*target == loop || !is_in_loop(l->blocks, *target, loop))) continue;
        if (stop_at(*target) <= from) return block_at(l, stop_at(*target));
        PUSH(stops, stop_at(*target));
    }
    EXPECT(stops.count);
    int first = stops.at[0];
    EACH(stop, stops) first = MIN(first, *stop);
    EACH(stop, stops)
        if (*stop != first && !list_has(l->owed[first], *stop)) PUSH(l->owed[first], *stop);
    return block_at(l, first);
}

static WideValue variables_of(Linearizer *l, Value phi) {
    MapValue *known = map_at(&l->phi_variables, phi);
    if (known->pointer) return *(WideValue *)known->pointer;
    WideValue *variables = known->pointer = NEW(WideValue);
    ShapeKind kind = shape_of(l->shapes, phi).kind;
    if (kind <= SHAPE_GUESSED) variables->scalar = ir_variable(type_of(phi));
    if (kind == SHAPE_GUESSED) variables->holds = ir_variable(i1);
    if (kind != SHAPE_EXACT) variables->vector = ir_variable(kept_type(&l->w, type_of(phi)));
    return *variables;
}

static Value read_variable(Value variable) { return ir_load(LLVMGetAllocatedType(variable), variable, 0); }

/* Forgetting the value keeps it from living on round a loop. */
static Value take_variable(Value variable) {
    if (!variable) return NULL;
    Value value = read_variable(variable);
    ir_store(LLVMGetUndef(type_of(value)), variable, 0);
    return value;
}

static void read_phi(Linearizer *l, Value phi) {
    WideValue variables = variables_of(l, phi);
    WideValue value = {take_variable(variables.scalar), take_variable(variables.holds),
                       take_variable(variables.vector)};
    if (value.scalar)
        define(&l->w, phi, value);
    else
        define_by_vector(&l->w, phi, value.vector);
}

static void write_phi(Linearizer *l, Value phi, Block from, Value lanes) {
    unsigned way = 0;
    while (LLVMGetIncomingBlock(phi, way) != from) way++;
    WideValue variables = variables_of(l, phi), value = wide_of(&l->w, operand(phi, way));
    if (variables.scalar) ir_store(value.scalar, variables.scalar, 0);
    if (variables.holds) ir_store(value.holds ? value.holds : ir_int(i1, 1), variables.holds, 0);
    if (!variables.vector) return;
    Value vector = kept_vector(&l->w, operand(phi, way));
    ir_store(lanes ? ir_select(test_of(lanes), vector, read_variable(variables.vector)) : vector, variables.vector, 0);
}

static void take_edge(Linearizer *l, int from, int to, Value lanes) {
    EACH_PHI(phi, l->blocks->at[to].block)
        write_phi(l, phi, l->blocks->at[from].block, l->shapes->at[to].is_join ? lanes : NULL);
    if (l->waiting[to]) ir_store(ir_or(read_variable(l->waiting[to]), lanes), l->waiting[to], 0);
}

static void leave_block(Linearizer *l, int place) {
    const OutlineBlock *block = &l->blocks->at[place];
    Value end = LLVMGetBasicBlockTerminator(block->block);
    if (!block->successors.count) {
        end_gang(&l->w);
    } else if (block->successors.count == 1) {
        take_edge(l, place, block->successors.at[0], active_lanes(&l->w));
        ir_jump(route(l, stop_at(place), block->successors, block->loop));
    } else if (l->shapes->at[place].parts) {
        Value taken = active_and(&l->w, kept_vector(&l->w, LLVMGetCondition(end)));
        take_edge(l, place, place_of(l->blocks, LLVMGetSuccessor(end, 0)), taken);
        take_edge(l, place, place_of(l->blocks, LLVMGetSuccessor(end, 1)), ir_xor(active_lanes(&l->w), taken));
        ir_jump(route(l, stop_at(place), block->successors, block->loop));
    } else {
        Block no = following_block(), yes = following_block();
        ir_branch(wide_of(&l->w, LLVMGetCondition(end)).scalar, yes, no);
        for (unsigned way = 0; way < 2; way++) {
            int to = place_of(l->blocks, LLVMGetSuccessor(end, way));
            insert_at_end(way ? no : yes);
            take_edge(l, place, to, active_lanes(&l->w));
            ir_jump(route(l, stop_at(place), (NodeList){&to, 1, 0}, block->loop));
        }
    }
}

static bool is_harmless(Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    if (opcode == LLVMCall) return is_llvm_intrinsic(instruction, "fma") || is_llvm_intrinsic(instruction, "fabs");
    return !is_access(instruction) && !(opcode >= LLVMUDiv && opcode <= LLVMFRem);
}

/* Whether the block had better run even with no lane active. It can if all that comes of it is blended away. */
static bool always_runs(const Linearizer *l, int place) {
    const OutlineBlock *block = &l->blocks->at[place];
    if (block->successors.count != 1) return false;
    int to = block->successors.at[0], count = 0;
    if (!l->shapes->at[to].is_join && !(l->shapes->at[to].diverges && to <= place)) return false;
    EACH_INSTRUCTION(instruction, block->block)
        if (!LLVMIsAPHINode(instruction) && (!is_harmless(instruction) || ++count > LEAST_TO_SKIP)) return false;
    return true;
}

static bool is_only_for_full_gangs(const Linearizer *l, const OutlineBlock *block) {
    Value end = LLVMGetBasicBlockTerminator(l->blocks->at[block->source].block);
    return LLVMIsConditional(end) && is_call_to(LLVMGetCondition(end), INTRINSIC_IS_FULL) &&
           LLVMGetSuccessor(end, 0) == block->block;
}

static void enter_block(Linearizer *l, int place) {
    const OutlineBlock *block = &l->blocks->at[place];
    if (!l->waiting[place]) {
        if (!is_only_for_full_gangs(l, block)) l->masks[place] = l->masks[block->source];
        return;
    }
    Value lanes = l->masks[place].lanes = read_variable(l->waiting[place]);
    ir_store(LLVMConstNull(type_of(lanes)), l->waiting[place], 0);
    if (l->shapes->at[place].diverges) {
        PUSH(l->owed[stop_at(place)], stop_after(block->latch));
    } else if (l->owed[stop_at(place)].count && !always_runs(l, place)) {
        Block body = following_block();
        ir_branch(any_lane(&l->w, lanes), body, route(l, stop_at(place), (NodeList){0}, block->loop));
        insert_at_end(body);
    }
}

static void close_loop(Linearizer *l, int header) {
    const OutlineBlock *block = &l->blocks->at[header];
    insert_at_end(block_at(l, stop_after(block->latch)));
    Block onward = route(l, stop_after(block->latch), loop_exits(l->blocks, header), block->outer);
    branch_mostly(any_lane(&l->w, read_variable(l->waiting[header])), block_at(l, stop_at(header)), onward);
}

static void yield_at_times(Value counter) {
    Value count = ir_add(read_variable(counter), ir_i32(1));
    ir_store(count, counter, 0);
    Block onward = following_block(), yields = following_block();
    ir_branch(ir_is_zero(ir_and(count, ir_i32(ITERATIONS_PER_TURN - 1))), yields, onward);
    insert_at_end(yields);
    ir_call_to(INTRINSIC_YIELD, NO_VALUES);
    ir_jump(onward);
    insert_at_end(onward);
}

static void write_block(Linearizer *l, int place) {
    const OutlineBlock *block = &l->blocks->at[place];
    if (place) {
        insert_at_end(block_at(l, stop_at(place)));
        if (l->iterations && block->loop == place && takes_turns(l->shapes, place)) yield_at_times(l->iterations);
        enter_block(l, place);
    }
    l->w.mask = l->masks[place];
    EACH_INSTRUCTION(instruction, block->block) {
        if (LLVMIsAPHINode(instruction))
            read_phi(l, instruction);
        else if (!LLVMIsATerminatorInst(instruction))
            widen_instruction(&l->w, instruction);
    }
    leave_block(l, place);
    int header = block->loop;
    if (header != NO_NODE && l->shapes->at[header].diverges && l->blocks->at[header].latch == place)
        close_loop(l, header);
}

static LaneMask cells_in_row(const Widener *w) {
    Value count = row_field(LLVMGetParam(w->function, GANG_ROW), offsetof(nam_row, count), i64);
    Value left = ir_sub(count, LLVMGetParam(w->function, GANG_FIRST)), gang = ir_i64(w->lanes);
    Value is_full = ir_compare(LLVMIntUGE, left, gang), present = ir_resize(ir_select(is_full, gang, left), i32);
    return (LaneMask){keep(w, ir_compare(LLVMIntSLT, lane_steps(w, i32, 1), splat(w, present))), is_full};
}

static size_t count_streams(const GangShapes *shapes) {
    size_t count = 0;
    EACH_IN_FUNCTION(access, shapes->blocks->function)
        count += is_access(access) && is_contiguous(shapes, access) && !is_thread_memory(address_of(access));
    return count;
}

static size_t count_scattered(const GangShapes *shapes) {
    size_t count = 0;
    EACH_IN_FUNCTION(access, shapes->blocks->function)
        count += is_access(access) && !is_contiguous(shapes, access) && !bundle_of(shapes, access) &&
                 !is_uniform(shape_of(shapes, address_of(access)));
    return count;
}

Value build_gang(const GangShapes *shapes, const InstructionSet *isa, bool is_full) {
    const Outline *blocks = shapes->blocks;
    Type types[GANG_PARAMETERS];
    Value entry = blocks->function;
    LLVMGetParamTypes(LLVMGlobalGetValueType(entry), types);
    Type type = LLVMFunctionType(shapes->is_run ? i64 : void_type, types, GANG_PARAMETERS, false);
    Value gang = LLVMAddFunction(LLVMGetGlobalParent(entry), "", type);
    bool has_barriers = calls_to(LLVMGetGlobalParent(entry), INTRINSIC_SYNC).count;
    Linearizer l = {.w = {shapes, isa, shapes->lanes, has_barriers && count_streams(shapes) <= MOST_PREFETCHED,
                          count_scattered(shapes) <= MOST_UNROLLED, .function = gang},
                    .blocks = blocks,
                    .shapes = shapes,
                    .stops = NEW_ARRAY(Block, (size_t)stop_at(blocks->count)),
                    .owed = NEW_ARRAY(NodeList, (size_t)stop_at(blocks->count)),
                    .masks = NEW_ARRAY(LaneMask, blocks->count),
                    .waiting = NEW_ARRAY(Value, blocks->count)};
    for (unsigned i = 0; i < GANG_PARAMETERS; i++)
        define(&l.w, LLVMGetParam(entry, i), (WideValue){.scalar = LLVMGetParam(gang, i)});
    insert_at_end(append_block(gang));
    l.w.streamed_slots = find_streamed_slots(shapes);
    if (shapes->is_run) {
        l.w.stencil_rows = find_stencil_rows(shapes);
        open_run(&l.w);
    }
    for (int place = 1; place < blocks->count; place++) {
        if (inherits_mask(shapes, place)) continue;
        l.waiting[place] = ir_variable(kept_type(&l.w, i1));
        ir_store(LLVMConstNull(kept_type(&l.w, i1)), l.waiting[place], 0);
    }
    if (has_barriers) ir_store(ir_i32(0), l.iterations = ir_variable(i32), 0);
    if (!is_full) l.masks[0] = cells_in_row(&l.w);
    for (int place = 0; place < blocks->count; place++) write_block(&l, place);
    return gang;
}
