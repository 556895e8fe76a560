/* Chooses which executors a nam gets, and gathers them. */
#include "cpu/executors.h"

#include "cpu/codegen.h"
#include "cpu/jobs.h"

#include <string.h>

/* In instructions. A larger nam has only the baseline executor. */
enum { MOST_FOR_MORE_EXECUTORS = 12000 };

Executor new_executor(Kernel nam) {
    nam.properties |= PROPERTY_BIT(EXECUTOR);
    return (Executor){.nam = nam, .facts.lanes = 1};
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
    return nam->signature->is_fast;
}

/* Checked cells run one by one, so that they finish their reports, and meet the same race first on every processor. */
bool select_instruction_set(Executor *code, unsigned kind) {
    const Kernel *nam = &code->nam;
    code->isa = find_instruction_set(nam->module, kind);
    code->facts.flags &= ~(uint64_t)NAM_EXECUTOR_NEEDS_LANES;
    if (!code->isa || code->isa->lanes == 1) return code->isa;
    if (!gains_from_scalar_instructions(nam)) code->facts.flags |= NAM_EXECUTOR_NEEDS_LANES;
    return !code->must_be_scalar && !(nam->flags & NAM_IS_CHECKED) &&
           module_size(nam->module) <= MOST_FOR_MORE_EXECUTORS;
}

bool gains_without_vectors(const Executor *code) {
    return code->isa->kind != NAM_EXECUTOR_AVX512 && !(code->facts.flags & NAM_EXECUTOR_NEEDS_LANES);
}

void collect_results(Executor *code, CpuCode *result) {
    result->sites = code->nam.sites;
    result->may_overflow |= (code->nam.flags & NAM_GROWS_STACK) != 0;
    EACH_GLOBAL(global, code->nam.module)
        if (starts_with(name_of(global), EXECUTOR_PREFIX))
            result->symbols[NAM_EXECUTOR_DEBUG] = format("%s", name_of(global));
    result->bitcode = code->output;
    LLVMDisposeModule(code->nam.module);
}

/* Data may spell the mark too. */
static Buffer fill_in_hash(Buffer text, const char *hash) {
    Buffer out = {0};
    for (char *rest = text.at, *line; (line = strsep(&rest, "\n"));) {
        for (char *mark; !starts_with(line, "\t.asci") && (mark = strstr(line, HASH_MARK));
             line = mark + strlen(HASH_MARK))
            buffer_printf(&out, "%.*s%s", (int)(mark - line), line, hash);
        buffer_printf(&out, "%s\n", line);
    }
    return out;
}

void finish_executors(CpuCode *codes, size_t count) {
    finish_jobs();
    for (CpuCode *code = codes; code < codes + count; code++) {
        for (unsigned kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
            if (!code->assembly[kind].count) continue;
            const char *hash = hash_of(code->assembly[kind]);
            code->assembly[kind] = fill_in_hash(code->assembly[kind], hash);
            code->symbols[kind] = format(EXECUTOR_PREFIX "%s", hash);
        }
    }
}
