/* Recursion elimination with an explicit stack. SPIR-V has no recursion, so a group of functions that call each other
 * becomes one function, in which a call is a jump. Arguments and results travel in variables of the cell.
 *
 *     y = f(x); use(y, z);   =>      argument = x; push(z, 1); goto f;
 *                                 1: pop(z); use(result, z);
 *     return r;              =>      result = r; switch (the number on top of the stack) { case 1: goto 1; ... }
 *
 * Drivers inline every call. merge_large_functions does the same to a program that this would make huge. Its functions
 * are not recursive, so they need no stack: as in early Fortran, each has fixed variables for its values and for where
 * to return to. Those at one depth of the call graph never run at once, and share these variables. */

#include "analysis/calls.h"
#include "analysis/code_metrics.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/bug.h"
#include "transform/live_values.h"
#include "transform/stack.h"

#include <llvm-c/DebugInfo.h>

/* In instructions, with all calls inlined: what it costs to make a call a jump, and the least gain for which a function
 * is merged. */
enum { JUMP_COST = 30, LEAST_SAVING = 600 };

enum { RETURN_TO_OUTSIDE = 0 };

typedef struct {
    Value callee, site; /* the fault site is for a stack that overflows here */
    Value jump;         /* stands for the call, and leads to `resume` until the functions are merged */
    Block resume;
} JumpCall;

typedef struct {
    Kernel *nam;
    Map members;
    const Map *depths;    /* of each member, if none is recursive; else NULL */
    LIST(JumpCall) calls; /* a call's return number is its index plus one */
} Group;

/* Index -1 is the result. All functions share these variables, since each is read straight after the jump. */
static Value register_for(const Kernel *nam, int index, Type type) {
    return cell_variable(nam->module, format("nam.register.%d.%s", index, LLVMPrintTypeToString(type)), type);
}

static void pass_arguments(const Kernel *nam, ValueList arguments) {
    for (size_t i = 0; i < arguments.count; i++)
        ir_store(arguments.at[i], register_for(nam, (int)i, type_of(arguments.at[i])), 0);
}

static Value take_register(const Kernel *nam, int index, Type type) {
    return type == void_type ? NULL : ir_load(type, register_for(nam, index, type), 0);
}

static Value move_by(Value pointer, int64_t bytes) { return move_along_stack(pointer, ir_i64(bytes)); }

/* The frame ends with the return number, so that the callee finds it just below the top. */
static void save_across(Group *g, size_t index, ValueList variables) {
    const JumpCall *call = &g->calls.at[index];
    uint64_t size = 0, *offsets = NEW_ARRAY(uint64_t, variables.count);
    for (size_t i = 0; i < variables.count; i++) {
        Type type = LLVMGetAllocatedType(variables.at[i]);
        offsets[i] = round_up(size, MIN(align_of(type), STACK_STEP));
        size = offsets[i] + size_of(type);
        if (offsets[i] % STACK_STEP + size_of(type) > STACK_STEP) g->nam->has_long_stack_objects = true;
    }
    int64_t bytes = (int64_t)round_up(size + 4, STACK_STEP);

    Value frame = push_frame(g->nam, call->jump, ir_i64(bytes), call->site);
    ir_store(ir_i32((int64_t)index + 1), move_by(frame, bytes - 4), 0);
    for (size_t i = 0; i < variables.count; i++)
        ir_store(ir_load(LLVMGetAllocatedType(variables.at[i]), variables.at[i], 0),
                 move_by(frame, (int64_t)offsets[i]), 0);

    insert_before(LLVMGetFirstInstruction(LLVMGetSuccessor(call->jump, 0)));
    frame = move_by(build_stack_top(g->nam), -bytes);
    set_stack_top(g->nam, frame);
    for (size_t i = 0; i < variables.count; i++)
        ir_store(ir_load(LLVMGetAllocatedType(variables.at[i]), move_by(frame, (int64_t)offsets[i]), 0),
                 variables.at[i], 0);
}

static Value return_number_of(const Group *g, Value function) {
    return cell_variable(g->nam->module, format(RETURN_NUMBER "%zu", map_get(g->depths, function).number), i32);
}

