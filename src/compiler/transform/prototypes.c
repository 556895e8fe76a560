/* Mends calls whose type is not their callee's, as old-style declarations and casts of function pointers make them.
 * LLVM would take such a call for unreachable. */
#include "transform/utilities.h"

#include "ir/build.h"

/* Both travel in one integer register, or they are the same. */
static bool is_passed_alike(Type a, Type b) {
    bool both_in_register = (is_pointer(a) || is_integer(a)) && (is_pointer(b) || is_integer(b));
    return a == b || (both_in_register && bits_of(a) == 64 && bits_of(b) == 64);
}

static Value convert(Value value, Type to) {
    return type_of(value) == to ? value : ir_from_bits(ir_to_bits(value), to);
}

bool can_stand_in(Value function, Value call) {
    if (LLVMCountParams(function) > LLVMGetNumArgOperands(call)) return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (!is_passed_alike(type_of(LLVMGetParam(function, i)), type_of(operand(call, i)))) return false;
    return type_of(call) == void_type || is_passed_alike(return_type(function), type_of(call));
}

Value call_instead(Value function, Value call) {
    ValueList arguments = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        PUSH(arguments, convert(operand(call, i), type_of(LLVMGetParam(function, i))));
    Value direct = ir_call(function, arguments);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        static const char *const passing[] = {"byval", "align"};
        for (size_t j = 0; j < COUNT_OF(passing); j++)
            if (call_attribute(call, i, passing[j]))
                LLVMAddCallSiteAttribute(direct, i + 1, call_attribute(call, i, passing[j]));
    }
    return type_of(call) == void_type ? direct : convert(direct, type_of(call));
}

/* What cannot be mended is pointed at a function that does not exist, whose name then explains the refusal. */
void match_prototypes(Kernel *nam) {
    EACH_IN_MODULE(call, nam->module) {
        Value callee = callee_of(call);
        if (!callee || LLVMIsDeclaration(callee) || LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee))
            continue;
        insert_before(call);
        if (can_stand_in(callee, call)) {
            replace(call, call_instead(callee, call));
            continue;
        }
        const char *name = format("%s, with this call's prototype,", name_of(callee));
        LLVMSetOperand(call, operand_count(call) - 1,
                       LLVMAddFunction(nam->module, name, LLVMGetCalledFunctionType(call)));
    }
}
