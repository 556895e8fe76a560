/* Runs LLVM's code generator. An executor joins the host's compilation as assembly. So it lands in the one object file
 * whatever the user asked for, -S and link-time optimisation included, and the user's -O and -march do not affect it.
 */
#include "cpu/executor.h"

#include "analysis/code_metrics.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

#include <inttypes.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

/* In instructions. Beyond this, the code generator's slower passes are left out. */
enum { LARGE_EXECUTOR = 20000 };

/* In one function. Beyond these, only the fast instruction selector and register allocator take linear time. */
enum { MOST_INSTRUCTIONS = 20000, MOST_BRANCHES = 2000, MOST_CARRIED = 256 };

Value opaque_copy(Value value) {
    static const char constraints[] = "=r,0";
    Type own = type_of(value), type = LLVMFunctionType(own, &own, 1, false);
    Value nothing =
        LLVMGetInlineAsm(type, "", 0, constraints, strlen(constraints), false, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(builder(), type, nothing, &value, 1, "");
}

/* The vectoriser keeps to limits of its own. */
static LLVMCodeGenOptLevel optimization_level(const Executor *code) {
    CodeMetrics most = measure_module(code->nam.module);
    bool is_huge =
        most.instructions > MOST_INSTRUCTIONS || most.branches > MOST_BRANCHES || most.most_carried > MOST_CARRIED;
    if (is_huge && code->info.lanes == 1) return LLVMCodeGenLevelNone;
    return module_size(code->nam.module) > LARGE_EXECUTOR ? LLVMCodeGenLevelLess : LLVMCodeGenLevelDefault;
}

static LLVMTargetMachineRef create_machine(const Executor *code) {
    set_llvm_option("-enable-misched=false"); /* It takes a fifth of the time, and processors reorder by themselves. */
    /* In LLVM 19, this pass discards the status of the store-exclusive in a floating-point atomic update. */
    if (!is_x86(code->nam.module)) set_llvm_option("-aarch64-enable-dead-defs=false");
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    const char *triple = LLVMGetTarget(code->nam.module);
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) bug("no code generator for %s: %s", triple, message);
    return LLVMCreateTargetMachine(target, triple, "", code->isa->features, optimization_level(code), LLVMRelocPIC,
                                   LLVMCodeModelDefault);
}

static void make_local(Value global) {
    if (ends_with(name_of(global), HASH_MARK)) return;
    rename_value(global, format("%s." HASH_MARK, name_of(global)));
    LLVMSetSection(global, "");
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMIsAFunction(global) ? LLVMInternalLinkage : LLVMPrivateLinkage);
}

static void prepare_symbols(Module module) {
    LLVMSetModuleInlineAsm2(module, "", 0);
    EACH_GLOBAL(global, module)
        if (!LLVMIsDeclaration(global)) make_local(global);
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        make_local(function);
        remove_attribute(function, LLVMAttributeFunctionIndex, "no-jump-tables");
        LLVMAddTargetDependentFunctionAttr(function, "tune-cpu", "generic");
    }
}

/* LLVM can align the vectors that it spills only if it has set a frame pointer aside beforehand. */
static void allow_aligned_spills(Module module) {
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function)) LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
}

static bool is_directive(const char *line, const char *name) { return line[0] == '\t' && starts_with(line + 1, name); }

/* Rewrites assembly, other than its string data. Drops the directives that only the host's own code may have. */
static Buffer replace_in_code(Buffer text, const char *old, const char *new) {
    Buffer out = {0};
    for (char *line; (line = strsep(&text.at, "\n"));) {
        if (is_directive(line, ".file") || is_directive(line, ".ident") || is_directive(line, ".addrsig")) continue;
        for (char *found; !is_directive(line, ".asci") && (found = strstr(line, old)); line = found + strlen(old))
            buffer_printf(&out, "%.*s%s", (int)(found - line), line, new);
        buffer_printf(&out, "%s\n", line);
    }
    return out;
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
        if (which && which != INTRINSIC_RACE_EVENT && LLVMGetFirstUse(function))
            bug("no pass has lowered %s", name_of(function));
    }
}

static const char *hash_of(Buffer code) {
    return format("%016" PRIx64, fold_hash(hash_bytes(HASH_START, code.at, code.count)));
}

/* For debuggers. The host's compilation generates the code, and so describes it, but does not optimise it. */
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

/* This assembly can stand at the top level of any C file, even twice. All its symbols hold a hash of the code,
 * including the local labels, since the file has other executors. finish_executors reads its first line. */
void emit_assembly(Kernel *nam) {
    Executor *code = executor_of(nam);
    Module module = nam->module;
    verify_executor(nam);
    prepare_symbols(module);
    if (code->info.lanes > 1) allow_aligned_spills(module);
    LLVMMemoryBufferRef written;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(create_machine(code), module, LLVMAssemblyFile, &message, &written))
        bug("cannot generate code for %s: %s", code->isa->name, message);

    Buffer text = {0};
    buffer_printf(&text, ".ifndef " EXECUTOR_SYMBOL "\n.pushsection .text\n");
    if (is_x86(module)) buffer_printf(&text, ".att_syntax\n"); /* in spite of -masm=intel */
    buffer_printf(&text, "%s.popsection\n.endif\n",
                  replace_in_code(take_contents(written), ".L", ".L" HASH_MARK "_").at);
    code->output = replace_in_code(text, HASH_MARK, hash_of(text));
}
