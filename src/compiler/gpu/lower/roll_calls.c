/* Drivers inline every call, so a block that calls one function many times would reach them as so many copies of it.
 * Such a run becomes a loop around a single call. A switch on the turn picks the code that stood before that call:
 *
 *     f(a); x = g(); f(x);    =>    for (i = 0; i < 2; i++) { switch (i) { case 0: p = a; case 1: p = g(); } f(p); }
 *
 * Nothing changes its order. Only large programs still have calls here. */
#include "gpu/variant.h"

#include "analysis/calls.h"
#include "analysis/liveness.h"
#include "ir/build.h"

/* In instructions, with all calls inlined. */
enum { TURN_COST = 16, LEAST_SAVING = 64 };

/* Some drivers try a switch's cases one after another. */
enum { LONGEST_RUN = 48 };

typedef struct {
    CallGraph calls;
    const uint64_t *sizes;
    BlockList blocks; /* yet to be searched */
} Roller;

static int64_t saving(const Roller *r, ValueList run) {
    int64_t size = (int64_t)r->sizes[map_get(&r->calls.nodes, callee_of(run.at[0])).number];
    return ((int64_t)run.count - 1) * size - (int64_t)run.count * TURN_COST;
}

/* Collectives and objects must stay outside the loop, so a block is searched up to the first that follows a call. */
static ValueList best_run(const Roller *r, Block block) {
    Map runs = {0};
    ValueList best = {0};
    int64_t most = LEAST_SAVING;
    EACH_INSTRUCTION(instruction, block) {
        if (runs.count && (is_collective(instruction) || LLVMIsAAllocaInst(instruction))) break;
        if (!defined_callee(instruction)) continue;
        MapValue *entry = map_at(&runs, callee_of(instruction));
        ValueList *run = entry->pointer = entry->pointer ? entry->pointer : NEW(ValueList);
        if (run->count < LONGEST_RUN) PUSH(*run, instruction);
        if (saving(r, *run) > most) best = *run, most = saving(r, best);
    }
    return best;
}

static bool is_used_elsewhere(Value value) {
    EACH_USER(user, value) {
        if (!LLVMIsAPHINode(user) && block_of(user) != block_of(value)) return true;
        for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
            if (operand(user, i) == value && LLVMGetIncomingBlock(user, i) != block_of(value)) return true;
    }
    return false;
}

/* Moves what lies between two calls to the end of the current block. */
static void move_between(Value first, Value last) {
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    for (Value moved; (moved = LLVMGetNextInstruction(first)) != last;) {
        ir_move(moved);
    }
}

static void roll(Roller *r, ValueList run) {
    Value callee = callee_of(run.at[0]);
    Block after = split_before(run.at[0]), before = current_block();
    Block header = block_before(after), latch = block_before(after);
    ir_jump(header);

    insert_at_end(latch);
    ValueList arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(callee); i++) PUSH(arguments, ir_phi(type_of(LLVMGetParam(callee, i))));
    Value call = ir_call(callee, arguments);

    insert_at_end(header);
    Value turn = ir_phi(i32), previous = type_of(call) == void_type ? NULL : ir_phi(type_of(call));
    Value choice = LLVMBuildSwitch(builder(), turn, latch, 0);
    for (size_t i = 0; i < arguments.count; i++) add_incoming(arguments.at[i], operand(run.at[0], (unsigned)i), header);

    BlockList arms = {0};
    for (size_t k = 1; k < run.count; k++) {
        Block arm = block_before(latch);
        PUSH(arms, arm);
        LLVMAddCase(choice, ir_i32((int64_t)k), arm);
        insert_at_end(arm);
        Value result = previous ? ir_freeze(previous) : NULL;
        move_between(run.at[k - 1], run.at[k]);
        ir_jump(latch);
        replace(run.at[k - 1], result);
        for (size_t i = 0; i < arguments.count; i++)
            add_incoming(arguments.at[i], operand(run.at[k], (unsigned)i), arm);
    }
    replace(run.at[run.count - 1], previous ? call : NULL);

    insert_at_end(latch);
    Value next = ir_add(turn, ir_i32(1));
    ir_branch(ir_compare(LLVMIntEQ, next, ir_i32((int64_t)run.count)), after, header);
    add_incoming(turn, ir_i32(0), before);
    add_incoming(turn, next, latch);
    if (previous) add_incoming(previous, LLVMGetUndef(type_of(call)), before), add_incoming(previous, call, latch);

    EACH(arm, arms) {
        EACH_INSTRUCTION(value, *arm)
            if (is_used_elsewhere(value)) demote_to_variable(value);
        PUSH(r->blocks, *arm);
    }
    PUSH(r->blocks, before);
    PUSH(r->blocks, after);
}

void roll_calls(Kernel *nam) {
    Roller r = {.calls = call_graph_of(nam->module)};
    r.sizes = expanded_sizes(&r.calls);
    EACH(function, r.calls.functions)
        EACH_BLOCK(block, *function) PUSH(r.blocks, block);
    while (r.blocks.count) {
        ValueList run = best_run(&r, r.blocks.at[--r.blocks.count]);
        if (run.count) roll(&r, run);
    }
}
