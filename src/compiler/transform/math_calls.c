/* Lowers the math intrinsics that no device has, and `frem`, to calls of the C library's functions, lane by lane.
 *
 *     llvm.sin.f32(x)   =>   sinf(x)              frem double a, b   =>   fmod(a, b) */
#include "ir/build.h"
#include "kernel/kernel.h"

static const char *library_name(Value instruction) {
    static const char *const same_name[] = {"sin",    "cos",   "tan",   "asin",  "acos",   "atan",    "atan2",
                                            "sinh",   "cosh",  "tanh",  "exp",   "exp2",   "exp10",   "log",
                                            "log2",   "log10", "pow",   "round", "lround", "llround", "lrint",
                                            "llrint", "ldexp", "frexp", "modf",  "sincos"};
    if (opcode_of(instruction) == LLVMFRem) return "fmod";
    if (!starts_with(callee_name(instruction), "llvm.")) return NULL;
    for (size_t i = 0; i < COUNT_OF(same_name); i++)
        if (is_llvm_intrinsic(instruction, same_name[i])) return same_name[i];
    return is_llvm_intrinsic(instruction, "powi") ? "powi" : NULL;
}

/* These intrinsics return in a pair what C's functions store through pointers. */
static Value call_with_outputs(const char *name, Type pair, Value x) {
    Value second = ir_variable(member_type(pair, 1)), first;
    if (starts_with(name, "sincos")) {
        first = ir_variable(type_of(x));
        ir_call_named(name, void_type, VALUES(x, first, second));
        first = ir_load(type_of(x), first, 0);
    } else {
        first = ir_call_named(name, type_of(x), VALUES(x, second));
    }
    return ir_gather(pair, (Value[]){first, ir_load(member_type(pair, 1), second, 0)});
}

static Value call_for_lane(const char *name, Value instruction, unsigned lane) {
    unsigned count = LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction) : 2;
    ValueList arguments = {0};
    for (unsigned i = 0; i < count; i++) {
        Value argument = ir_lane(operand(instruction, i), lane);
        PUSH(arguments, type_of(argument) == f16 ? ir_cast(LLVMFPExt, argument, f32) : argument);
    }
    Type result = lane_type(type_of(instruction));
    bool is_double = lane_type(type_of(operand(instruction, 0))) == f64;
    name = equal(name, "powi") ? is_double ? "__powidf2" : "__powisf2" : format("%s%s", name, is_double ? "" : "f");
    if (is_struct(result)) return call_with_outputs(name, result, ir_lane(operand(instruction, 0), 0));
    Value call = ir_call_named(name, result == f16 ? f32 : is_integer(result) ? i64 : result, arguments);
    return is_integer(result) ? ir_resize(call, result) : LLVMBuildFPCast(builder(), call, result, "");
}

void call_math_library(Kernel *nam) {
    EACH_IN_MODULE(instruction, nam->module) {
        const char *name = library_name(instruction);
        if (!name || !is_float(lane_type(type_of(operand(instruction, 0))))) continue;
        Type type = type_of(instruction);
        Value *lanes = NEW_ARRAY(Value, lane_count(type));
        insert_before(instruction);
        for (unsigned i = 0; i < lane_count(type); i++) lanes[i] = call_for_lane(name, instruction, i);
        replace(instruction, is_vector(type) ? ir_gather(type, lanes) : lanes[0]);
    }
}
