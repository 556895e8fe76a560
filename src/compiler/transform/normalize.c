/* Removes from clang's IR what only the host's code generator needs, and what has no effect: the target's attributes,
 * ifuncs, type-based alias analysis (so that type punning works), empty inline assembly, and hints.
 *
 *     y = asm("", "=r,0")(x)   =>   y = x              llvm.fmuladd(a, b, c)   =>   fma or a * b + c, as on the host */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

static bool has_target_feature(Value function, const char *feature) {
    return strstr(format(",%s,", attribute_text(function, "target-features") ?: ""), format(",+%s,", feature));
}

static bool host_fuses(Value function, Type type) {
    bool is_arm = !is_x86(LLVMGetGlobalParent(function));
    if (type == f16) return has_target_feature(function, is_arm ? "fullfp16" : "avx512fp16");
    return is_arm || has_target_feature(function, "fma") || has_target_feature(function, "fma4");
}

/* clang marks what -ffp-contract=on allows to be fused, and the host fuses that if it has the instruction. An
 * fmuladd with the flag `afn` is namcc's own, and stays. */
static void contract_as_host(Value function) {
    EACH_IN_FUNCTION(call, function) {
        if (!is_llvm_intrinsic(call, "fmuladd") || (LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc)) continue;
        insert_before(call);
        replace(call,
                host_fuses(function, lane_type(type_of(call)))
                    ? ir_llvm_intrinsic("fma", type_of(call), arguments_of(call))
                    : ir_binary(LLVMFAdd, ir_binary(LLVMFMul, operand(call, 0), operand(call, 1)), operand(call, 2)));
    }
}

static void normalize_function(Value function) {
    static const char *const unwanted[] = {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width",
                                           "optnone",    "optsize",         "minsize",  "cold"};
    if (!LLVMIsDeclaration(function) && !is_library(function)) contract_as_host(function);
    for (size_t i = 0; i < COUNT_OF(unwanted); i++) remove_attribute(function, LLVMAttributeFunctionIndex, unwanted[i]);
    if (LLVMIsDeclaration(function)) return;
    /* LLVM must not invent calls of the C library, nor turn switches into tables in memory. */
    add_attribute(function, "no-builtins");
    add_attribute(function, "no-jump-tables");
}

static bool is_empty_assembly(Value call) {
    Value assembly = LLVMIsACallInst(call) ? LLVMIsAInlineAsm(LLVMGetCalledValue(call)) : NULL;
    if (!assembly) return false;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    return strspn(format("%.*s", (int)length, text), " \t\n") == length;
}

/* An output of empty assembly is the input that is tied to it. */
static void remove_assembly(Value call) {
    Type type = type_of(call);
    unsigned count = type == void_type ? 0 : is_struct(type) ? member_count(type) : 1;
    Value *results = NEW_ARRAY(Value, count);
    for (unsigned i = 0; i < count; i++) results[i] = LLVMConstNull(count > 1 ? member_type(type, i) : type);

    size_t length;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    char *constraints = format("%.*s", (int)length, text);
    LIST(Value *) outputs = {0};
    unsigned argument = 0, result = 0;
    insert_before(call);
    for (char *constraint; (constraint = strsep(&constraints, ",")) && constraint[0] && constraint[0] != '~';) {
        bool is_result = constraint[0] == '=' && constraint[1] != '*';
        if (constraint[0] == '=') PUSH(outputs, is_result ? &results[result++] : NULL);
        if (is_result) continue;
        Value input = operand(call, argument++);
        size_t tie = strtoul(constraint, NULL, 10);
        if (constraint[0] < '0' || constraint[0] > '9' || tie >= outputs.count || !outputs.at[tie]) continue;
        Type wanted = type_of(*outputs.at[tie]);
        *outputs.at[tie] = ir_from_bits(ir_resize(ir_to_bits(input), integer_type(bits_of(wanted))), wanted);
    }
    replace(call, count > 1 ? ir_gather(type, results) : count ? results[0] : NULL);
}

static bool passes_operand_through(Value call) {
    return is_llvm_intrinsic(call, "threadlocal.address") || is_llvm_intrinsic(call, "ptr.annotation") ||
           is_llvm_intrinsic(call, "annotation");
}

static bool is_hint(Value call) {
    return is_llvm_intrinsic(call, "var.annotation") || is_llvm_intrinsic(call, "prefetch") ||
           is_llvm_intrinsic(call, "clear_cache") || is_llvm_intrinsic(call, "x86.sse2.pause");
}

/* A function with versions for several processors becomes the default one. Any other ifunc becomes undefined. */
static void resolve_ifunc(Module module, Value ifunc) {
    const char *name = format("%s", name_of(ifunc));
    const char *prefix = format("%.*s.default", (int)strcspn(name, "."), name);
    Value chosen = NULL;
    EACH_FUNCTION(function, module)
        if (starts_with(name_of(function), prefix)) chosen = function;
    rename_value(ifunc, "");
    LLVMReplaceAllUsesWith(ifunc, chosen ?: LLVMAddFunction(module, name, LLVMGlobalGetValueType(ifunc)));
    LLVMEraseGlobalIFunc(ifunc);
}

/* These flags turn on LLVM's pass openmp-opt, which takes the module for one of its own runtime's, and miscompiles it.
 * The C API cannot remove a flag. */
static void disarm_openmp_flags(Module module) {
    enum { KEY = 1 };
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags"), length;
    Value *flags = NEW_ARRAY(Value, count);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (Value *flag = flags; flag < flags + count; flag++) {
        const char *text = LLVMGetMDString(operand(*flag, KEY), &length), *key = format("%.*s", (int)length, text);
        if (starts_with(key, "openmp"))
            LLVMReplaceMDNodeOperandWith(*flag, KEY, LLVMValueAsMetadata(metadata_string(format("nam.%s", key))));
    }
}

void normalize(Kernel *nam) {
    disarm_openmp_flags(nam->module);
    while (LLVMGetFirstGlobalIFunc(nam->module)) resolve_ifunc(nam->module, LLVMGetFirstGlobalIFunc(nam->module));
    run_llvm(nam->module, "function(lower-invoke,lower-expect,lower-matrix-intrinsics<minimal>)");
    EACH_FUNCTION(function, nam->module) normalize_function(function);
    unsigned tbaa_kinds[] = {metadata_kind("tbaa"), metadata_kind("tbaa.struct")};
    EACH_IN_MODULE(instruction, nam->module) {
        for (size_t i = 0; i < COUNT_OF(tbaa_kinds); i++) LLVMSetMetadata(instruction, tbaa_kinds[i], NULL);
        if (is_empty_assembly(instruction))
            remove_assembly(instruction);
        else if (passes_operand_through(instruction))
            replace(instruction, operand(instruction, 0));
        else if (is_hint(instruction))
            replace(instruction, NULL);
    }
}
