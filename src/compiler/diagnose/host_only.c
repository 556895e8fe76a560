/* Defers an error at whatever only a host can do: call its libraries, use its widest floats, run assembly,
 * start threads, or use a global that cannot be sent to the device.
 *
 *     %p = call ptr @getenv(ptr %n)   =>    call void @nam.error(i32 0)
 *                                           %p = call ptr @getenv(ptr %n)
 *
 * Each function here returns an error whose code is 0 if it finds none. */
#include "diagnose/diagnose.h"

#include "ir/constants.h"

static const DeferredError misplaced_tile = {
    E_SIGNATURE, "this variable cannot have its NAM_TILE or NAM_PER_TILE",
    "a NAM_TILE variable has a constant size and no initialiser: let the cells fill it in, and then call nam_sync; "
    "NAM_PER_TILE is for a nam's parameters"};

static bool is_host_intrinsic(const char *name) {
    static const char *const prefixes[] = {"llvm.x86.",          "llvm.aarch64.",      "llvm.eh.",
                                           "llvm.frameaddress",  "llvm.returnaddress", "llvm.readcyclecounter",
                                           "llvm.get.rounding",  "llvm.set.rounding",  "llvm.experimental.constrained.",
                                           "llvm.read_register", "llvm.thread.pointer"};
    return ANY_OF(starts_with, name, prefixes);
}

static const char *help_for_undefined(const char *name) {
    static const char *const random[] = {"rand", "srand", "random", "drand48", "lrand48"};
    if (ANY_OF(equal, name, random))
        return "all callers share its state; give each cell a seed, and use rand_r or erand48";
    return "if only the host needs it, guard the call with `#ifndef __NAM_DEVICE__`";
}

static DeferredError mismatched_call(Value stand_in) {
    return (DeferredError){
        E_HOST_FUNCTION,
        format("the types of this call do not match the definition of `%s`", attribute_text(stand_in, MISMATCH_MARK)),
        "declare its true prototype first; a header may hide that without a macro such as _GNU_SOURCE"};
}

static DeferredError error_in_call(const Kernel *nam, Value call) {
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
        return (DeferredError){E_ASSEMBLY, "inline assembly cannot run on a device",
                               "write it in C, or keep it for the host under `#ifndef __NAM_DEVICE__`"};
    const char *name = callee_name(call);
    if (!callee_of(call) || !LLVMIsDeclaration(callee_of(call))) return (DeferredError){0};
    if (is_call_to(call, INTRINSIC_MISPLACED_TILE)) return misplaced_tile;
    if (attribute_text(callee_of(call), MISMATCH_MARK)) return mismatched_call(callee_of(call));
    bool is_openmp = starts_with(name, "__kmpc_") || starts_with(name, "__tgt_") || starts_with(name, "omp_");
    if (is_openmp && nam->signature->is_region)
        return (DeferredError){
            E_HOST_FUNCTION,
            format("%s works only on the host", *name == '_' ? "this construct" : format("`%s`", name)),
            "move it out of the target region"};
    if (is_openmp)
        return (DeferredError){E_HOST_FUNCTION, "this needs OpenMP's threads, which a nam does not have",
                               "the cells already run in parallel; of OpenMP, a nam can use `atomic` and `simd`"};
    if (is_host_intrinsic(name))
        return (DeferredError){E_HOST_FUNCTION,
                               format("the built-in `%s` exists only on the host", name + sizeof "llvm"),
                               "choose the plain C path under `#ifdef __NAM_DEVICE__`"};
    if (starts_with(name, "llvm.") || intrinsic_named(name)) return (DeferredError){0};
    const char *help = attribute_text(callee_of(call), UNRESOLVED_MARK);
    return (DeferredError){E_HOST_FUNCTION | (help ? NEEDS_DEFINITION : 0),
                           format("`%s` is not defined for the device", name), help ?: help_for_undefined(name)};
}

