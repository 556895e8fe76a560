/* What differs between versions of LLVM; see versions.h. */
#include "ir/versions.h"

#include "ir/build.h"

#if LLVM_VERSION_MAJOR >= 22

Value case_value(Value choice, unsigned successor) { return LLVMGetSwitchCaseValue(choice, successor); }

Value ir_masked_call(Value intrinsic, ValueList arguments, unsigned address, unsigned align) {
    Value call = ir_call(intrinsic, arguments);
    set_attribute(call, address + 1, "align", align);
    return call;
}

#else

Value case_value(Value choice, unsigned successor) { return operand(choice, 2 * successor); }

Value ir_masked_call(Value intrinsic, ValueList arguments, unsigned address, unsigned align) {
    ValueList all = {0};
    for (unsigned i = 0; i < arguments.count; i++) {
        PUSH(all, arguments.at[i]);
        if (i == address) PUSH(all, ir_i32(align));
    }
    return ir_call(intrinsic, all);
}

#endif

bool only_reads_argument(Value call, unsigned argument) {
    Value callee = callee_of(call);
    if (!callee || argument >= LLVMCountParams(callee)) return false;
    LLVMAttributeRef captures =
        get_attribute(callee, argument + 1, LLVM_VERSION_MAJOR >= 21 ? "captures" : "nocapture");
    return captures && LLVMGetEnumAttributeValue(captures) == 0 &&
           (has_attribute(callee, argument + 1, "readonly") || has_attribute(callee, argument + 1, "readnone"));
}

OffloadEntry read_offload_entry(Value fields) {
    enum { FLAGS = 3, DATA = LLVM_VERSION_MAJOR >= 20 ? 7 : 4 };
    if (!is_struct(type_of(fields)) || member_count(type_of(fields)) <= DATA) return (OffloadEntry){0};
    return (OffloadEntry){LLVMConstIntGetZExtValue(LLVMGetAggregateElement(fields, FLAGS)),
                          LLVMConstIntGetZExtValue(LLVMGetAggregateElement(fields, DATA))};
}
