/* Lowers each of C's ways to end the program to a call of INTRINSIC_FAIL with the number of a fault site.
 *
 *     __assert_fail("n > 0", ...)   =>   nam.fail(3), where site 3 has the line and "assertion `n > 0` failed" */
#include "transform/fault_sites.h"

#include "ir/build.h"
#include "ir/constants.h"
#include "ir/source.h"

#include <nam/error.h>

Value add_fault_site(Kernel *nam, Value instruction, uint32_t code, const char *text) {
    Location at = location_of(instruction);
    /* The back ends share one table without knowing of each other: each takes only every BACK_END_COUNT-th number. */
    while (nam->target && nam->sites.count % BACK_END_COUNT != nam->target->back_end) PUSH(nam->sites, (FaultSite){0});
    PUSH(nam->sites, (FaultSite){code, at.file ? at : nam->signature->at, text});
    return ir_i32((int64_t)nam->sites.count - 1);
}

void build_failure(Value site) {
    ir_call_to(INTRINSIC_FAIL, VALUES(site));
    LLVMBuildUnreachable(builder());
}

static const char *describe_failure(Value call) {
    static const char *const endings[] = {"abort", "exit", "_Exit", "_exit", "quick_exit"};
    if (!callee_of(call) || !LLVMIsDeclaration(callee_of(call))) return NULL;
    if (ANY_OF(equal, callee_name(call), endings)) return format("%s() was called", callee_name(call));
    if (is_call_to(call, INTRINSIC_BAD_CALL))
        return "a call went through a null or invalid function pointer, or to a function of another type";
    if (is_call_to(call, INTRINSIC_BAD_JUMP))
        return "a longjmp went to no setjmp of a function that the cell is still in";
    if (is_llvm_intrinsic(call, "trap") || is_llvm_intrinsic(call, "debugtrap")) return "__builtin_trap() was called";
    if (is_llvm_intrinsic(call, "ubsantrap")) return "a signed integer overflowed under -ftrapv";
    if (!equal(callee_name(call), "__assert_fail")) return NULL;
    const char *condition = constant_string(operand(call, 0));
    return condition ? format("assertion `%s` failed", condition) : "an assertion failed";
}

void mark_fault_sites(Kernel *nam) {
    EACH_IN_MODULE(call, nam->module) {
        const char *text = describe_failure(call);
        if (!text) continue;
        insert_before(call);
        ir_call_to(INTRINSIC_FAIL, VALUES(add_fault_site(nam, call, NAM_ERROR_ABORTED, text)));
        replace(call, NULL);
    }
}
