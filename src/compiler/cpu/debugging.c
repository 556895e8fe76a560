/* The executor for debuggers is not optimised, and has its calls and variables on the thread's own stack, where a
 * debugger expects them. These keep it from overflowing that stack. */
#include "cpu/executor.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "transform/stack.h"

enum { MOST_OBJECT_BYTES = 1 << 20, MOST_RECURSIVE_OBJECT_BYTES = 4 << 10 };

static bool is_static_object(Value value) { return LLVMIsAAllocaInst(value) && LLVMIsAConstantInt(operand(value, 0)); }

static uint64_t object_bytes(Value function) {
    uint64_t bytes = 0;
    EACH_IN_FUNCTION(object, function)
        if (is_static_object(object)) bytes += size_of(LLVMGetAllocatedType(object)) * constant_operand(object, 0);
    return bytes;
}

/* Each call takes the least that it could from the cell's stack, so endless recursion is still E3001. */
static void count_depth(Kernel *nam, Value function, Value site) {
    Value first = first_in_function(function);
    for (Value at = first; at; at = LLVMGetNextInstruction(at))
        if (is_static_object(at)) first = LLVMGetNextInstruction(at);
    Value on_entry = push_frame(nam, first, ir_i64(STACK_STEP), site);
    EACH_IN_FUNCTION(exit, function) {
        if (!LLVMIsAReturnInst(exit)) continue;
        insert_before(exit);
        set_stack_top(nam, on_entry);
    }
}

void limit_recursion(Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    EACH(group, calls.bottom_up) {
        if (!is_cycle(&calls.graph, *group)) continue;
        Value site = overflow_site(nam, call_within(&calls, *group));
        EACH(node, *group) count_depth(nam, calls.functions.at[*node], site);
    }
}

static bool fits_debug_executor(const Kernel *nam) {
    EACH_IN_MODULE(call, nam->module)
        if (is_collective(call) && function_of(call) != entry_of(nam)) return false;
    CallGraph calls = call_graph_of(nam->module);
    uint64_t bytes = 0;
    EACH(group, calls.bottom_up) {
        EACH(node, *group) {
            uint64_t own = object_bytes(calls.functions.at[*node]);
            if (own > MOST_RECURSIVE_OBJECT_BYTES && is_cycle(&calls.graph, *group)) return false;
            bytes += own;
        }
    }
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global))
            bytes += size_of(LLVMGlobalGetValueType(global));
    return bytes <= MOST_OBJECT_BYTES;
}

void check_debug_executor(Kernel *nam) { nam->is_abandoned = !fits_debug_executor(nam); }
