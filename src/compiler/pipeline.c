/* Every pass of every target, in order. kernel/passes.def says what each needs and leaves, and in which folder it is.
 *
 *     file ── nam ─┬─ optimised for a GPU ─┬─ lowered ──────────── variants ── SPIR-V
 *                  │                       └─ coarsened, lowered ── variants ── SPIR-V
 *                  ├─ optimised for matrix units, lowered ───── variants ── SPIR-V
 *                  ├─ cell function, lowered ───────────────────────────────── SPIR-V
 *                  └─ optimised for a CPU ── for each instruction set: vector or scalar gangs ── assembly
 *
 * compile.c calls the public functions. RUN does nothing to a kernel that an earlier pass has abandoned. */
#include "pipeline.h"

#include "abi/matrix_units.h"
#include "cpu/vectorize/vectorize.h"
#include "pass_manager.h"
#include "support/workers.h"
#include "transform/contraction.h"

/* ---- All targets ---- */

static void prepare_linked_file(Kernel *file) {
    RUN(file, classify_globals);
    RUN(file, mark_nounroll_pragmas, normalize, call_math_library, link_library);
    /* Give every call its callee's own parameters. */
    RUN(file, lower_computed_gotos, match_prototypes, lower_variadics, lower_long_jumps, list_callees);
    /* Checks and debuggers need the source's variables. */
    if (file->job->checked) RUN(file, promote_scalars);
    if (!file->job->checked && !file->job->debugs) RUN(file, promote_locals);
}

void link_file(Kernel *file) { RUN(file, declare_tile_variables, link_sources); }

void prepare_file(Kernel *file) {
    link_file(file);
    prepare_linked_file(file);
}

Kernel isolate_nam(const Kernel *file) {
    Kernel nam = clone_kernel(file, NULL);
    RUN(&nam, extract_nam, lower_indirect_calls);
    return nam;
}

static Kernel prepare_nam(const Kernel *file) {
    Kernel nam = isolate_nam(file);
    if (!(nam.properties & PROPERTY_BIT(REGISTERS))) RUN(&nam, promote_locals);
    RUN(&nam, allow_fast_math, mark_fault_sites, mark_host_only_code, pair_sines, inline_calls);
    /* Globals become arguments, constants, or variables of the cell. */
    RUN(&nam, plan_globals, mark_global_writes, bind_globals, limit_constants, check_mappings);
    /* These judge the source's structure, before the optimiser moves it. */
    RUN(&nam, find_collectives, check_collectives, mark_borrow_errors, mark_stored_comparisons);
    RUN(&nam, describe_aliasing, protect_collective_loops);
    return nam;
}

/* The nam's source again, with the signature that its first compilation has worked out. */
static Kernel restart_nam(const Kernel *file, const Kernel *first, const Target *target) {
    Kernel nam = clone_kernel(file, target);
    RUN(&nam, extract_nam, lower_indirect_calls);
    nam.signature = first->signature;
    nam.flags = first->flags & (NAM_IS_COLLECTIVE | NAM_NEEDS_SUBGROUP_ROWS);
    nam.properties |= PROPERTY_BIT(GLOBALS_PLANNED) | PROPERTY_BIT(COLLECTIVES);
    return nam;
}

static Kernel prepare_checked_nam(const Kernel *file, const Kernel *unchecked) {
    Kernel nam = restart_nam(file, unchecked, NULL);
    nam.unchecked = unchecked;
    nam.flags |= NAM_IS_CHECKED;
    RUN(&nam, allow_fast_math, mark_fault_sites, simplify_calls, mark_host_only_code, mark_global_writes, bind_globals);
    RUN(&nam, expose_arguments, mark_escapes, fail_at_errors, inline_calls, unmark_escapes, check_mappings,
        check_accesses);
    RUN(&nam, describe_aliasing, protect_collective_loops);
    return nam;
}

