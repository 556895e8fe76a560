#include "ir/versions.h"

#include "ir/build.h"

#include <string.h>

#if LLVM_VERSION_MAJOR >= 22

Value case_value(Value choice, unsigned successor) { return LLVMGetSwitchCaseValue(choice, successor); }

Value ir_masked_call(Value intrinsic, ValueList arguments, unsigned address, unsigned align) {
    Value call = ir_call(intrinsic, arguments);
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAddCallSiteAttribute(call, address + 1, LLVMCreateEnumAttribute(context, kind, align));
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
    unsigned index = argument + 1;
#if LLVM_VERSION_MAJOR >= 21
    LLVMAttributeRef captures =
        LLVMGetEnumAttributeAtIndex(callee, index, LLVMGetEnumAttributeKindForName("captures", 8));
    bool is_dropped = captures && LLVMGetEnumAttributeValue(captures) == 0;
#else
    bool is_dropped = has_attribute(callee, index, "nocapture");
#endif
    bool only_reads = has_attribute(callee, index, "readonly") || has_attribute(callee, index, "readnone");
    return is_dropped && only_reads;
}