/* sroa must not promote these variables: it would need a phi for each of them at each block that a jump leads to. */
static void use_fixed_frame(const Group *g, Value function, size_t first_call, const ValueList *variables) {
    Map counts = {0}, seen = {0};
    ValueList frame = {0};
    for (size_t i = first_call; i < g->calls.count; i++) {
        insert_before(g->calls.at[i].jump);
        ir_store(ir_i32((int64_t)i + 1), return_number_of(g, g->calls.at[i].callee), 0);
        EACH(variable, variables[i - first_call])
            if (set_add(&seen, *variable)) PUSH(frame, *variable);
    }
    EACH(variable, frame) {
        Type type = LLVMGetAllocatedType(*variable);
        const char *name = format("nam.frame.%zu.%zu.%s", map_get(g->depths, function).number,
                                  map_at(&counts, type)->number++, LLVMPrintTypeToString(type));
        replace(*variable, cell_variable(g->nam->module, name, type));
    }
}

static void prepare_member(Group *g, Value function) {
    insert_at_start(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        Value formal = LLVMGetParam(function, i);
        LLVMReplaceAllUsesWith(formal, take_register(g->nam, (int)i, type_of(formal)));
    }
    ValueList calls = {0};
    EACH_IN_FUNCTION(call, function)
        if (set_has(&g->members, callee_of(call))) PUSH(calls, call);
    ValueList jumps = split_at_calls(function, calls);
    size_t first = g->calls.count;
    for (size_t i = 0; i < calls.count; i++) {
        Value call = calls.at[i];
        PUSH(g->calls, (JumpCall){callee_of(call), g->depths ? NULL : overflow_site(g->nam, call), jumps.at[i], NULL});
        insert_before(jumps.at[i]);
        pass_arguments(g->nam, arguments_of(call));
        insert_before(call);
        replace(call, take_register(g->nam, -1, type_of(call)));
    }
    ValueList *variables = demote_live_values(function, jumps);
    if (g->depths) return use_fixed_frame(g, function, first, variables);
    for (size_t i = 0; i < calls.count; i++) save_across(g, first + i, variables[i]);
}

static void redirect_returns(const Group *g, Value function, Block outside) {
    Block back = append_block(function);
    EACH_IN_FUNCTION(exit, function) {
        if (!LLVMIsAReturnInst(exit)) continue;
        insert_before(exit);
        if (operand_count(exit)) ir_store(operand(exit, 0), register_for(g->nam, -1, return_type(function)), 0);
        ir_jump(back);
        replace(exit, NULL);
    }
    insert_at_end(back);
    Value number = g->depths ? return_number_of(g, function) : move_by(build_stack_top(g->nam), -4);
    Value choice = LLVMBuildSwitch(builder(), ir_load(i32, number, 0), outside, 0);
    for (size_t i = 0; i < g->calls.count; i++)
        if (g->calls.at[i].callee == function) LLVMAddCase(choice, ir_i32((int64_t)i + 1), g->calls.at[i].resume);
    /* With fixed frames, only the entry's body returns to the outside. */
    if (g->depths && LLVMGetNumSuccessors(choice) > 1) LLVMSetSuccessor(choice, 0, LLVMGetSuccessor(choice, 1));
}

/* Callers outside the group still call the member, which now only enters the merged function. */
static void build_stub(const Kernel *nam, Value function, Value merged, size_t index) {
    insert_at_end(append_block(function));
    ValueList parameters = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++) PUSH(parameters, LLVMGetParam(function, i));
    pass_arguments(nam, parameters);
    ir_call(merged, VALUES(ir_i32((int64_t)index)));
    Value result = take_register(nam, -1, return_type(function));
    result ? LLVMBuildRet(builder(), result) : LLVMBuildRetVoid(builder());
    remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    add_attribute(function, "alwaysinline");
}