static void run_optimizer(Kernel *nam) {
    RUN(nam, plan_unrolling, inline_library_calls, budget_unrolling, optimize, count_pointer_loops, lower_bfloat);
}

static AnalyzedNam analyze(const Kernel *file, Kernel nam) {
    Kernel optimized = clone_kernel(&nam, &gpu_target);
    RUN(&optimized, plan_fusion, find_space_reads, unify_latches, unroll_stages, build_entry, guard_alignment);
    run_optimizer(&optimized);
    RUN(&optimized, report_errors, initialize_cell_variables, find_effects);
    if (nam.unchecked) RUN(&optimized, adopt_access_rights);

    nam.has_errors = optimized.has_errors;
    nam.flags = optimized.flags;
    nam.slot_flags = optimized.slot_flags;
    nam.slot_partners = optimized.slot_partners;
    nam.properties |= PROPERTY_BIT(EFFECTS);
    return (AnalyzedNam){file, nam, optimized};
}

/* --checked changes neither which nams are accepted nor what they may borrow, so both are decided without it. */
AnalyzedNam analyze_nam(const Kernel *file) {
    AnalyzedNam plain = analyze(file, prepare_nam(file));
    if (!file->job->checked || plain.portable.has_errors || plain.optimized.awaits_link) return plain;
    AnalyzedNam checked = analyze(file, prepare_checked_nam(file, &plain.portable));
    checked.portable.unchecked = checked.optimized.unchecked = NULL;
    LLVMDisposeModule(plain.portable.module);
    LLVMDisposeModule(plain.optimized.module);
    return checked;
}

/* ---- OpenMP's target regions, each form of which becomes a file with one nam ---- */

void prepare_regions(Kernel *file) { RUN(file, mark_argument_copies, lower_tasks, mark_constructs, mark_shared_loops); }

Kernel isolate_region(const Kernel *file) {
    Kernel region = clone_kernel(file, NULL);
    RUN(&region, inline_constructs, share_arguments, mark_carried_state);
    return region;
}

Kernel prepare_form(const Kernel *region, struct RegionForm *plan) {
    Kernel form = clone_kernel(region, NULL);
    form.form = plan;
    RUN(&form, share_team_variables, lower_region, cut_into_rows, inline_openmp_library);
    RUN(&form, guard_serial_code, split_iteration, build_region_entry);
    prepare_linked_file(&form);
    return form;
}

/* ---- GPUs ---- */

static void lower_for_gpu(Kernel *nam) {
    /* Tune loops while a division is one instruction, and then spell out the arithmetic that GPUs lack. */
    RUN(nam, drop_race_events, unroll_loops, pipeline_loads, relax_atomics, mark_busy_waits);
    RUN(nam, lower_wide_integers, call_exact_arithmetic);
    RUN(nam, expose_guards, merge_guards, restore_lone_roots, inline_calls);
    /* SPIR-V has no stack and no recursion, and drivers inline every call. */
    RUN(nam, simplify_calls, lower_dynamic_frames, merge_recursion, reroll_calls, merge_large_functions);
    /* A cell that fails or waits must still meet its tile at each barrier. */
    RUN(nam, start_gpu_stack, lower_faults, unify_barriers);
    if (nam->target != &cell_function_target) RUN(nam, add_driver_checks);
    RUN(nam, tidy_lowered, lower_bfloat, align_copies);
    /* Leave only the types and operations that SPIR-V has. */
    RUN(nam, expand_memory_intrinsics, expand_atomics, expand_intrinsics, hide_trip_counts, legalize, tidy_legalized);
    RUN(nam, classify_accesses, narrow_barriers);
    if (nam->unit_side) RUN(nam, settle_parts);
}

/* The passes that depend on what a variant assumes of the arguments and the device. */
static void lower_variant(Variant *code) {
    RUN(&code->nam, narrow_addresses, raise_alignment, widen_loads);
    RUN(&code->nam, expand_float_adds, place_objects, offer_tile_memory);
    RUN(&code->nam, push_arguments, hint_unrolling, vectorize_accesses, tidy_variant, pack_byte_dots);
}

