/* Inlining. Everything is inlined if the result is of moderate size, as GPU compilers do. A larger program keeps its
 * calls, but for small functions and those called once, so that compile time stays in proportion to the source. A
 * function that reaches a barrier is always inlined, and a recursive one never. */
#include "transform/inline_calls.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/limits.h"

/* In instructions: the sizes up to which inlining pays, and the most that it may add for small functions. */
enum { WHOLE_PROGRAM_LIMIT = 12000, SMALL_FUNCTION = 40, MERGED_CALLER_LIMIT = 2500, MOST_GROWTH = 50000 };
enum { LARGEST_NAM = 1000000, LARGEST_FUNCTION = 200000 }; /* in instructions */
enum { MOST_PARAMETERS = 255 };                            /* of a function in SPIR-V */

static bool has_function_attribute(Value function, const char *name) {
    return has_attribute(function, LLVMAttributeFunctionIndex, name);
}

/* `restrict` lets LLVM move accesses across a barrier, at which other cells write through the same pointer. */
static void forget_restrict(Module module) {
    EACH_FUNCTION(function, module)
        for (unsigned i = 0; i < LLVMCountParams(function); i++) remove_attribute(function, i + 1, "noalias");
}

/* LLVM 19's inliner copies a byval argument as if it had no alignment. So the caller makes an aligned copy first, with
 * which the optimiser then merges the inliner's. Where a call stays, the copy shows the checks that the callee writes
 * only that, and not a global or an argument. */
static void copy_byval_arguments(Value call, bool is_inlined) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        Type type = byval_type(call, i);
        if (!type || LLVMIsAAllocaInst(operand(call, i)) || (is_inlined && LLVMIsAConstant(operand(call, i)))) continue;
        insert_before(call);
        Value copy = ir_variable(type);
        LLVMBuildMemCpy(builder(), copy, align_of(type), operand(call, i), align_of(type),
                        ir_i64((int64_t)size_of(type)));
        LLVMSetOperand(call, i, copy);
    }
}

/* LLVM would take a long time over a switch that the emitter then refuses. */
static void check_switches(Value function) {
    EACH_BLOCK(block, function) check_cases(MAX(LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)), 1) - 1);
}

/* `sizes` are those after inlining, which has not happened yet. */
static void check_sizes(const CallGraph *calls, const uint64_t *sizes) {
    uint64_t total = 0;
    for (int i = 0; i < calls->graph.count; i++) {
        if (calls->graph.predecessors[i].count && has_function_attribute(calls->functions.at[i], "alwaysinline"))
            continue;
        check_limit(sizes[i], LARGEST_FUNCTION, "instructions in one function",
                    "use loops, or divide the function; each call of a function that holds a barrier counts in full");
        total += sizes[i];
    }
    check_limit(total, LARGEST_NAM, "instructions", "divide the work among several nams");
}

bool inlines_all_calls(const Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    return expanded_sizes(&calls)[map_get(&calls.nodes, entry_of(nam)).number] <= WHOLE_PROGRAM_LIMIT;
}

void inline_calls(Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    Map collective = functions_reaching(nam->module, is_collective);
    if (set_has(&collective, entry_of(nam))) forget_restrict(nam->module);
    bool inlines_all = inlines_all_calls(nam);

    uint64_t growth = 0, *sizes = NEW_ARRAY(uint64_t, calls.graph.count);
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
        uint64_t copies = (callers.count - 1) * sizes[node];
        bool pays = inlines_all || is_only_call || (sizes[node] <= SMALL_FUNCTION && growth + copies <= MOST_GROWTH);
        /* Barriers must be in the entry, and small alwaysinline functions may need their arguments constant. */
        bool is_needed = set_has(&collective, function) || LLVMCountParams(function) > MOST_PARAMETERS ||
                         (is_library(function) && has_function_attribute(function, "alwaysinline") &&
                          sizes[node] <= 4 * SMALL_FUNCTION);
        bool inlines = is_needed || (pays && !has_function_attribute(function, "noinline"));
        set_inlining(function, inlines);
        if (!inlines) continue;
        ValueList sites = direct_calls(function);
        EACH(call, sites) copy_byval_arguments(*call, true);
        growth += copies;
        EACH(caller, callers) sizes[*caller] = MIN(sizes[*caller] + sizes[node], UINT32_MAX);
    }
    EACH_IN_MODULE(call, nam->module)
        if (defined_callee(call) && !has_function_attribute(callee_of(call), "alwaysinline"))
            copy_byval_arguments(call, false);
    check_sizes(&calls, sizes);
    EACH(function, calls.functions) check_switches(*function);
    run_llvm(nam->module, "always-inline,globaldce,function(sroa)");
}
