/* Chooses which executors a nam gets, and gathers them. */
#include "cpu/executor.h"

#include "support/workers.h"
#include "transform/contraction.h"

#include <string.h>

/* src/runtime/cpu/host.c tests for these. An AVX2 gang fills two registers, which hides latencies. */
#define AVX2 "+avx2,+fma,+f16c,+bmi,+bmi2,+popcnt,+fast-gather"
#define AVX512 AVX2 ",+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd,+evex512"

static const InstructionSet instruction_sets[] = {
    {NAM_EXECUTOR_SCALAR, "x86_64", "scalar", AVX2, .lanes = 1, .has_fma = true},
    {NAM_EXECUTOR_VECTOR, "x86_64", "avx2", AVX2, .lanes = 16, .registers = 16, .register_bytes = 32, .has_fma = true,
     .has_gathers = true},
    {NAM_EXECUTOR_AVX512, "x86_64", "avx512", AVX512, .lanes = 16, .registers = 32, .register_bytes = 64,
     .has_fma = true, .has_gathers = true, .has_mask_registers = true},
    {NAM_EXECUTOR_BASELINE, "aarch64", "baseline", "", .lanes = 1, .has_fma = true},
    {NAM_EXECUTOR_VECTOR, "aarch64", "neon", "+neon", .lanes = 16, .registers = 32, .register_bytes = 16,
     .has_fma = true},
    {NAM_EXECUTOR_BASELINE, "", "baseline", "", .lanes = 1},
    {NAM_EXECUTOR_DEBUG, "", "debug", "", .lanes = 1},
};

/* In instructions. A larger nam has only the baseline executor. */
enum { MOST_FOR_MORE_EXECUTORS = 12000 };

Executor new_executor(Kernel nam) {
    nam.properties |= PROPERTY_BIT(EXECUTOR);
    return (Executor){.nam = nam, .info.lanes = 1};
}

Executor clone_executor(const Executor *code) {
    Executor copy = *code;
    copy.nam = new_executor(clone_kernel(&code->nam, NULL)).nam;
    return copy;
}

/* The baseline calls the C library for what newer processors do in one instruction. */
static bool gains_from_scalar_instructions(const Kernel *nam) {
    EACH_IN_MODULE(call, nam->module) {
        bool is_of_floats = starts_with(callee_name(call), "llvm.") && is_float(type_of(call));
        if (is_of_floats || is_llvm_intrinsic(call, "ctpop") || type_of(call) == f16) return true;
    }
    return may_contract(nam->module);
}

static const InstructionSet *instruction_set_for(Module module, unsigned kind) {
    for (const InstructionSet *isa = instruction_sets; isa < instruction_sets + COUNT_OF(instruction_sets); isa++)
        if (isa->kind == kind && starts_with(LLVMGetTarget(module), isa->architecture)) return isa;
    return NULL;
}

/* Checked cells run one by one, so that they finish their reports, and meet the same race first on every processor. */
static bool is_worth_building(Executor *code, unsigned kind) {
    const Kernel *nam = &code->nam;
    code->isa = instruction_set_for(nam->module, kind);
    if (!code->isa || kind == NAM_EXECUTOR_BASELINE || kind == NAM_EXECUTOR_DEBUG) return code->isa;
    if (nam->flags & NAM_IS_CHECKED || module_size(nam->module) > MOST_FOR_MORE_EXECUTORS) return false;
    return kind == NAM_EXECUTOR_SCALAR ? gains_from_scalar_instructions(nam) : !code->must_be_scalar;
}

/* A module is built for one machine, which names the instruction sets that it would choose among. Its baseline is the
 * scalar executor, if there is one. */
bool select_instruction_set(Executor *code, unsigned kind) {
    StringList named = code->nam.job->executors;
    if (named.count && kind == NAM_EXECUTOR_BASELINE && select_instruction_set(code, NAM_EXECUTOR_SCALAR)) return false;
    if (!is_worth_building(code, kind)) return false;
    return !named.count || kind == NAM_EXECUTOR_BASELINE || kind == NAM_EXECUTOR_DEBUG ||
           holds_for_any(equal, code->isa->name, named.at, named.count);
}

void collect_results(Executor *code, CpuCode *result) {
    result->sites = code->nam.sites;
    result->may_overflow |= (code->nam.flags & NAM_GROWS_STACK) || (code->info.flags & NAM_EXECUTOR_RECURSES);
    EACH_GLOBAL(global, code->nam.module)
        if (starts_with(name_of(global), EXECUTOR_PREFIX))
            result->symbols[NAM_EXECUTOR_DEBUG] = format("%s", name_of(global));
    result->bitcode = code->output;
    LLVMDisposeModule(code->nam.module);
}

void finish_executors(CpuCode *codes, size_t count) {
    finish_workers();
    for (CpuCode *code = codes; code < codes + count; code++) {
        for (unsigned kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
            const char *symbol = code->assembly[kind].count ? strstr(code->assembly[kind].at, EXECUTOR_PREFIX) : NULL;
            if (symbol) code->symbols[kind] = format("%.*s", (int)strcspn(symbol, "\n"), symbol);
        }
        if (!code->symbols[NAM_EXECUTOR_BASELINE])
            code->symbols[NAM_EXECUTOR_BASELINE] = code->symbols[NAM_EXECUTOR_SCALAR];
    }
}
