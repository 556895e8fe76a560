/* Lowers variadic functions, which LLVM's expand-variadics does not do for x86-64 or AArch64. The extra arguments go
 * through two pointers: to the ABI's overflow area and its register save area. clang has expanded va_arg already, so
 * each argument must lie where the host's ABI would put it.
 *
 *     f(n, 1.5)   =>   saved[48] = 1.5;  f(n, overflow, saved)
 *
 * x86-64 needs both areas: a call does not show the alignment of a struct that goes in registers, but va_arg would
 * apply it in the overflow area. On AArch64 the call's types do show it, so va_start says that no register is left. */
#include "analysis/calls.h"
#include "ir/build.h"
#include "kernel/kernel.h"

/* Offsets in the register save area of x86-64. */
enum { GENERAL_END = 48, VECTOR_END = 176, VECTOR_BYTES = 16 };

/* The next free offset of each kind of register. */
typedef struct {
    uint64_t general, vector;
} Registers;

typedef struct {
    bool in_register;
    uint64_t offset;
} ArgumentPlace;

static Registers first_registers(Module module) {
    return is_x86(module) ? (Registers){0, GENERAL_END} : (Registers){GENERAL_END, VECTOR_END};
}

/* Returns false if no register is left for a value of the type. */
static bool take_register(Registers *next, Type type, uint64_t *offset) {
    bool is_general = is_integer(type) || is_pointer(type);
    uint64_t *cursor = is_general ? &next->general : &next->vector;
    uint64_t bytes = is_general ? round_up(size_of(type), 8) : VECTOR_BYTES;
    if (size_of(type) > VECTOR_BYTES || *cursor + bytes > (is_general ? GENERAL_END : VECTOR_END)) return false;
    *offset = *cursor;
    *cursor += bytes;
    return true;
}

static Type with_area_pointers(Type variadic) {
    unsigned count = LLVMCountParamTypes(variadic);
    Type *types = NEW_ARRAY(Type, count + 2);
    LLVMGetParamTypes(variadic, types);
    types[count] = types[count + 1] = pointer_type;
    return LLVMFunctionType(LLVMGetReturnType(variadic), types, count + 2, false);
}

static unsigned argument_align(Value call, unsigned argument) {
    LLVMAttributeRef given = get_attribute(call, argument + 1, byval_type(call, argument) ? "align" : "alignstack");
    return MAX(8, given ? (unsigned)LLVMGetEnumAttributeValue(given) : align_of(type_of(operand(call, argument))));
}

static Value build_area(uint64_t size, unsigned align) {
    if (!size) return LLVMConstNull(pointer_type);
    Value area = ir_variable(LLVMArrayType2(i64, round_up(size, 8) / 8));
    LLVMSetAlignment(area, align);
    return area;
}

/* Appends the two areas to `arguments`, with the call's extra arguments stored in them. */
static void pack_arguments(Value call, unsigned fixed, ValueList *arguments) {
    unsigned count = LLVMGetNumArgOperands(call), align = VECTOR_BYTES;
    ArgumentPlace *places = NEW_ARRAY(ArgumentPlace, count);
    Registers next = first_registers(module_of(call));
    uint64_t sizes[2] = {0};
    for (unsigned i = 0; i < count; i++) {
        Type copied = byval_type(call, i), type = copied ?: type_of(operand(call, i));
        places[i].in_register = !copied && take_register(&next, type, &places[i].offset);
        if (i < fixed) continue;
        if (!places[i].in_register) places[i].offset = round_up(sizes[0], argument_align(call, i));
        sizes[places[i].in_register] = MAX(sizes[places[i].in_register], places[i].offset + size_of(type));
        align = MAX(align, argument_align(call, i));
    }
    Value areas[] = {build_area(sizes[0], align), build_area(sizes[1], VECTOR_BYTES)};
    for (unsigned i = fixed; i < count; i++) {
        Value place = ir_offset_by(areas[places[i].in_register], (int64_t)places[i].offset);
        Type copied = byval_type(call, i);
        if (copied)
            LLVMBuildMemCpy(builder(), place, 8, operand(call, i), align_of(copied), ir_i64((int64_t)size_of(copied)));
        else
            ir_store(operand(call, i), place, 8);
    }
    PUSH(*arguments, areas[0]);
    PUSH(*arguments, areas[1]);
}

static void lower_call(Value call) {
    Type type = LLVMGetCalledFunctionType(call);
    unsigned fixed = LLVMCountParamTypes(type);
    insert_before(call);
    ValueList arguments = arguments_of(call);
    arguments.count = fixed;
    pack_arguments(call, fixed, &arguments);
    Value packed =
        LLVMBuildCall2(builder(), with_area_pointers(type), LLVMGetCalledValue(call), arguments.at, fixed + 2, "");
    for (unsigned i = 0; i < fixed; i++)
        if (byval_type(call, i)) LLVMAddCallSiteAttribute(packed, i + 1, get_attribute(call, i + 1, "byval"));
    if (!callee_of(call) && LLVMGetNumArgOperands(call) == fixed) set_flag(packed, NO_PROTOTYPE_FLAG);
    replace(call, packed);
}

static void start_list(Value list, Value function) {
    unsigned fixed = LLVMCountParams(function) - 2;
    Value overflow = LLVMGetParam(function, fixed);
    Module module = LLVMGetGlobalParent(function);
    if (!is_x86(module)) {
        ir_store(overflow, list, 0);
        ir_store(ir_i64(0), ir_offset_by(list, 24), 0); /* the bytes left of both kinds of register */
        return;
    }
    Registers next = first_registers(module);
    for (unsigned i = 0; i < fixed; i++)
        if (!byval_type(function, i)) take_register(&next, type_of(LLVMGetParam(function, i)), &(uint64_t){0});
    ir_store(ir_i32((int64_t)next.general), list, 0);
    ir_store(ir_i32((int64_t)next.vector), ir_offset_by(list, 4), 0);
    ir_store(overflow, ir_offset_by(list, 8), 0);
    ir_store(LLVMGetLastParam(function), ir_offset_by(list, 16), 0);
}

static void lower_list_operation(Value call) {
    Value list = operand(call, 0);
    insert_before(call);
    if (is_llvm_intrinsic(call, "va_copy"))
        LLVMBuildMemCpy(builder(), list, 8, operand(call, 1), 8, ir_i64(is_x86(module_of(call)) ? 24 : 32));
    else if (is_llvm_intrinsic(call, "va_start"))
        start_list(list, function_of(call));
    replace(call, NULL);
}

void lower_variadics(Kernel *nam) {
    EACH_IN_MODULE(call, nam->module)
        if (LLVMIsACallInst(call) && LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)) &&
            (!callee_of(call) || defined_callee(call)))
            lower_call(call);
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function) && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
            retype_function(function, with_area_pointers(LLVMGlobalGetValueType(function)));
    EACH_IN_MODULE(call, nam->module)
        if (starts_with(callee_name(call), "llvm.va_")) lower_list_operation(call);
}
