/* The way from a nam to its executors, as lists of passes. The part that they share runs here; each instruction set
 * then has a job of its own, while namcc goes on with the GPU's code. */
#include "cpu/executors.h"

#include "analysis/calls.h"
#include "cpu/jobs.h"
#include "cpu/targets.h"
#include "cpu/vectorize/vectorize.h"
#include "diagnose/diagnose.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "pipeline.h"
#include "transform/transform.h"

#include <inttypes.h>
#include <string.h>

/* In instructions. A larger nam has only the baseline executor. */
enum { MOST_FOR_MORE_EXECUTORS = 12000 };

static void lower_for_cpu(Kernel *nam) {
    PASS(nam->module, build_cpu_entry(nam));
    PASS(nam->module, optimize(nam));
    PASS(nam->module, mark_busy_waits(nam));
    PASS(nam->module, build_cpu_entry(nam));
    PASS(nam->module, drop_host_only_code(nam));
    PASS(nam->module, initialize_cell_variables(nam));
    PASS(nam->module, simplify_calls(nam));
    PASS(nam->module, lower_dynamic_frames(nam));
    PASS(nam->module, merge_recursion(nam));
    if (nam->flags & NAM_IS_COLLECTIVE) PASS(nam->module, inline_collectives(nam));
    PASS(nam->module, start_cpu_stack(nam));
}

static uint64_t count_steps(Value entry) {
    FlowGraph flow = flow_graph_of(entry);
    NodeGroups components = find_components(&flow.graph);
    EACH(component, components)
        if (is_cycle(&flow.graph, *component)) return 0;
    uint64_t steps = 0;
    EACH_IN_FUNCTION(instruction, entry) {
        int64_t bytes = 0;
        if (defined_callee(instruction)) return 0;
        if (is_memory_intrinsic(instruction) && !integer_constant(operand(instruction, 2), &bytes)) return 0;
        steps += 1 + (uint64_t)bytes / 8;
    }
    return steps;
}

#define SIMPLIFY "function(mem2reg,instsimplify,early-cse,simplifycfg)"
#define HOIST "function(loop-mssa(licm),adce)"
#define INLINE "always-inline,globaldce"

/* What is hoisted out of a loop over few gangs would mostly not be needed. */
static void tidy_executor(const Executor *code) {
    run_llvm(code->nam.module, has_few_gangs(code) ? SIMPLIFY ",function(slsr,early-cse)," HOIST "," INLINE
                                                   : INLINE "," SIMPLIFY "," HOIST);
}

/* The baseline calls the C library for what newer processors do in one instruction. */
static bool gains_from_scalar_instructions(const Kernel *nam) {
    EACH_IN_MODULE(call, nam->module) {
        bool is_of_floats = starts_with(callee_name(call), "llvm.") && is_float(type_of(call));
        if (is_of_floats || is_intrinsic(call, "ctpop") || type_of(call) == f16) return true;
    }
    return nam->signature->is_fast;
}

/* Empty if the executor would be no better than a lesser one. */
static Buffer build_executor(void *argument) {
    Executor *code = argument;
    bool needs_lanes = code->target->lanes > 1 && !gains_from_scalar_instructions(&code->nam);
    if (needs_lanes) code->facts.flags |= NAM_EXECUTOR_NEEDS_LANES;
    if (code->target->lanes == 1 || !vectorize(code)) {
        if (code->target->kind == NAM_EXECUTOR_AVX512 || needs_lanes) return (Buffer){0};
        PASS(code->nam.module, bind_to_row(code));
    }
    Module module = code->nam.module;
    PASS(module, finish_gangs(code));
    PASS(module, build_row_function(code));
    PASS(module, tidy_executor(code));
    verify_module(module, code->target->name);
    Buffer text;
    PASS(module, text = write_assembly(code));
    return text;
}

static void adopt_sites(Kernel *nam, const Kernel *copy) {
    nam->sites = copy->sites;
    if (copy->flags & NAM_GROWS_STACK) nam->flags |= NAM_MAY_FAULT;
}

void start_executors(Kernel *nam, CpuCode *code) {
    Executor shared = {.nam = *nam, .facts.lanes = 1};
    shared.nam.module = nam->portable;
    lower_for_cpu(&shared.nam);
    ValueList waits = calls_to(shared.nam.module, WAIT);
    EACH(wait, waits) replace(*wait, NULL);
    PASS(shared.nam.module, count_in_tallies(&shared));
    adopt_sites(nam, &shared.nam);
    shared.facts.steps = count_steps(entry_of(&shared.nam));

    size_t size = module_size(shared.nam.module);
    for (unsigned kind = 0; kind <= (size <= MOST_FOR_MORE_EXECUTORS ? NAM_EXECUTOR_AVX512 : 0); kind++) {
        shared.target = find_target(shared.nam.module, kind);
        /* Cells that run one by one release their locks, finish their reports, and meet the same race first on every
         * processor. */
        if (shared.target && shared.target->lanes > 1 && (waits.count || (nam->flags & NAM_IS_CHECKED))) continue;
        if (shared.target) start_job(build_executor, &shared, &code->assembly[kind]);
    }
}

/* FNV-1a. */
static const char *hash_of(Buffer text) { return format("%016" PRIx64, hash_bytes(HASH_START, text.at, text.count)); }

static void lower_for_debugger(Kernel *nam) {
    PASS(nam->module, allow_fast_math(nam));
    PASS(nam->module, mark_fault_sites(nam));
    PASS(nam->module, mark_host_only_code(nam));
    PASS(nam->module, bind_globals(nam, false));
    PASS(nam->module, inline_collectives(nam));
    PASS(nam->module, build_cpu_entry(nam));
    PASS(nam->module, drop_host_only_code(nam));
    PASS(nam->module, initialize_cell_variables(nam));
    PASS(nam->module, simplify_calls(nam));
    PASS(nam->module, lower_dynamic_frames(nam));
    PASS(nam->module, limit_recursion(nam));
    PASS(nam->module, start_cpu_stack(nam));
}

void add_debug_executor(Kernel *nam, Module source, CpuCode *code) {
    Executor debug = {.nam = *nam, .target = find_target(source, NAM_EXECUTOR_DEBUG), .facts.lanes = 1};
    debug.nam.module = source;
    lower_for_debugger(&debug.nam);
    adopt_sites(nam, &debug.nam);
    if (fits_debug_executor(&debug.nam)) {
        PASS(source, bind_to_row(&debug));
        PASS(source, finish_gangs(&debug));
        PASS(source, build_row_function(&debug));
        run_llvm(source, "globaldce");
        verify_module(source, debug.target->name);
        code->symbols[NAM_EXECUTOR_DEBUG] =
            format(EXECUTOR_PREFIX "%s", hash_of(write_bitcode(&debug, EXECUTOR_SYMBOL)));
        code->bitcode = write_bitcode(&debug, code->symbols[NAM_EXECUTOR_DEBUG]);
    }
    LLVMDisposeModule(source);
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