static VariantList compile_variants(Kernel *nam) {
    lower_for_gpu(nam);
    if (nam->is_abandoned) return (VariantList){0};
    VariantList variants = plan_variants(nam, is_enabled(nam->job, narrow_addresses));
    EACH(code, variants) lower_variant(code);
    drop_useless_variants(&variants);
    EACH(code, variants) RUN(&code->nam, emit_spirv);
    return variants;
}

static void add_coarse_variants(const Kernel *nam, Coarsening how, VariantList *all) {
    Kernel coarse = clone_kernel(nam, NULL);
    coarse.coarsening = how;
    RUN(&coarse, coarsen, privatize_atomics);
    VariantList variants = compile_variants(&coarse);
    EACH(code, variants) PUSH(*all, *code);
    LLVMDisposeModule(coarse.module);
}

/* The nam again, with its fragments on matrix units. It must agree with the plain form on what the descriptor says. */
static void add_unit_variants(AnalyzedNam *analyzed, uint32_t side, VariantList *all) {
    Kernel nam = clone_kernel(&analyzed->portable, &gpu_target), *plain = &analyzed->optimized;
    nam.unit_side = side;
    RUN(&nam, unify_latches, build_entry, guard_alignment, unroll_fragment_loops);
    run_optimizer(&nam);
    RUN(&nam, prove_part_alignments, initialize_cell_variables, settle_fast_math);
    nam.is_abandoned |= calls_to(nam.module, INTRINSIC_ERROR).count;
    VariantList variants = compile_variants(&nam);
    if (nam.sites.count <= plain->sites.count)
        EACH(code, variants) PUSH(*all, *code);
    plain->flags |= nam.flags;
    LLVMDisposeModule(nam.module);
}

static VariantList compile_cell_function(const Kernel *portable) {
    Variant code = new_variant(portable, &cell_function_target, ALL_FEATURES, 1);
    RUN(&code.nam, plan_fusion, build_entry, guard_alignment);
    run_optimizer(&code.nam);
    RUN(&code.nam, settle_fast_math, drop_assumptions, check_cell_function, initialize_cell_variables,
        pass_elements_by_value);
    lower_for_gpu(&code.nam);
    lower_variant(&code);
    RUN(&code.nam, check_cell_function, connect_ports, emit_spirv);
    VariantList one = {0};
    PUSH(one, code);
    drop_useless_variants(&one);
    return one;
}

GpuCode compile_for_gpu(AnalyzedNam *analyzed) {
    Kernel *nam = &analyzed->optimized;
    GpuCode code = {.nam = nam};
    RUN(nam, settle_fast_math, find_divergent_loops, find_order_dependence, plan_divisions);
    if (!nam->has_fragments) RUN(nam, plan_privatization, plan_coarsening);
    EACH(how, nam->coarsenings) add_coarse_variants(nam, *how, &code.coarse_variants);
    VariantList plain = compile_variants(nam);
    if (nam->has_fragments && !(nam->flags & NAM_IS_CHECKED)) {
        for (uint32_t side = NAM_LARGEST_UNIT; side >= NAM_SMALLEST_UNIT; side /= 2)
            add_unit_variants(analyzed, side, &code.variants);
        if (!code.variants.count) warn_of_plain_fragments(nam);
    }
    EACH(variant, plain) PUSH(code.variants, *variant);
    if (gains_from_cell_function(nam)) code.cell_function = compile_cell_function(&analyzed->portable);
    return code;
}

/* ---- CPUs ---- */

