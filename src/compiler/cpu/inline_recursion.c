/* Recursive inlining. Most calls in a tree of calls are of its leaves, which do next to nothing. Once a small function
 * is inlined into itself, those are mere tests.
 *
 *     f(n) { return n < 2 ? n : f(n - 1) + ...; }   =>   f(n) { return n < 2 ? n : (n < 3 ? n - 1 : f(n - 2) + ...) +
 * ...; } */
#include "cpu/executor.h"

#include "analysis/calls.h"
#include "ir/llvm_passes.h"
#include "transform/clone_loops.h"

/* In instructions, for each round. The second does far less good than the first. */
static const size_t largest_results[] = {600, 200};

/* A frame would hold the objects of all the copies, though only one of them runs at a time. */
static bool inline_once(Value function, size_t largest) {
    ValueList calls = {0};
    EACH_IN_FUNCTION(call, function) {
        if (LLVMIsAAllocaInst(call) || is_collective(call)) return false;
        if (callee_of(call) == function) PUSH(calls, call);
    }
    if (!calls.count || instruction_count(function) * (1 + calls.count) > largest) return false;
    Value copy = clone_function(function);
    set_inlining(copy, true);
    EACH(call, calls) LLVMSetOperand(*call, operand_count(*call) - 1, copy);
    return true;
}

void inline_recursion(Kernel *nam) {
    for (size_t round = 0; round < COUNT_OF(largest_results); round++) {
        bool has_grown = false;
        ValueList functions = functions_reaching_recursion(nam->module);
        EACH(function, functions) has_grown |= inline_once(*function, largest_results[round]);
        if (!has_grown) return;
        run_llvm(nam->module, "always-inline,globaldce,function(" INSTCOMBINE ",simplifycfg,early-cse," SCALARIZER ")");
    }
}
