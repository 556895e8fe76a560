/* The call graph, and searches through it. */
#include "analysis/calls.h"

#include "ir/llvm_passes.h"

Value defined_callee(Value instruction) {
    Value callee = callee_of(instruction);
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

ValueList arguments_for(Value parameter) {
    Value function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter) index++;
    ValueList calls = direct_calls(function), arguments = {0};
    EACH(call, calls) PUSH(arguments, operand(*call, index));
    return arguments;
}

CallGraph call_graph_of(Module module) {
    CallGraph calls = {0};
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        map_at(&calls.nodes, function)->number = calls.functions.count;
        PUSH(calls.functions, function);
    }
    calls.graph = new_graph((int)calls.functions.count);
    for (size_t caller = 0; caller < calls.functions.count; caller++) {
        EACH_IN_FUNCTION(instruction, calls.functions.at[caller]) {
            Value callee = defined_callee(instruction);
            if (callee) add_edge(&calls.graph, (int)caller, (int)map_get(&calls.nodes, callee).number);
        }
    }
    calls.bottom_up = find_components(&calls.graph);
    return calls;
}

static void add_with_callers(Map *set, Value function) {
    if (!set_add(set, function)) return;
    EACH_USER(user, function)
        if (callee_of(user) == function) add_with_callers(set, function_of(user));
}

Map functions_reaching(Module module, bool (*test)(Value instruction)) {
    Map reaching = {0};
    EACH_IN_MODULE(instruction, module)
        if (test(instruction)) add_with_callers(&reaching, function_of(instruction));
    return reaching;
}

uint64_t *expanded_sizes_by(const CallGraph *calls, size_t (*own_size)(Value function)) {
    uint64_t *sizes = NEW_ARRAY(uint64_t, calls->graph.count);
    EACH(group, calls->bottom_up) {
        uint64_t size = 0;
        EACH(member, *group) {
            size += own_size(calls->functions.at[*member]);
            EACH(callee, calls->graph.successors[*member]) size += sizes[*callee];
        }
        EACH(member, *group) sizes[*member] = MIN(size, UINT32_MAX);
    }
    return sizes;
}

uint64_t *expanded_sizes(const CallGraph *calls) { return expanded_sizes_by(calls, instruction_count); }

Value call_within(const CallGraph *calls, NodeList cycle) {
    EACH_IN_FUNCTION(call, calls->functions.at[cycle.at[0]])
        if (defined_callee(call) && list_has(cycle, (int)map_get(&calls->nodes, callee_of(call)).number)) return call;
    return NULL;
}

void inline_unless_recursive(Module module, Map functions) {
    CallGraph calls = call_graph_of(module);
    Map chosen = {0};
    EACH(group, calls.bottom_up) {
        Value function = calls.functions.at[group->at[0]];
        if (!is_cycle(&calls.graph, *group) && set_has(&functions, function)) set_add(&chosen, function);
    }
    inline_functions(module, chosen);
    EACH_IN_MODULE(call, module)
        if (is_llvm_intrinsic(call, "lifetime")) LLVMInstructionEraseFromParent(call);
}
