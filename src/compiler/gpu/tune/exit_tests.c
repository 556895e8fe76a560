/* Splits an exit's condition at each && and ||. */
#include "gpu/tune/inner_loops.h"

#include "ir/build.h"

enum { LARGEST_STEP = 1 << 20 }; /* so that the steps of an unrolled body fit 32 bits */

static ExitTest describe(const Loop *loop, Value condition, bool wanted) {
    static const LLVMIntPredicate below[][2] = {
        {LLVMIntUGE, LLVMIntULT}, {LLVMIntSGE, LLVMIntSLT}, {LLVMIntEQ, LLVMIntNE}};
    ExitTest test = {condition, .wanted = wanted};
    if (opcode_of(condition) != LLVMICmp || varies_in(loop, operand(condition, 1))) return test;
    Value counter = operand(condition, 0);
    int64_t step = type_of(counter) == i32 || type_of(counter) == i64 ? constant_step(loop, counter) : 0;
    for (size_t i = 0; i < COUNT_OF(below) && step > 0 && step <= LARGEST_STEP; i++)
        if (LLVMGetICmpPredicate(condition) == below[i][wanted]) test.step = step, test.below = below[i][1];
    return test;
}

/* The second operand if it is `a && b`, or with `is_and` false `a || b`; else NULL. */
static Value joined_with(Value condition, bool is_and) {
    if (opcode_of(condition) == (is_and ? LLVMAnd : LLVMOr)) return operand(condition, 1);
    if (opcode_of(condition) != LLVMSelect) return NULL;
    Value shortcut = operand(condition, is_and ? 2 : 1);
    return shortcut == ir_int(i1, is_and ? 0 : -1) ? operand(condition, is_and ? 1 : 2) : NULL;
}

static void add_tests(const Loop *loop, Value condition, bool wanted, ExitTestList *tests) {
    Value second = varies_in(loop, condition) ? joined_with(condition, wanted) : NULL;
    if (second) {
        add_tests(loop, operand(condition, 0), wanted, tests);
        add_tests(loop, second, wanted, tests);
    } else {
        PUSH(*tests, describe(loop, condition, wanted));
    }
}

ExitTestList tests_at(const Loop *loop, Block exiting) {
    Value branch = LLVMGetBasicBlockTerminator(exiting);
    ExitTestList tests = {0};
    add_tests(loop, LLVMGetCondition(branch), LLVMGetSuccessor(branch, 1) == exit_from(loop, exiting), &tests);
    return tests;
}

Value passes(const ExitTest *test, Value condition) { return test->wanted ? condition : ir_not(condition); }
