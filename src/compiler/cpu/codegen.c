/* An executor travels as assembly in the host's compilation. So it lands in the one object file whatever the user asked
 * for, -S and link-time optimisation included, and the user's -O and -march have no say in it. */
#include "cpu/codegen.h"

#include "cpu/effort.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/bug.h"

#include <inttypes.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

/* src/runtime/cpu/host.c tests for these. AVX2 takes two registers' worth of cells, which hides latencies. */
#define AVX2 "+avx2,+fma,+f16c,+bmi,+bmi2,+popcnt,+fast-gather"
#define AVX512 AVX2 ",+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd,+evex512"

static const InstructionSet instruction_sets[NAM_EXECUTOR_KINDS] = {
    {NAM_EXECUTOR_BASELINE, "baseline", "", .lanes = 1},
    {NAM_EXECUTOR_AVX2, "avx2", AVX2, .lanes = 16, .registers = 16, .register_bytes = 32},
    {NAM_EXECUTOR_AVX512, "avx512", AVX512, .lanes = 16, .registers = 32, .register_bytes = 64,
     .has_mask_registers = true},
    {NAM_EXECUTOR_DEBUG, "debug", "", .lanes = 1},
};

static bool is_x86(Module module) { return starts_with(LLVMGetTarget(module), "x86_64"); }

const InstructionSet *find_instruction_set(Module module, unsigned kind) {
    return !instruction_sets[kind].features[0] || is_x86(module) ? &instruction_sets[kind] : NULL;
}

Value opaque_copy(Value value) {
    static const char constraints[] = "=r,0";
    Type own = type_of(value), type = LLVMFunctionType(own, &own, 1, false);
    Value nothing =
        LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder(), type, nothing, &value, 1, "");
}

static LLVMTargetMachineRef create_machine(const Executor *code) {
    set_llvm_option("-enable-misched=false"); /* It takes a fifth of the time, and processors reorder by themselves. */
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    const char *triple = LLVMGetTarget(code->nam.module);
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) bug("no code generator for %s: %s", triple, message);
    return LLVMCreateTargetMachine(target, triple, "", code->isa->features, limit_effort(code), LLVMRelocPIC,
                                   LLVMCodeModelDefault);
}

static void set_string_attribute(Value function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context, key, (unsigned)strlen(key), value, (unsigned)strlen(value)));
}

static void make_own(Value global) {
    if (ends_with(name_of(global), HASH_MARK)) return;
    const char *name = format("%s." HASH_MARK, name_of(global));
    LLVMSetValueName2(global, name, strlen(name));
    LLVMSetSection(global, "");
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMIsAFunction(global) ? LLVMInternalLinkage : LLVMPrivateLinkage);
}

static void prepare_symbols(Module module) {
    LLVMSetModuleInlineAsm2(module, "", 0);
    EACH_GLOBAL(global, module)
        if (!LLVMIsDeclaration(global)) make_own(global);
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        make_own(function);
        remove_attribute(function, LLVMAttributeFunctionIndex, "no-jump-tables");
        set_string_attribute(function, "tune-cpu", "generic");
    }
}

static bool is_directive(const char *line, const char *name) { return line[0] == '\t' && starts_with(line + 1, name); }

/* The assembler's local labels are local only to the whole file, which has other executors and the host's code. */
static void append_line(Buffer *out, const char *line) {
    if (is_directive(line, ".file") || is_directive(line, ".ident") || is_directive(line, ".addrsig")) return;
    for (const char *label; !is_directive(line, ".asci") && (label = strstr(line, ".L")); line = label + 2)
        buffer_printf(out, "%.*s.L" HASH_MARK "_", (int)(label - line), line);
    buffer_printf(out, "%s\n", line);
}

static Buffer take_contents(LLVMMemoryBufferRef written) {
    Buffer contents = {0};
    buffer_append(&contents, LLVMGetBufferStart(written), LLVMGetBufferSize(written));
    LLVMDisposeMemoryBuffer(written);
    return contents;
}

/* An intrinsic that was left would reach the user as an undefined symbol. */
static void verify_executor(const Kernel *nam) {
    verify_module(nam->module, "the passes for a CPU");
    EACH_FUNCTION(function, nam->module) {
        Intrinsic which = LLVMIsDeclaration(function) ? intrinsic_named(name_of(function)) : NO_INTRINSIC;
        if (which && which != INTRINSIC_WATCH && LLVMGetFirstUse(function))
            bug("no pass has lowered %s", name_of(function));
    }
}

const char *hash_of(Buffer code) { return format("%016" PRIx64, hash_bytes(HASH_START, code.at, code.count)); }

/* No optimiser will touch this bitcode. */
void emit_bitcode(Kernel *nam) {
    Module module = nam->module;
    run_llvm(module, "globaldce");
    verify_executor(nam);
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        add_attribute(function, "noinline");
        add_attribute(function, "optnone");
    }
    prepare_symbols(module);
    LLVMSetSourceFileName(module, "", 0);
    const char *hash = hash_of(take_contents(LLVMWriteBitcodeToMemoryBuffer(module)));
    rename_value(LLVMGetNamedGlobal(module, EXECUTOR_SYMBOL), format(EXECUTOR_PREFIX "%s", hash));
    executor_of(nam)->output = take_contents(LLVMWriteBitcodeToMemoryBuffer(module));
}

/* This assembly can stand at the top level of any C file, even twice. HASH_MARK is in all its symbols. */
void emit_assembly(Kernel *nam) {
    Executor *code = executor_of(nam);
    Module module = nam->module;
    verify_executor(nam);
    prepare_symbols(module);
    LLVMMemoryBufferRef written;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(create_machine(code), module, LLVMAssemblyFile, &message, &written))
        bug("cannot generate code for %s: %s", code->isa->name, message);

    Buffer text = take_contents(written), out = {0};
    buffer_printf(&out, ".ifndef " EXECUTOR_SYMBOL "\n.pushsection .text\n");
    if (is_x86(module)) buffer_printf(&out, ".att_syntax\n"); /* in spite of -masm=intel */
    for (char *line; (line = strsep(&text.at, "\n"));) append_line(&out, line);
    buffer_printf(&out, ".popsection\n.endif\n");
    code->output = out;
}
