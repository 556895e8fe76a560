/* Takes each nam of a file through the pipeline, and gathers what ships. */
#include "compile.h"

#include "descriptor_writer.h"
#include "gpu/spirv/module.h"
#include "kernel/file_parts.h"
#include "kernel/metadata.h"
#include "pass_manager.h"
#include "pipeline.h"
#include "support/bug.h"
#include "support/limits.h"

/* From here on, the module alone says what its nams are. */
static Kernel load_file_with_signatures(const DeviceJob *job, const char *bitcode, SignatureList nams) {
    if (job->checked) keep_value_names();
    Kernel file = {job, .module = load_module(bitcode, false), .properties = PROPERTY_BIT(SOURCE_LINES)};
    for (size_t i = 0; i < nams.count; i++)
        write_metadata(entry_wrapper(file.module, i), &(Kernel){.signature = &nams.at[i]});
    return file;
}

static void blame(const Signature *nam) {
    set_bug_location(nam->at);
    begin_limits(nam->at, nam->name);
}

/* The general variant has the nam's own name. The others add what sets them apart, as in `scale.coarse.aligned`. */
static void add_to_listing(SpirvBuilder *listing, VariantList variants, const char *form) {
    EACH(code, variants) {
        uint32_t lacking = variants.at[0].features & ~code->features;
        add_entry_point(listing, code,
                        format("%s%s%s%s%s", code->nam.signature->name, form, code->slot_align > 1 ? ".aligned" : "",
                               lacking & NAM_FEATURE_ATOMIC_ADD_FLOAT64 ? ".no_double_atomics" : "",
                               lacking & NAM_FEATURE_ATOMIC_ADD_FLOAT32 ? ".no_float_atomics" : ""));
    }
}

static void dispose_variants(VariantList variants) {
    EACH(code, variants) LLVMDisposeModule(code->nam.module);
}

/* `listing` is for --emit, and takes the place of the descriptor and the executors. */
static void generate_code(AnalyzedNam *nam, size_t index, DeviceCode *code, SpirvBuilder *listing) {
    if (!listing) compile_for_cpu(nam, &code->executors[index]);
    GpuCode gpu = compile_for_gpu(nam);
    if (!listing) code->descriptors[index] = write_descriptor(&gpu, &code->executors[index]);
    const VariantList forms[] = {gpu.variants, gpu.coarse_variants, gpu.cell_function};
    static const char *const suffixes[] = {"", ".coarse", ".cell"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (listing) add_to_listing(listing, forms[i], suffixes[i]);
        dispose_variants(forms[i]);
    }
}

bool compile_device_code(const DeviceJob *job, const char *bitcode, SignatureList nams, DeviceFormat emits,
                         DeviceCode *code) {
    catch_crashes(job->extra.reproducer, job->extra.context);
    blame(&nams.at[0]);
    Kernel file = load_file_with_signatures(job, bitcode, nams);
    prepare_file(&file);
    if (file.is_abandoned) return false;

    FileParts parts = {0};
    PUSH(parts, (FilePart){file.module, 0, nams.count});
    SpirvBuilder listing = {0};
    bool is_accepted = true;
    code->descriptors = NEW_ARRAY(Buffer, nams.count);
    code->signatures = NEW_ARRAY(Signature, nams.count);
    code->executors = NEW_ARRAY(CpuCode, nams.count);
    for (size_t i = 0; i < nams.count; i++) {
        blame(&nams.at[i]);
        file.module = part_with_nam(&parts, i);
        file.index = i;
        AnalyzedNam nam = analyze_nam(&file);
        code->signatures[i] = *nam.portable.signature;
        is_accepted &= !nam.portable.has_errors;
        if (is_accepted) generate_code(&nam, i, code, emits == EMIT_DESCRIPTORS ? NULL : &listing);
        LLVMDisposeModule(nam.portable.module);
        LLVMDisposeModule(nam.optimized.module);
    }
    finish_executors(code->executors, nams.count);
    if (is_accepted && emits != EMIT_DESCRIPTORS) code->module = finish_module(&listing);
    if (is_accepted && emits == EMIT_SPIRV_TEXT) code->module = disassemble(code->module);
    return is_accepted;
}
