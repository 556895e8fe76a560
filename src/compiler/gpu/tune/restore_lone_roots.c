/* A float root with a guard of its own is slower than the form that needs no branch. So where merge_guards found no
 * partner for such a guard, this undoes expose_guards:
 *
 *     r = quick(x); if (!is_right(r)) r = rare(x);    =>    r = __nam_rootf(x)
 */
#include "kernel/kernel.h"

#include "ir/build.h"

static Value only_user(Value value) { return LLVMGetUser(LLVMGetFirstUse(value)); }

/* The rare block is left empty, behind a constant condition. */
static void restore(Value rare, Value branch) {
    Value test = LLVMGetCondition(branch), is_right = operand(test, 0), quick = operand(is_right, 0);
    insert_before(branch);
    replace(only_user(rare), ir_call_to(LIBCALL_ROOTF, VALUES(operand(rare, 0), ir_i32(false))));
    replace(test, ir_int(i1, 1));
    replace(rare, NULL);
    replace(is_right, NULL);
    replace(quick, NULL);
}

void restore_lone_roots(Kernel *nam) {
    ValueList calls = calls_to(nam->module, LIBCALL_RARE_ROOTF);
    EACH(rare, calls) {
        Value branch = only_user(LLVMBasicBlockAsValue(block_of(*rare)));
        if (LLVMGetMetadata(branch, metadata_kind("prof"))) restore(*rare, branch); /* A merged guard has no weights. */
    }
}
