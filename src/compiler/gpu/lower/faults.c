/* Lowers failure to error propagation, since SPIR-V cannot end one invocation. A failing cell notes its fault site and
 * returns through all its callers, making no more accesses. The entry then reports the fault.
 *
 *     nam.fail(site);   =>   failure = site + 1; return;
 *     f();              =>   f(); if (failure) return; */
#include "gpu/variant.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/fault_sites.h"

static bool fails(Value instruction) { return is_call_to(instruction, INTRINSIC_FAIL); }

static Block build_failure_exit(Kernel *nam, Value function, Value failure) {
    Block exit = append_block(function);
    insert_at_end(exit);
    if (function == entry_of(nam)) {
        ir_call_to(LIBCALL_REPORT_FAULT, VALUES(ir_sub(ir_load(i32, failure, 0), ir_i32(1))));
        set_flag(LLVMBuildRetVoid(builder()), FAILED);
    } else if (return_type(function) == void_type) {
        LLVMBuildRetVoid(builder());
    } else {
        LLVMBuildRet(builder(), LLVMConstNull(return_type(function)));
    }
    return exit;
}

static void lower_function(Kernel *nam, Value function, const Map *failing, Value failure) {
    ValueList calls = {0};
    EACH_IN_FUNCTION(call, function)
        if (fails(call) || set_has(failing, callee_of(call))) PUSH(calls, call);
    Block exit = build_failure_exit(nam, function, failure);
    EACH(call, calls) {
        Block rest = split_before(LLVMGetNextInstruction(*call));
        if (fails(*call)) {
            ir_store(ir_add(operand(*call, 0), ir_i32(1)), failure, 0);
            ir_jump(exit);
            replace(*call, NULL);
        } else {
            ir_branch(ir_is_nonzero(ir_load(i32, failure, 0)), exit, rest);
        }
    }
}

void lower_faults(Kernel *nam) {
    if (!calls_to(nam->module, INTRINSIC_FAIL).count) return;
    inline_functions(nam->module, functions_reaching(nam->module, is_collective));
    nam->flags |= NAM_MAY_FAULT;
    Map failing = functions_reaching(nam->module, fails);
    Value failure = cell_variable(nam->module, "nam.failure", i32);
    insert_at_start(entry_of(nam));
    ir_store(ir_i32(0), failure, 0);
    EACH_FUNCTION(function, nam->module)
        if (set_has(&failing, function)) lower_function(nam, function, &failing, failure);
    inline_library_calls(nam);
}
