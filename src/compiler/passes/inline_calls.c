/* Inlines everything if the result is of moderate size, as GPU compilers do. A larger program keeps its calls, but
 * for small functions and those called once, so that compile time stays in proportion to the source. */
#include "passes/passes.h"

#include "analysis/calls.h"
#include "ir/llvm_passes.h"

/* In instructions. */
enum { WHOLE_PROGRAM_LIMIT = 12000, SMALL_FUNCTION = 40, MERGED_CALLER_LIMIT = 2500 };

enum { MOST_PARAMETERS = 255 }; /* of a function in SPIR-V */

static bool has_function_attribute(Value function, const char *name) {
    return has_attribute(function, LLVMAttributeFunctionIndex, name);
}

static void decide(Value function, bool inlines) {
    remove_attribute(function, LLVMAttributeFunctionIndex, inlines ? "noinline" : "alwaysinline");
    add_attribute(function, inlines ? "alwaysinline" : "noinline");
    ValueList calls = direct_calls(function);
    EACH(call, calls) remove_attribute(*call, LLVMAttributeFunctionIndex, "noinline");
}

/* `restrict` lets LLVM move accesses across a barrier, at which other cells write through the same pointer. */
static void forget_restrict(Module module) {
    EACH_FUNCTION(function, module)
        for (unsigned i = 0; i < LLVMCountParams(function); i++) remove_attribute(function, i + 1, "noalias");
}

void inline_calls(Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    Map collective = functions_reaching(nam->module, is_collective);
    int entry = (int)map_get(&calls.nodes, entry_of(nam)).number;
    if (set_has(&collective, entry_of(nam))) forget_restrict(nam->module);
    bool inlines_all = expanded_sizes(&calls)[entry] <= WHOLE_PROGRAM_LIMIT;

    uint64_t *sizes = NEW_ARRAY(uint64_t, calls.graph.count);
    for (int i = 0; i < calls.graph.count; i++) sizes[i] = instruction_count(calls.functions.at[i]);
    EACH(group, calls.bottom_up) {
        int node = group->at[0];
        Value function = calls.functions.at[node];
        NodeList callers = calls.graph.predecessors[node];
        if (!callers.count || is_cycle(&calls.graph, *group)) {
            EACH(member, *group)
                remove_attribute(calls.functions.at[*member], LLVMAttributeFunctionIndex, "alwaysinline");
            continue;
        }
        bool is_only_call = callers.count == 1 && sizes[node] + sizes[callers.at[0]] <= MERGED_CALLER_LIMIT;
        bool pays = inlines_all || sizes[node] <= SMALL_FUNCTION || is_only_call;
        /* Barriers must be in the entry, and small alwaysinline functions may need their arguments constant. */
        bool must = set_has(&collective, function) || LLVMCountParams(function) > MOST_PARAMETERS ||
                    (is_library(function) && has_function_attribute(function, "alwaysinline") &&
                     sizes[node] <= 4 * SMALL_FUNCTION);
        bool inlines = must || (pays && !has_function_attribute(function, "noinline"));
        decide(function, inlines);
        if (inlines)
            EACH(caller, callers) sizes[*caller] += sizes[node];
    }
    run_llvm(nam->module, "always-inline,globaldce,function(sroa)");
}

/* Merged functions may hold barriers, which must be in the entry before the code is cut at them. */
void inline_collectives(Kernel *nam) {
    Map collective = functions_reaching(nam->module, is_collective);
    EACH_FUNCTION(function, nam->module) {
        if (function == entry_of(nam) || !set_has(&collective, function)) continue;
        remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        add_attribute(function, "alwaysinline");
    }
    run_llvm(nam->module, "always-inline,globaldce");
}
