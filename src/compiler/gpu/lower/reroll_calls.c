/* Loop rerolling, for calls. Drivers inline every call, so a block that calls one function many times would grow by as
 * many copies of it. Such a series becomes a loop around one call, with a switch for the code between the calls:
 *
 *     f(a); x = g(); f(x);    =>    for (i = 0; i < 2; i++) { switch (i) { case 0: p = a; case 1: p = g(); } f(p); }
 *
 * Nothing changes its order. Only large programs still have calls at this point. A loop would cost a division or a root
 * many times its own time, so those stay as they are for as long as drivers can bear it. */
#include "analysis/calls.h"
#include "analysis/code_metrics.h"
#include "ir/build.h"
#include "kernel/kernel.h"
#include "transform/live_values.h"

/* In instructions, with all calls inlined. */
enum { ITERATION_COST = 16, LEAST_SAVING = 64 };

/* Some drivers try a switch's cases one after another. */
enum { MOST_CALLS = 48 };

typedef struct {
    CallGraph calls;
    const uint64_t *sizes;
    bool spares_arithmetic;
    BlockList blocks; /* yet to be searched */
} Reroller;

static int64_t saving(const Reroller *r, ValueList calls) {
    int64_t size = (int64_t)r->sizes[map_get(&r->calls.nodes, callee_of(calls.at[0])).number];
    return ((int64_t)calls.count - 1) * size - (int64_t)calls.count * ITERATION_COST;
}

/* Collectives and allocas must stay outside the loop, so the search ends at the first one that follows a call. */
static ValueList best_series(const Reroller *r, Block block) {
    Map by_callee = {0};
    ValueList best = {0};
    int64_t most = LEAST_SAVING;
    EACH_INSTRUCTION(instruction, block) {
        if (by_callee.count && (is_collective(instruction) || LLVMIsAAllocaInst(instruction))) break;
        if (!defined_callee(instruction) || (r->spares_arithmetic && is_library_arithmetic(callee_of(instruction))))
            continue;
        MapValue *entry = map_at(&by_callee, callee_of(instruction));
        ValueList *calls = entry->pointer = entry->pointer ?: NEW(ValueList);
        if (calls->count < MOST_CALLS) PUSH(*calls, instruction);
        if (saving(r, *calls) > most) best = *calls, most = saving(r, best);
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
    for (Value moved; (moved = LLVMGetNextInstruction(first)) != last;) ir_move(moved);
}

static void reroll(Reroller *r, ValueList calls) {
    Value callee = callee_of(calls.at[0]);
    Block after = split_before(calls.at[0]), before = current_block();
    Block header = block_before(after), latch = block_before(after);
    ir_jump(header);

    insert_at_end(latch);
    ValueList arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(callee); i++) PUSH(arguments, ir_phi(type_of(LLVMGetParam(callee, i))));
    Value call = ir_call(callee, arguments);

    insert_at_end(header);
    Value counter = ir_phi(i32), previous = type_of(call) == void_type ? NULL : ir_phi(type_of(call));
    Value choice = LLVMBuildSwitch(builder(), counter, latch, 0);
    for (size_t i = 0; i < arguments.count; i++)
        add_incoming(arguments.at[i], operand(calls.at[0], (unsigned)i), header);

    BlockList arms = {0};
    for (size_t k = 1; k < calls.count; k++) {
        Block arm = block_before(latch);
        PUSH(arms, arm);
        LLVMAddCase(choice, ir_i32((int64_t)k), arm);
        insert_at_end(arm);
        Value result = previous ? ir_freeze(previous) : NULL;
        move_between(calls.at[k - 1], calls.at[k]);
        ir_jump(latch);
        replace(calls.at[k - 1], result);
        for (size_t i = 0; i < arguments.count; i++)
            add_incoming(arguments.at[i], operand(calls.at[k], (unsigned)i), arm);
    }
    replace(calls.at[calls.count - 1], previous ? call : NULL);

    insert_at_end(latch);
    Value next = ir_add(counter, ir_i32(1));
    ir_branch(ir_compare(LLVMIntEQ, next, ir_i32((int64_t)calls.count)), after, header);
    add_incoming(counter, ir_i32(0), before);
    add_incoming(counter, next, latch);
    if (previous) add_incoming(previous, LLVMGetUndef(type_of(call)), before), add_incoming(previous, call, latch);

    EACH(arm, arms) {
        EACH_INSTRUCTION(value, *arm)
            if (is_used_elsewhere(value)) demote_to_variable(value);
        PUSH(r->blocks, *arm);
    }
    PUSH(r->blocks, before);
    PUSH(r->blocks, after);
}

void reroll_calls(Kernel *nam) {
    Reroller r = {.calls = call_graph_of(nam->module)};
    r.sizes = expanded_sizes(&r.calls);
    r.spares_arithmetic =
        expanded_sizes_by(&r.calls, size_for_driver)[map_get(&r.calls.nodes, entry_of(nam)).number] <= DRIVER_LIMIT;
    EACH(function, r.calls.functions)
        EACH_BLOCK(block, *function) PUSH(r.blocks, block);
    while (r.blocks.count) {
        ValueList calls = best_series(&r, POP(r.blocks));
        if (calls.count) reroll(&r, calls);
    }
}
