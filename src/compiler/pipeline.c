#include "pipeline.h"

#include "diagnose/diagnose.h"
#include "gpu/fusion/cell_function.h"
#include "gpu/tune/tune.h"
#include "ir/llvm_passes.h"
#include "sanitize/sanitize.h"
#include "transform/transform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void after_pass(const char *call, Module module, clock_t start) {
    const char *name = format("%.*s", (int)strcspn(call, "("), call), *printed = getenv("NAMCC_PRINT_AFTER");
    if (getenv("NAMCC_TIME")) fprintf(stderr, "%9.2f ms  %s\n", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC, name);
    if (printed && equal(printed, name)) LLVMDumpModule(module);
    if (getenv("NAMCC_VERIFY")) verify_module(module, name);
}

static void make_registers(Module module) { run_llvm(module, "globaldce,function(sroa)"); }

/* Unlike sroa, this cannot delete an access that is out of bounds. */
static void promote_scalars(Module module) { run_llvm(module, "globaldce,function(mem2reg)"); }

Module prepare_file(const DeviceJob *job, GlobalList *globals) {
    if (job->checked) keep_value_names();
    Module file = link_sources(job);
    if (!file || !settle_globals(file, job, globals)) return NULL;
    PASS(file, normalize(file));
    PASS(file, call_math_library(file));
    PASS(file, link_library(file, job->library));
    PASS(file, lower_computed_gotos(file));
    PASS(file, match_prototypes(file));
    PASS(file, lower_variadics(file));
    PASS(file, lower_indirect_calls(file));
    if (job->checked)
        PASS(file, promote_scalars(file));
    else if (!job->debugs)
        PASS(file, make_registers(file));
    return file;
}

Module extract_nam(Module file, size_t index) {
    Module module = LLVMCloneModule(file);
    rename_value(LLVMGetNamedFunction(module, format("__nam_entry_%zu", index)), ENTRY);
    EACH_FUNCTION(function, module)
        if (is_entry_wrapper(function)) LLVMSetLinkage(function, LLVMInternalLinkage);
    run_llvm(module, "globaldce");
    EACH_GLOBAL(global, module) {
        if (starts_with(name_of(global), "__nam_arguments_")) rename_value(global, ARGUMENT_BUFFER);
        if (starts_with(name_of(global), "__nam_tile_"))
            rename_value(global, format(TILE_PREFIX "%s", name_of(global)));
    }
    return module;
}

static void enter_and_optimize(Kernel *nam) {
    PASS(nam->module, describe_aliasing(nam));
    PASS(nam->module, anchor_collective_loops(nam));
    PASS(nam->module, keep_cell_source(nam));
    nam->portable = LLVMCloneModule(nam->module);
    PASS(nam->module, build_entry(nam));
    PASS(nam->module, guard_alignment(nam));
    PASS(nam->module, optimize(nam));
}

static Kernel prepare_unchecked(const DeviceJob *job, Module file, GlobalList globals, size_t index) {
    Kernel nam = {&job->nams.at[index], job->library, .module = extract_nam(file, index), .globals = globals,
                  .has_private_globals = job->private_globals};
    if (job->checked || job->debugs) PASS(nam.module, make_registers(nam.module));
    PASS(nam.module, allow_fast_math(&nam));
    PASS(nam.module, mark_fault_sites(&nam));
    PASS(nam.module, mark_host_only_code(&nam));
    PASS(nam.module, inline_calls(&nam));
    PASS(nam.module, plan_globals(&nam, job));
    PASS(nam.module, guard_globals(&nam));
    PASS(nam.module, bind_globals(&nam, false));
    limit_constants(&nam);
    PASS(nam.module, check_collectives(&nam));
    PASS(nam.module, mark_borrow_errors(&nam));
    enter_and_optimize(&nam);
    report_refusals(&nam);
    if (nam.is_refused) return nam;
    PASS(nam.module, initialize_cell_variables(&nam));
    PASS(nam.module, find_effects(&nam));
    return nam;
}

static Kernel prepare_checked(const Kernel *unchecked, Module module) {
    Kernel nam = {unchecked->signature,
                  unchecked->library,
                  module,
                  .flags = unchecked->flags & NAM_IS_COLLECTIVE,
                  .globals = unchecked->globals,
                  .has_private_globals = unchecked->has_private_globals};
    PASS(module, allow_fast_math(&nam));
    PASS(module, mark_fault_sites(&nam));
    PASS(module, simplify_calls(&nam));
    PASS(module, mark_host_only_code(&nam));
    PASS(module, guard_globals(&nam));
    PASS(module, bind_globals(&nam, true));
    PASS(module, expose_arguments(&nam));
    PASS(module, pin_objects(&nam));
    PASS(module, fail_at_refusals(&nam));
    PASS(module, inline_calls(&nam));
    PASS(module, unpin_objects(&nam));
    PASS(module, check_accesses(&nam));
    enter_and_optimize(&nam);
    PASS(module, initialize_cell_variables(&nam));
    PASS(module, find_effects(&nam));
    adopt_borrows(&nam, unchecked);
    return nam;
}

Kernel prepare_nam(const DeviceJob *job, Module file, GlobalList globals, size_t index) {
    Kernel nam = prepare_unchecked(job, file, globals, index);
    if (!job->checked || nam.is_refused) return nam;
    LLVMDisposeModule(nam.module);
    return prepare_checked(&nam, extract_nam(file, index));
}

/* Tidies what lowering has added. None of these passes copies a block or makes an irreducible loop. */
static void tidy(Module module) {
    run_llvm(module, "function(sroa,early-cse," INSTCOMBINE ",simplifycfg,loop-mssa(licm),adce," SCALARIZER ")");
}

static void fold(Module module) { run_llvm(module, "globaldce,function(instsimplify,early-cse,adce)"); }

void lower_for_gpu(Kernel *nam) {
    PASS(nam->module, drop_race_events(nam));
    PASS(nam->module, tune_loops(nam));
    PASS(nam->module, relax_atomics(nam));
    PASS(nam->module, mark_busy_waits(nam));
    PASS(nam->module, call_exact_arithmetic(nam));
    PASS(nam->module, inline_calls(nam));
    PASS(nam->module, simplify_calls(nam));
    PASS(nam->module, lower_dynamic_frames(nam));
    PASS(nam->module, merge_recursion(nam));
    PASS(nam->module, roll_calls(nam));
    PASS(nam->module, merge_large_functions(nam));
    PASS(nam->module, start_stack(nam));
    PASS(nam->module, lower_faults(nam));
    PASS(nam->module, gather_barriers(nam));
    PASS(nam->module, add_driver_checks(nam));
    PASS(nam->module, tidy(nam->module));
    PASS(nam->module, split_addresses(nam));
    PASS(nam->module, expand_memory_intrinsics(nam));
    PASS(nam->module, expand_atomics(nam));
    PASS(nam->module, expand_intrinsics(nam));
    PASS(nam->module, hide_trip_counts(nam));
    PASS(nam->module, legalize(nam));
    PASS(nam->module, fold(nam->module));
    PASS(nam->module, hoist_arguments(nam));
}

Variant lower_variant(const Kernel *nam, uint32_t features, unsigned slot_align) {
    Variant code = {*nam, features, slot_align, .tile_bytes = 0};
    Module module = code.nam.module = LLVMCloneModule(nam->module);
    PASS(module, raise_alignment(&code));
    PASS(module, expand_float_adds(&code));
    PASS(module, place_objects(&code));
    PASS(module, vectorize_accesses(&code));
    return code;
}
