/* A variadic function takes its extra arguments as one pointer to memory, laid out as the host's ABI lays out those
 * that do not fit in registers. clang has expanded va_arg already, so va_start says that no register is left. */
#include "passes/passes.h"

#include "analysis/address.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "support/bug.h"

typedef struct {
    const char *triple_prefix;
    unsigned size, memory_field;
    unsigned counter_fields[2];
    int spent_counters[2];
} VaListLayout;

static const VaListLayout *layout_for(Module module) {
    static const VaListLayout layouts[] = {
        {"x86_64", 24, 8, {0, 4}, {48, 176}},
        {"aarch64", 32, 0, {24, 28}, {0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (starts_with(LLVMGetTarget(module), layouts[i].triple_prefix)) return &layouts[i];
    bug("variadic functions are not implemented for %s", LLVMGetTarget(module));
}

static Type with_extra_pointer(Type variadic) {
    unsigned count = LLVMCountParamTypes(variadic);
    Type *types = NEW_ARRAY(Type, count + 1);
    LLVMGetParamTypes(variadic, types);
    types[count] = pointer_type;
    return LLVMFunctionType(LLVMGetReturnType(variadic), types, count + 1, false);
}

/* clang passes a 16-byte aligned value in two halves, which it loads from a temporary. */
static unsigned argument_alignment(Value argument) {
    if (!LLVMIsALoadInst(argument) || opcode_of(address_of(argument)) != LLVMGetElementPtr)
        return align_of(type_of(argument));
    AddressSum from = sum_of_address(address_of(argument));
    Type halves = LLVMGetGEPSourceElementType(address_of(argument));
    bool is_first_half = LLVMGetTypeKind(halves) == LLVMStructTypeKind && LLVMIsLiteralStruct(halves) &&
                         LLVMIsAAllocaInst(from.base) && from.offset == 0;
    return align_of(is_first_half ? LLVMGetAllocatedType(from.base) : type_of(argument));
}

static Type memory_type(Value call, unsigned argument) {
    LLVMAttributeRef copied = call_attribute(call, argument, "byval");
    return copied ? LLVMGetTypeAttributeValue(copied) : NULL;
}

static Value pack_arguments(Value call, unsigned fixed) {
    unsigned count = LLVMGetNumArgOperands(call);
    uint64_t *offsets = NEW_ARRAY(uint64_t, count), size = 0;
    for (unsigned i = fixed; i < count; i++) {
        Type copied = memory_type(call, i);
        offsets[i] = round_up(size, MAX(8, copied ? align_of(copied) : argument_alignment(operand(call, i))));
        size = offsets[i] + size_of(copied ? copied : type_of(operand(call, i)));
    }
    Value area = ir_variable(LLVMArrayType2(i64, size / 8 + 1));
    LLVMSetAlignment(area, 16);
    for (unsigned i = fixed; i < count; i++) {
        Value place = ir_offset_by(area, (int64_t)offsets[i]);
        Type copied = memory_type(call, i);
        if (copied)
            LLVMBuildMemCpy(builder(), place, 8, operand(call, i), align_of(copied), ir_i64((int64_t)size_of(copied)));
        else
            ir_store(operand(call, i), place, 8);
    }
    return area;
}

static void lower_call(Value call) {
    Type type = LLVMGetCalledFunctionType(call);
    unsigned fixed = LLVMCountParamTypes(type);
    insert_before(call);
    ValueList arguments = arguments_of(call);
    arguments.count = fixed;
    PUSH(arguments, pack_arguments(call, fixed));
    Value packed =
        LLVMBuildCall2(builder(), with_extra_pointer(type), LLVMGetCalledValue(call), arguments.at, fixed + 1, "");
    for (unsigned i = 0; i < fixed; i++)
        if (memory_type(call, i)) LLVMAddCallSiteAttribute(packed, i + 1, call_attribute(call, i, "byval"));
    replace(call, packed);
}

static void lower_list_operation(Value call) {
    const VaListLayout *layout = layout_for(module_of(call));
    Value list = operand(call, 0);
    insert_before(call);
    if (is_intrinsic(call, "va_copy")) {
        LLVMBuildMemCpy(builder(), list, 8, operand(call, 1), 8, ir_i64(layout->size));
    } else if (is_intrinsic(call, "va_start")) {
        ir_store(LLVMGetLastParam(function_of(call)), ir_offset_by(list, layout->memory_field), 0);
        for (int i = 0; i < 2; i++)
            ir_store(ir_i32(layout->spent_counters[i]), ir_offset_by(list, layout->counter_fields[i]), 0);
    }
    replace(call, NULL);
}

void lower_variadics(Module module) {
    EACH_IN_MODULE(call, module)
        if (LLVMIsACallInst(call) && LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)) &&
            (!callee_of(call) || defined_callee(call)))
            lower_call(call);
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function) && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
            retype_function(function, with_extra_pointer(LLVMGlobalGetValueType(function)));
    EACH_IN_MODULE(call, module)
        if (is_intrinsic(call, "va_start") || is_intrinsic(call, "va_copy") || is_intrinsic(call, "va_end"))
            lower_list_operation(call);
}