/* Brings the code into the form that the vectoriser reads, and makes its decisions for it. */
static void plan_gangs(Kernel *nam) {
    RUN(nam, scalarize, align_copies, expand_memory_intrinsics, expand_atomics, expand_intrinsics);
    RUN(nam, keeps_small_integers(nam) ? remove_freezes : legalize);
    RUN(nam, bind_to_row, tidy_bound_entry, replicate_objects, prepare_control_flow, flatten_loops);
    RUN(nam, plan_unmasked_gangs, plan_speculative_guards, plan_wide_gangs, plan_interleave_groups);
    RUN(nam, plan_narrowing, plan_nontemporal_stores, plan_prefetches, plan_yields, weigh_vectorization);
}

/* Vector code that the runtime may swap for scalar code must give the same bits, even under NAM_FAST. */
static void build_vector_gangs(Executor *code) {
    Kernel *nam = &code->nam;
    Executor fixed = may_contract(nam->module) ? clone_executor(code) : (Executor){0};
    plan_gangs(nam);
    if (fixed.nam.module && (code->info.flags & NAM_EXECUTOR_MAY_LOSE)) {
        *code = fixed;
        RUN(nam, fix_fast_arithmetic);
        plan_gangs(nam);
    }
    RUN(nam, buffer_streams, add_lockstep_loops, vectorize, tidy_gangs, reduce_register_pressure);
}

/* Runs in a process of its own. The result is empty if the nam is better left scalar. */
static Buffer compile_for_instruction_set(void *executor) {
    Executor *code = executor;
    if (code->isa->lanes == 1)
        RUN(&code->nam, fix_fast_arithmetic, bind_to_row);
    else if (is_enabled(code->nam.job, vectorize) && may_vectorize(code))
        build_vector_gangs(code);
    else
        return (Buffer){0};
    RUN(&code->nam, finish_gangs, shrink_frames, split_at_barriers, build_row_function);
    RUN(&code->nam, tidy_executor, split_long_blocks, emit_assembly);
    return code->output;
}

/* It is not optimised, and keeps the source's calls and variables on the thread's own stack. */
static void compile_for_debugger(const AnalyzedNam *analyzed, CpuCode *result) {
    Executor code = new_executor(restart_nam(analyzed->file, &analyzed->portable, &cpu_target));
    Kernel *nam = &code.nam;
    nam->sites = result->sites;
    select_instruction_set(&code, NAM_EXECUTOR_DEBUG);
    RUN(nam, allow_fast_math, mark_fault_sites, mark_host_only_code, mark_global_writes, bind_globals,
        inline_collectives);
    RUN(nam, build_entry, lower_cpu_intrinsics, drop_host_only_code, initialize_cell_variables);
    RUN(nam, simplify_calls, lower_dynamic_frames, limit_recursion, start_cpu_stack, check_debug_executor);
    RUN(nam, bind_to_row, finish_gangs, split_at_barriers, build_row_function, emit_bitcode);
    collect_results(&code, result);
}

void compile_for_cpu(const AnalyzedNam *analyzed, CpuCode *result) {
    Executor code = new_executor(clone_kernel(&analyzed->portable, &cpu_target));
    Kernel *nam = &code.nam;
    RUN(nam, build_entry, lower_cpu_intrinsics);
    run_optimizer(nam);
    /* The optimiser and busy waits bring intrinsics of their own. */
    RUN(nam, mark_busy_waits, lower_cpu_intrinsics, drop_host_only_code, initialize_cell_variables);
    RUN(nam, simplify_calls, lower_dynamic_frames, inline_recursion);
    RUN(nam, can_recurse_natively(nam) ? bound_recursion : merge_recursion, inline_collectives, start_cpu_stack);
    RUN(nam, serialize_busy_waits, privatize_counters, log_updates, estimate_steps);
    for (unsigned kind = NAM_EXECUTOR_BASELINE; kind <= NAM_EXECUTOR_AVX512; kind++)
        if (select_instruction_set(&code, kind))
            start_worker(compile_for_instruction_set, &code, &result->assembly[kind]);
    collect_results(&code, result);
    if (nam->job->debugs) compile_for_debugger(analyzed, result);
}
