/* Takes each nam of a file through the pipeline, and gathers what ships. */
#include "compile.h"

#include "descriptor_writer.h"
#include "gpu/spirv/module.h"
#include "kernel/file_parts.h"
#include "kernel/metadata.h"
#include "nam_cache.h"
#include "pass_manager.h"
#include "pipeline.h"
#include "support/bug.h"
#include "support/limits.h"
#include "transform/bfloat.h"

/* From here on, the module alone says what its nams are. */
static Kernel load_file_with_signatures(const DeviceJob *job, const char *bitcode, SignatureList nams) {
    if (job->checked) keep_value_names();
    Kernel file = {job, .module = load_module(bitcode, false), .properties = PROPERTY_BIT(SOURCE_LINES)};
    for (size_t i = 0; i < nams.count; i++) {
        write_metadata(entry_wrapper(file.module, i), &(Kernel){.signature = &nams.at[i]});
        if (nams.at[i].may_hold_functions) add_attribute(entry_wrapper(file.module, i), TAKES_FUNCTIONS_MARK);
    }
    return file;
}

static void blame(const Signature *nam) {
    set_bug_location(nam->at);
    begin_limits(nam->at, nam->name);
}

/* For --emit. It leaves out the forms for matrix units if they could not be disassembled. */
typedef struct {
    SpirvBuilder module;
    bool has_units;
} Listing;

/* The general variant has the nam's own name. The others add what sets them apart, as in `scale.x4.aligned`. */
static void add_to_listing(Listing *listing, VariantList variants, const char *form) {
    EACH(code, variants)
        if (!code->nam.unit_side || listing->has_units)
            add_entry_point(&listing->module, code,
                            format("%s%s%s", code->nam.signature->name, form, variant_suffix(code, variants.at)));
}

static void dispose_variants(VariantList variants) {
    EACH(code, variants) LLVMDisposeModule(code->nam.module);
}

/* `listing` is for --emit, and takes the place of the descriptor and the executors. */
static void generate_code(AnalyzedNam *nam, size_t index, DeviceCode *code, Listing *listing) {
    if (!listing) compile_for_cpu(nam, &code->executors[index]);
    GpuCode gpu = compile_for_gpu(nam);
    if (!listing) code->nams[index].descriptor = write_descriptor(&gpu, &code->executors[index]);
    const VariantList forms[] = {gpu.variants, gpu.coarse_variants, gpu.cell_function};
    static const char *const suffixes[] = {"", "", ".cell"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (listing) add_to_listing(listing, forms[i], suffixes[i]);
        dispose_variants(forms[i]);
    }
}

/* The pointers in another file's variable may lead to more of that file. */
static void note_needs(const AnalyzedNam *nam, CompiledNam *result) {
    Value entry = entry_of(&nam->portable);
    bool depends_on_link = attribute_text(entry, DEPENDS_ON_LINK_MARK);
    EACH(use, nam->portable.signature->globals) {
        if (use->variable->is_sent) PUSH(result->sent, *use->variable);
        depends_on_link |= use->variable->is_undefined && use->variable->slots.count;
    }
    if (!nam->file->job->links_later) return;
    result->state = nam->optimized.awaits_link ? NAM_UNFINISHED : depends_on_link ? NAM_PROVISIONAL : NAM_FINISHED;
    result->weak_symbols = split_text(attribute_text(entry, WEAK_SYMBOLS_MARK) ?: "", " ");
}

/* Of the nam that `file->index` names. Once one has errors, the others are only checked. */
static void compile_nam(const Kernel *file, DeviceCode *code, Listing *listing, bool *is_accepted) {
    AnalyzedNam nam = analyze_nam(file);
    note_needs(&nam, &code->nams[file->index]);
    *is_accepted &= !nam.portable.has_errors;
    if (*is_accepted && !nam.optimized.awaits_link) generate_code(&nam, file->index, code, listing);
    LLVMDisposeModule(nam.portable.module);
    LLVMDisposeModule(nam.optimized.module);
}

void compile_only_nam(const Kernel *file, DeviceCode *code, bool *is_accepted) {
    compile_nam(file, code, NULL, is_accepted);
}

bool compile_device_code(const DeviceJob *job, const char *bitcode, SignatureList nams, DeviceFormat emits,
                         DeviceCode *code) {
    catch_crashes(job->extra.reproducer, job->extra.context);
    blame(&nams.at[0]);
    Kernel file = load_file_with_signatures(job, bitcode, nams);
    code->uses_bfloat = uses_bfloat(file.module);
    prepare_file(&file);
    if (file.is_abandoned) return false;

    FileParts parts = {0};
    PUSH(parts, (FilePart){file.module, 0, nams.count});
    Listing listing = {.has_units = emits == EMIT_SPIRV || (emits == EMIT_SPIRV_TEXT && tools_know_matrices())};
    bool is_accepted = true;
    code->nams = NEW_ARRAY(CompiledNam, nams.count);
    code->executors = NEW_ARRAY(CpuCode, nams.count);
    const NamKey **missed = NEW_ARRAY(const NamKey *, nams.count);
    for (size_t i = 0; i < nams.count; i++) {
        blame(&nams.at[i]);
        file.module = part_with_nam(&parts, i);
        file.index = i;
        const NamKey *key = job->cache_salt ? key_of_nam(isolate_nam(&file)) : NULL;
        if (key && load_nam(key, &code->nams[i], &code->executors[i])) continue;
        missed[i] = key;
        compile_nam(&file, code, emits == EMIT_DESCRIPTORS ? NULL : &listing, &is_accepted);
    }
    finish_executors(code->executors, nams.count);
    for (size_t i = 0; is_accepted && i < nams.count; i++)
        if (missed[i]) store_nam(missed[i], &code->nams[i], &code->executors[i]);
    if (is_accepted && emits != EMIT_DESCRIPTORS) code->module = finish_module(&listing.module);
    if (is_accepted && emits == EMIT_SPIRV_TEXT) code->module = disassemble(code->module);
    return is_accepted;
}