static DeferredError error_in_float_type(Type type) {
    const char *use_double = "use double; a constant with the suffix L is a long double too";
    switch (LLVMGetTypeKind(type)) {
    case LLVMX86_FP80TypeKind:
    case LLVMPPC_FP128TypeKind: return (DeferredError){E_TYPE, "no device has long double", use_double};
    case LLVMFP128TypeKind: return (DeferredError){E_TYPE, "no device has 128-bit floating point", use_double};
    case LLVMVectorTypeKind: return error_in_float_type(LLVMGetElementType(type));
    default: return (DeferredError){0};
    }
}

static DeferredError error_in_types(Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    bool divides_or_converts = is_division(instruction) || (opcode >= LLVMFPToUI && opcode <= LLVMSIToFP);
    for (unsigned i = 0; i <= operand_count(instruction); i++) {
        Type type = type_of(i ? operand(instruction, i - 1) : instruction);
        DeferredError of_float = error_in_float_type(type);
        if (of_float.code) return of_float;
        if (is_pointer(type) && LLVMGetPointerAddressSpace(type))
            return (DeferredError){E_TYPE, "no device has named address spaces", "use a plain pointer"};
        if (divides_or_converts && is_integer(type) && bits_of(type) > 128)
            return (DeferredError){E_TYPE, "a device cannot divide or convert integers wider than 128 bits",
                                   "cast to __int128 first"};
    }
    if (is_atomic_access(instruction) && stored_size(accessed_type(instruction)) > 8)
        return (DeferredError){E_TYPE, "no device has atomics wider than 64 bits",
                               "split it, or use an index for a pointer"};
    return (DeferredError){0};
}

static DeferredError error_in_global(const Kernel *nam, Value global) {
    const char *name = name_of(global);
    if (starts_with(name, MISPLACED_TILE_STATIC)) return misplaced_tile;
    if (is_argument_buffer(global) || is_tile(global)) return (DeferredError){0};
    if (LLVMIsDeclaration(global) && LLVMIsThreadLocal(global))
        return (DeferredError){E_HOST_FUNCTION | NEEDS_DEFINITION, format("`%s` is not defined for the device", name),
                               "compile the source that defines it with namcc"};
    const GlobalVariable *variable = variable_of(nam, global);
    if (!variable || !variable->problem) return (DeferredError){0};
    return (DeferredError){E_WRITTEN_GLOBAL | (variable->is_undefined ? NEEDS_DEFINITION : 0), variable->problem,
                           variable->help};
}

/* `cache` keeps the result for each constant, since tables can be large. */
static DeferredError error_in_constant(const Kernel *nam, Value constant, Map *cache) {
    if (!LLVMIsAConstant(constant) || LLVMIsAConstantInt(constant)) return (DeferredError){0};
    MapValue *cached = map_at(cache, constant);
    if (cached->pointer) return *(DeferredError *)cached->pointer;
    DeferredError *error = cached->pointer = NEW(DeferredError);
    Map seen = {0};
    ValueList globals = {0};
    find_globals(constant, true, &seen, &globals);
    for (size_t i = 0; i < globals.count && !error->code; i++) *error = error_in_global(nam, globals.at[i]);
    return *error;
}

static DeferredError error_in_instruction(const Kernel *nam, Value instruction, Map *cache) {
    DeferredError error = error_in_types(instruction);
    if (!error.code && (opcode_of(instruction) == LLVMCall || opcode_of(instruction) == LLVMCallBr))
        error = error_in_call(nam, instruction);
    for (unsigned i = 0; i < operand_count(instruction) && !error.code; i++)
        error = error_in_constant(nam, operand(instruction, i), cache);
    return error;
}

void mark_host_only_code(Kernel *nam) {
    Map cache = {0};
    EACH_IN_MODULE(instruction, nam->module) {
        DeferredError error = error_in_instruction(nam, instruction, &cache);
        if (!error.code) continue;
        Value place = instruction;
        while (LLVMIsAPHINode(place)) place = LLVMGetNextInstruction(place);
        defer_error(nam, place, error);
    }
}
