/* Lowers `byval`, and drops the attributes that LLVM inferred for functions. Those would soon be untrue: later passes
 * give functions a stack, a failure flag and more ways to return.
 *
 *     f(ptr byval(T) readonly p) { use(p) }   =>   f(ptr p) { T copy = *p; use(&copy) } */
#include "analysis/calls.h"
#include "ir/build.h"
#include "kernel/kernel.h"

static void copy_by_value_parameter(Value function, unsigned index) {
    Type type = byval_type(function, index);
    if (!type) return;
    Value formal = LLVMGetParam(function, index);
    insert_at_start(function);
    Value copy = ir_variable(type);
    LLVMSetAlignment(copy, MAX(16, parameter_align(function, index)));
    rename_value(copy, format("%s.copy", name_of(formal)));
    LLVMReplaceAllUsesWith(formal, copy);
    LLVMBuildMemCpy(builder(), copy, 16, formal, align_of(type), ir_i64((int64_t)size_of(type)));
}

static void strip_attributes(Value function_or_call, unsigned parameter_count) {
    static const char *const of_function[] = {"memory",       "nosync",   "willreturn",
                                              "speculatable", "noreturn", "norecurse"};
    static const char *const of_value[] = {
        "byval",    "sret",    "noalias", "nocapture", "captures",    "readonly", "writeonly",      "readnone",
        "returned", "noundef", "nonnull", "range",     "initializes", "writable", "dead_on_unwind", "dead_on_return"};
    for (size_t i = 0; i < COUNT_OF(of_function); i++)
        remove_attribute(function_or_call, LLVMAttributeFunctionIndex, of_function[i]);
    for (unsigned index = 0; index <= parameter_count; index++)
        for (size_t i = 0; i < COUNT_OF(of_value); i++) remove_attribute(function_or_call, index, of_value[i]);
}

void simplify_calls(Kernel *nam) {
    EACH_FUNCTION(function, nam->module) {
        if (LLVMIsDeclaration(function)) continue;
        for (unsigned i = 0; i < LLVMCountParams(function); i++) copy_by_value_parameter(function, i);
        strip_attributes(function, LLVMCountParams(function));
    }
    EACH_IN_MODULE(call, nam->module) {
        if (!defined_callee(call)) continue;
        strip_attributes(call, LLVMGetNumArgOperands(call));
        LLVMSetTailCall(call, false);
    }
}