static void merge(Kernel *nam, ValueList functions, const Map *depths) {
    Group g = {.nam = nam, .depths = depths};
    EACH(function, functions) set_add(&g.members, *function);
    EACH(function, functions) prepare_member(&g, *function);
    EXPECT(g.calls.count);
    /* Only now are the blocks split for the last time. */
    EACH(call, g.calls) call->resume = LLVMGetSuccessor(call->jump, 0);
    EACH(call, g.calls) LLVMSetSuccessor(call->jump, 0, LLVMGetEntryBasicBlock(call->callee));

    Value merged = LLVMAddFunction(nam->module, "nam.merged", LLVMFunctionType(void_type, &i32, 1, false));
    LLVMSetLinkage(merged, LLVMInternalLinkage);
    Block start = append_block(merged), outside = append_block(merged);
    insert_at_end(outside);
    if (!depths) set_stack_top(nam, move_by(build_stack_top(nam), -STACK_STEP));
    LLVMBuildRetVoid(builder());
    insert_at_end(start);
    Value choice = LLVMBuildSwitch(builder(), LLVMGetParam(merged, 0), LLVMGetEntryBasicBlock(functions.at[0]), 0);

    for (size_t i = 0; i < functions.count; i++) {
        Value function = functions.at[i];
        if (i && LLVMGetFirstUse(function)) LLVMAddCase(choice, ir_i32((int64_t)i), LLVMGetEntryBasicBlock(function));
        redirect_returns(&g, function, outside);
        insert_before(choice);
        EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(function))
            if (LLVMIsAAllocaInst(object)) ir_move(object);
        move_blocks(function, merged);
        build_stub(nam, function, merged, i);
    }
    if (depths) return add_attribute(merged, "alwaysinline"); /* The entry's barriers must come back to it. */
    Value frame = push_frame(nam, choice, ir_i64(STACK_STEP), g.calls.at[0].site);
    ir_store(ir_i32(RETURN_TO_OUTSIDE), move_by(frame, STACK_STEP - 4), 0);
}

/* Also strips the debug information, which merged functions cannot keep. */
void merge_recursion(Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    EACH(cycle, calls.bottom_up) {
        if (!is_cycle(&calls.graph, *cycle)) continue;
        Value site = overflow_site(nam, call_within(&calls, *cycle));
        ValueList functions = {0};
        EACH(node, *cycle) PUSH(functions, calls.functions.at[*node]);
        EACH(function, functions) move_frame_to_stack(nam, *function, site);
        merge(nam, functions, NULL);
    }
    LLVMStripModuleDebugInfo(nam->module);
    if (nam->flags & NAM_GROWS_STACK) run_llvm(nam->module, "always-inline,globaldce,function(sroa)");
}

/* Moves the entry's body to a function of its own, which can join a group. */
static void outline_entry(Kernel *nam) {
    Value body = entry_of(nam);
    LLVMSetValueName2(body, "", 0);
    LLVMSetLinkage(body, LLVMInternalLinkage);
    insert_at_end(append_block(LLVMAddFunction(nam->module, ENTRY, LLVMGlobalGetValueType(body))));
    ir_call(body, NO_VALUES);
    LLVMBuildRetVoid(builder());
}

/* Those that save more copies of themselves than their jumps cost, and all their callers, so that merging them makes no
 * new cycle. Callers come first, since merging one leaves fewer copies of its callees. */
static ValueList worth_merging(const CallGraph *calls, const uint64_t *sizes, Map *depths) {
    uint64_t *copies = NEW_ARRAY(uint64_t, calls->graph.count);
    bool *is_chosen = NEW_ARRAY(bool, calls->graph.count);
    for (size_t i = calls->bottom_up.count; i--;) {
        int node = calls->bottom_up.at[i].at[0];
        NodeList callers = calls->graph.predecessors[node];
        size_t depth = 0;
        EACH(caller, callers) {
            copies[node] = MIN(copies[node] + copies[*caller], UINT16_MAX);
            depth = MAX(depth, map_get(depths, calls->functions.at[*caller]).number + 1);
        }
        map_at(depths, calls->functions.at[node])->number = depth;
        is_chosen[node] = copies[node] && (copies[node] - 1) * sizes[node] > callers.count * JUMP_COST + LEAST_SAVING;
        if (is_chosen[node] || !callers.count) copies[node] = 1;
    }
    ValueList chosen = {0};
    EACH(group, calls->bottom_up) {
        if (!is_chosen[group->at[0]]) continue;
        PUSH(chosen, calls->functions.at[group->at[0]]);
        EACH(caller, calls->graph.predecessors[group->at[0]]) is_chosen[*caller] = true;
    }
    return chosen;
}

void merge_large_functions(Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    const uint64_t *sizes = expanded_sizes_by(&calls, size_for_driver);
    uint64_t written = 0, expanded = sizes[map_get(&calls.nodes, entry_of(nam)).number];
    EACH(function, calls.functions) written += size_for_driver(*function);
    if (expanded <= DRIVER_LIMIT || expanded <= 2 * written) return;

    Map depths = {0};
    ValueList large = worth_merging(&calls, sizes, &depths);
    if (large.count < 2) return;
    outline_entry(nam);
    merge(nam, large, &depths);
    run_llvm(nam->module, "always-inline,globaldce,function(sroa)");
}
