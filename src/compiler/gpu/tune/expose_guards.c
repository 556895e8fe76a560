/* Splits each exact float division and square root into its quick steps, their test and the code for rare cases, so
 * that merge_guards can see the branch between them:
 *
 *     q = __nam_divf(a, b)    =>    q = quick(a, b); if (!is_right(a, q)) q = rare(a, b);
 *
 * A nam with very many such calls keeps them, for reroll_calls to shorten. Runs after call_exact_arithmetic. */
#include "kernel/kernel.h"

#include "analysis/float_bounds.h"
#include "ir/build.h"

enum { MOST_INLINED = 64 }; /* calls of each function */

static void branch_on_usual(Value is_usual, Block usual, Block rare) {
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, "branch_weights", 14),
                                 LLVMValueAsMetadata(ir_i32(2000)), LLVMValueAsMetadata(ir_i32(1))};
    LLVMSetMetadata(ir_branch(is_usual, usual, rare), metadata_kind("prof"),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, COUNT_OF(weights))));
}

/* Replaces `call` with `quick` where `is_right` is not zero, and elsewhere with a call of `fallback`. */
static void guard(Value call, Value quick, Value is_right, Intrinsic fallback, ValueList operands) {
    Block join = split_before(call), head = current_block(), rare = block_before(join);
    branch_on_usual(ir_is_nonzero(is_right), join, rare);
    insert_at_end(rare);
    Value slow = ir_call_to(fallback, operands);
    ir_jump(join);
    insert_before(call);
    Value phi = ir_phi(f32);
    add_incoming(phi, quick, head);
    add_incoming(phi, slow, rare);
    replace(call, phi);
}

static void split_division(Value call) {
    Value a = operand(call, 0), b = operand(call, 1);
    insert_before(call);
    Value quick = ir_call_to(LIBCALL_QUICK_DIVF, VALUES(a, b, ir_i32(lower_bound(b) >= 0)));
    guard(call, quick, ir_call_to(LIBCALL_IS_RIGHT_DIVF, VALUES(a, quick)), LIBCALL_RARE_DIVF, VALUES(a, b));
}

static void split_root(Value call) {
    Value x = operand(call, 0);
    if (constant_operand(call, 1)) return; /* x is large, so the root needs no guard */
    insert_before(call);
    Value quick = ir_call_to(LIBCALL_QUICK_ROOTF, VALUES(x));
    guard(call, quick, ir_call_to(LIBCALL_IS_RIGHT_ROOTF, VALUES(quick)), LIBCALL_RARE_ROOTF, VALUES(x));
}

static ValueList calls_if_few(Module module, Intrinsic which) {
    ValueList calls = calls_to(module, which);
    return calls.count <= MOST_INLINED ? calls : NO_VALUES;
}

/* merge_guards may bring calls together, which reroll_calls would then make into a loop. */
static void force_inlining(ValueList calls) {
    if (calls.count) add_attribute(callee_of(calls.at[0]), "alwaysinline");
}

void expose_guards(Kernel *nam) {
    ValueList divisions = calls_if_few(nam->module, LIBCALL_DIVF), roots = calls_if_few(nam->module, LIBCALL_ROOTF);
    force_inlining(roots);
    force_inlining(calls_if_few(nam->module, LIBCALL_RECIPROCAL_ROOTF));
    EACH(call, divisions) split_division(*call);
    EACH(call, roots) split_root(*call);
    link_library(nam);
}
