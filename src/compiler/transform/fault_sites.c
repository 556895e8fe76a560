/* Each way to fail becomes a call of FAIL with the number of a site, which the descriptor explains. */
#include "transform/transform.h"

#include "ir/build.h"
#include "ir/constants.h"
#include "ir/source.h"

#include <nam/error.h>

Value add_fault_site(Kernel *nam, Value instruction, uint32_t code, const char *text) {
    Location at = location_of(instruction);
    PUSH(nam->sites, (FaultSite){code, at.file ? at : nam->signature->at, text});
    return ir_i32((int64_t)nam->sites.count - 1);
}

void build_failure(Value site) {
    Value fail = callee_of(ir_call_named(FAIL, void_type, VALUES(site)));
    add_attribute(fail, "noreturn");
    add_attribute(fail, "cold");
}

static const char *describe_failure(Value call) {
    if (!callee_of(call) || !LLVMIsDeclaration(callee_of(call))) return NULL;
    if (is_call_to(call, "abort")) return "abort() was called";
    if (is_call_to(call, BAD_CALL)) return "a call went through a null or invalid function pointer";
    if (is_intrinsic(call, "trap") || is_intrinsic(call, "debugtrap")) return "__builtin_trap() was called";
    if (is_intrinsic(call, "ubsantrap")) return "a signed integer overflowed under -ftrapv";
    if (!is_call_to(call, "__assert_fail")) return NULL;
    const char *condition = constant_string(operand(call, 0));
    return condition ? format("assertion `%s` failed", condition) : "an assertion failed";
}

void mark_fault_sites(Kernel *nam) {
    EACH_IN_MODULE(call, nam->module) {
        const char *text = describe_failure(call);
        if (!text) continue;
        insert_before(call);
        build_failure(add_fault_site(nam, call, NAM_ERROR_ABORTED, text));
        replace(call, NULL);
    }
}
