/* Runs the pipeline for each nam, and chooses which variants of it to ship. */
#include "compile.h"

#include "abi/launch.h"
#include "cpu/executors.h"
#include "descriptor_writer.h"
#include "gpu/spirv/module.h"
#include "gpu/spirv/tools.h"
#include "gpu/tune/tune.h"
#include "pipeline.h"
#include "support/bug.h"
#include "support/limits.h"
#include "transform/file_parts.h"

enum { VECTOR_ALIGN = 16 };

/* In instructions. A larger nam is not worth compiling twice. */
enum { MOST_FOR_ALIGNED_VARIANT = 20000 };

static size_t count_in(Module module, bool (*test)(Value instruction)) {
    size_t count = 0;
    EACH_IN_MODULE(instruction, module) count += !test || test(instruction);
    return count;
}

static uint32_t traits_read(const Kernel *nam) {
    uint32_t traits = NAM_TRAIT_VARYING_LOADS | NAM_TRAIT_OLD_LAVAPIPE | NAM_TRAIT_NVIDIA_ESTIMATES;
    ValueList calls = calls_to(nam->module, "__nam_traits");
    EACH(call, calls) {
        EACH_USER(user, *call) {
            int64_t mask;
            traits |=
                opcode_of(user) == LLVMAnd && integer_constant(operand(user, 1), &mask) ? (uint32_t)mask : UINT32_MAX;
        }
    }
    return traits;
}

static void add_variant(VariantList *variants, Variant code) {
    SpirvBuilder out = {0};
    uint32_t features = add_entry_point(&out, &code);
    PUSH(*variants, (EmittedVariant){code, finish_module(&out), features, traits_read(&code.nam)});
    LLVMDisposeModule(code.nam.module);
}

/* Best first: one for aligned arguments if that saves accesses, then one for each device that lacks more. */
static VariantList build_variants(const Kernel *nam) {
    VariantList variants = {0};
    uint32_t features = optional_features(nam);
    Variant general = lower_variant(nam, features, 1);
    if (count_in(nam->module, NULL) <= MOST_FOR_ALIGNED_VARIANT && gains_from_alignment(nam, VECTOR_ALIGN)) {
        Variant aligned = lower_variant(nam, features, VECTOR_ALIGN);
        if (count_in(aligned.nam.module, is_access) < count_in(general.nam.module, is_access))
            add_variant(&variants, aligned);
    }
    add_variant(&variants, general);
    for (uint32_t lacking = NAM_FEATURE_ATOMIC_ADD_FLOAT64; lacking >= NAM_FEATURE_ATOMIC_ADD_FLOAT32; lacking >>= 1) {
        if (!(features & lacking)) continue;
        features &= ~lacking;
        add_variant(&variants, lower_variant(nam, features, 1));
    }
    return variants;
}

static VariantList build_coarse_variants(Kernel *nam, uint32_t *tiles) {
    Kernel coarse;
    PASS(coarse.module ?: nam->module, coarsen(nam, &coarse, tiles));
    if (!coarse.module) return (VariantList){0};
    lower_for_gpu(&coarse);
    VariantList variants = build_variants(&coarse);
    LLVMDisposeModule(coarse.module);
    return variants.at[0].code.stack_bytes ? (VariantList){0} : variants;
}

static Buffer describe(Kernel *nam) {
    GpuCode code = {.has_divergent_loop = has_divergent_trip_count(nam)};
    code.coarse_variants = build_coarse_variants(nam, &code.coarse_tiles);
    lower_for_gpu(nam);
    code.variants = build_variants(nam);
    code.cell = build_cell_function(nam);
    return write_descriptor(nam, &code);
}

bool compile_device_code(const DeviceJob *job, DeviceCode *code) {
    catch_crashes(job->extra.reproducer, job->extra.context);
    set_bug_location(job->nams.at[0].at);
    begin_limits(job->nams.at[0].at, job->nams.at[0].name);
    GlobalList globals = {0};
    Module file = prepare_file(job, &globals);
    if (!file) return false;

    FileParts parts = {0};
    PUSH(parts, (FilePart){file, 0, job->nams.count});
    SpirvBuilder whole_file = {0};
    bool is_accepted = true;
    code->descriptors = NEW_ARRAY(Buffer, job->nams.count);
    code->signatures = NEW_ARRAY(Signature, job->nams.count);
    code->executors = NEW_ARRAY(CpuCode, job->nams.count);
    for (size_t i = 0; i < job->nams.count; i++) {
        set_bug_location(job->nams.at[i].at);
        begin_limits(job->nams.at[i].at, job->nams.at[i].name);
        Module part = part_with_nam(&parts, i);
        Kernel nam = prepare_nam(job, part, globals, i);
        code->signatures[i] = *nam.signature;
        is_accepted &= !nam.is_refused;
        if (is_accepted && job->format == EMIT_DESCRIPTORS) start_executors(&nam, &code->executors[i]);
        if (is_accepted && job->format == EMIT_DESCRIPTORS && job->debugs)
            add_debug_executor(&nam, extract_nam(part, i), &code->executors[i]);
        if (is_accepted && job->format == EMIT_DESCRIPTORS) {
            code->descriptors[i] = describe(&nam);
        } else if (is_accepted) {
            lower_for_gpu(&nam);
            Variant general = lower_variant(&nam, optional_features(&nam), 1);
            add_entry_point(&whole_file, &general);
        }
        LLVMDisposeModule(nam.module);
        LLVMDisposeModule(nam.portable);
    }
    finish_executors(code->executors, job->nams.count);
    if (is_accepted && job->format != EMIT_DESCRIPTORS) code->module = finish_module(&whole_file);
    if (is_accepted && job->format == EMIT_SPIRV_TEXT) code->module = disassemble(code->module);
    return is_accepted;
}
