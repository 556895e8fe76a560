/* Takes each `target` region of a file through the pipeline, once for each of its forms. */
#include "ir/constants.h"
#include "ir/versions.h"
#include "nam_cache.h"
#include "openmp/openmp.h"
#include "pipeline.h"
#include "support/bug.h"
#include "support/limits.h"

#include <string.h>

#define REGION_PREFIX "__omp_offloading_"

enum { MOST_FORMS = 3 }; /* of one region */

/* ---- The host's view ---- */

static ValueList offload_records(Module module) {
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "omp_offload.info");
    ValueList records = {NEW_ARRAY(Value, count), count, 0};
    LLVMGetNamedMetadataOperands(module, "omp_offload.info", records.at);
    return records;
}

/* clang keeps no line for the directive. */
static Location find_in_source(const char *source, const char *word) {
    Buffer text = {0};
    const char *found = read_file(source, &text) && text.count ? strstr(text.at, word) : NULL;
    Location at = {source, 1, 1};
    for (const char *c = text.at; found && c < found; c++) at.column = *c == '\n' ? at.line++, 1 : at.column + 1;
    return at;
}

/* The flags of `requires` follow those that say what the entry is. */
static const char *refused_requirement(Module host) {
    enum { REQUIRES = 0x10, REVERSE_OFFLOAD = 0x2, UNIFIED_SHARED_MEMORY = 0x8 };
    EACH_GLOBAL(entry, host) {
        if (!ends_with(LLVMGetSection(entry) ?: "", "_entries") || !LLVMGetInitializer(entry)) continue;
        OffloadEntry fields = read_offload_entry(LLVMGetInitializer(entry));
        if (fields.flags != REQUIRES) continue;
        if (fields.data & UNIFIED_SHARED_MEMORY) return "unified_shared_memory";
        if (fields.data & REVERSE_OFFLOAD) return "reverse_offload";
    }
    return NULL;
}

bool uses_devices(const char *host_view, const char *source, bool *is_refused) {
    keep_value_names();
    Module host = load_module(host_view, false);
    const char *requirement = refused_requirement(host);
    bool has_any = offload_records(host).count;
    LLVMDisposeModule(host);
    if (!(*is_refused = requirement)) return has_any;
    report_error(find_in_source(source, requirement), E_OPENMP, "no device offers `requires %s`", requirement);
    report_help("remove the directive, and name the data that each region uses in `map` clauses");
    return false;
}

/* A variable's record is 1 and its name. */
static bool find_twins(const Kernel *file, const char *host_view, OffloadCode *code) {
    Module host = load_module(host_view, false);
    ValueList records = offload_records(host);
    EACH(record, records) {
        if (constant_operand(*record, 0) != 1) continue;
        unsigned length;
        const char *text = LLVMGetMDString(operand(*record, 1), &length), *name = format("%.*s", (int)length, text);
        Value on_host = LLVMGetNamedGlobal(host, name), on_device = LLVMGetNamedGlobal(file->module, name);
        if (!on_host || !on_device || LLVMIsDeclaration(on_device) || LLVMIsGlobalConstant(on_device)) continue;
        size_t size;
        const char *source = format("%s", LLVMGetSourceFileName(host, &size));
        const DeviceVariable *variable = describe_variable(file, on_device, find_in_source(source, name));
        if (!variable) return false;
        PUSH(code->twins, {name, variable});
    }
    LLVMDisposeModule(host);
    return true;
}

/* ---- The file ---- */

/* Whether some function is `declare target indirect`, so that a region may get the host's pointer to it. */
static bool has_indirect_functions(Module module) {
    enum { FLAGS = 2, INDIRECT = 0x8 };
    ValueList records = offload_records(module);
    EACH(record, records)
        if (constant_operand(*record, 0) == 1 && constant_operand(*record, FLAGS) == INDIRECT) return true;
    return false;
}

/* They take the names of entry wrappers, for link_sources to start from. */
static void find_regions(Module module, OffloadCode *code) {
    EACH_FUNCTION(function, module) {
        bool is_exported = !LLVMIsDeclaration(function) && LLVMGetLinkage(function) != LLVMInternalLinkage;
        if (!is_exported || !starts_with(name_of(function), REGION_PREFIX)) continue;
        /* A region in a function that a device may call gets a second copy, with a dot in its name. */
        if (strchr(name_of(function), '.')) continue;
        set_attribute_text(function, REGION_SYMBOL_MARK, name_of(function));
        if (has_indirect_functions(module)) add_attribute(function, TAKES_FUNCTIONS_MARK);
        set_linkage(function, LLVMExternalLinkage);
        rename_value(function, format(ENTRY_WRAPPER "%zu", code->regions.count));
        PUSH(code->regions, describe_region(function));
    }
    /* Each file that names a `link` variable defines its pointer, and all of them alike. */
    EACH_GLOBAL(global, module)
        if (ends_with(name_of(global), "_decl_tgt_ref_ptr")) set_linkage(global, LLVMWeakODRLinkage);
}

static bool depends_on_link(const Kernel *file) {
    const ExtraSources *sources = &file->job->extra;
    EACH_FUNCTION(function, file->module)
        if (attribute_text(function, DEPENDS_ON_LINK_MARK)) return true;
    EACH_GLOBAL(global, file->module)
        if (LLVMIsDeclaration(global) && sources->search(sources->context, name_of(global)).help) return true;
    return false;
}

/* ---- One region ---- */

typedef struct {
    OffloadCode *code;
    bool is_accepted;
    const NamKey **missed; /* for each form that the cache lacks */
} Output;

/* A region that is one loop gets a form for pointers that are apart, and a general one. Forms of teams follow instead
 * if each iteration has parallel regions, since there may be too few iterations to fill a device; or if the loop may
 * write what the serial code before it reads. Where an iteration may depend on another, as any may if pointers overlap,
 * the form keeps the order that the clauses promise. */
static size_t choose_forms(const Kernel *region, FormPlan *forms) {
    Survey survey = survey_region(region);
    bool is_loop = is_one_loop(&survey), has_pointers = device_variables(region).count;
    bool is_ordered = is_loop && !(survey.flags & NAM_OMP_HAS_TEAMS) && read_early(&survey).count;
    for (unsigned i = FIRST_PARAMETER; i < LLVMCountParams(survey.function); i++)
        has_pointers |= is_pointer(type_of(LLVMGetParam(survey.function, i)));
    Promise promise = is_loop ? promise_of(&survey) : ANY_ORDER;
    FormPlan blocks = {NAM_OMP_BLOCKS, .flags = promise == WHOLE_CHUNKS ? NAM_OMP_KEEPS_CHUNKS : 0};
    size_t count = 0;
    if (is_loop && (promise == ANY_ORDER || !may_depend_on_others(&survey)))
        forms[count++] = (FormPlan){NAM_OMP_CELLS, .flags = NAM_OMP_APART};
    else if (promise == WHOLE_CHUNKS)
        forms[count++] = (FormPlan){NAM_OMP_BLOCKS, .flags = blocks.flags | NAM_OMP_APART};
    if (is_loop && promise != SAME_THREADS && !is_ordered && !(survey.flags & NAM_OMP_IS_NESTED)) {
        forms[count++] = blocks;
        return count;
    }
    if (has_pointers && (survey.flags & NAM_OMP_HAS_THREADS))
        forms[count++] = (FormPlan){NAM_OMP_TEAMS, .flags = NAM_OMP_APART};
    forms[count++] = (FormPlan){.kind = NAM_OMP_TEAMS};
    return count;
}

/* Coarsening gives a cell the work of several, which a cell that loops through a block has already. */
static const DeviceJob *without_coarsening(const DeviceJob *job) {
    DeviceJob *fewer = NEW(DeviceJob);
    *fewer = *job;
    fewer->disabled_passes.room = 0;
    PUSH(fewer->disabled_passes, "plan_coarsening");
    return fewer;
}

static void compile_form(const Kernel *region, RegionForm form, Output *out) {
    Kernel file = prepare_form(region, &form);
    if (form.plan.kind == NAM_OMP_BLOCKS || (form.plan.flags & NAM_OMP_REDUCES))
        file.job = without_coarsening(file.job);
    size_t index = out->code->forms.count;
    PUSH(out->code->forms, form.plan);
    DeviceCode own = {.nams = out->code->code.nams + index, .executors = out->code->code.executors + index};
    out->is_accepted &= !file.is_abandoned;
    const NamKey *key = file.job->cache_salt && out->is_accepted ? key_of_nam(isolate_nam(&file)) : NULL;
    if (!file.is_abandoned && !(key && load_nam(key, own.nams, own.executors))) {
        out->missed[index] = key;
        compile_only_nam(&file, &own, &out->is_accepted);
    }
    LLVMDisposeModule(file.module);
}

static void refuse_nested_region(const Region *region, Output *out) {
    report_error(region->at, E_OPENMP, "this target region is reached from within another");
    report_help("move the code that both need into a function with no `target` construct");
    out->is_accepted = false;
}

static void compile_region(const Kernel *file, Region *described, Output *out) {
    set_bug_location(described->at);
    begin_limits(described->at, described->name);
    if (direct_calls(entry_wrapper(file->module, file->index)).count) return refuse_nested_region(described, out);
    Kernel region = isolate_region(file);
    described->parameters = describe_region(region_of(&region)).parameters; /* share_arguments may change them */
    RegionForm form = {0};
    ValueList variables = device_variables(&region);
    EACH(global, variables) {
        const DeviceVariable *variable = describe_variable(&region, *global, described->at);
        if (!variable) return (void)(out->is_accepted = false);
        if (!*name_of(*global)) rename_value(*global, "constant");
        PUSH(described->variables, variable);
        PUSH(form.variables, {format("%s", name_of(*global)), variable->name});
    }
    find_members(&region, described);
    FormPlan plans[MOST_FORMS];
    described->first_form = out->code->forms.count;
    described->form_count = choose_forms(&region, plans);
    for (size_t i = 0; i < described->form_count && (out->is_accepted || !i); i++) {
        form.plan = plans[i];
        compile_form(&region, form, out);
    }
    LLVMDisposeModule(region.module);
}

bool compile_regions(const DeviceJob *job, const char *bitcode, const char *host_view, OffloadCode *code) {
    catch_crashes(job->extra.reproducer, job->extra.context);
    keep_value_names();
    Kernel file = {job, .module = load_module(bitcode, false), .properties = PROPERTY_BIT(SOURCE_LINES)};
    if (host_view && !find_twins(&file, host_view, code)) return false;
    find_regions(file.module, code);
    if (!code->regions.count) return true;
    set_bug_location(code->regions.at[0].at);
    link_file(&file);
    if ((code->is_pending = job->links_later && depends_on_link(&file))) return true;

    DeviceJob complete = *job;
    complete.links_later = false;
    file.job = &complete;
    prepare_regions(&file);
    code->code.nams = NEW_ARRAY(CompiledNam, MOST_FORMS * code->regions.count);
    code->code.executors = NEW_ARRAY(CpuCode, MOST_FORMS * code->regions.count);
    Output out = {code, true, NEW_ARRAY(const NamKey *, MOST_FORMS * code->regions.count)};
    for (file.index = 0; file.index < code->regions.count; file.index++)
        compile_region(&file, &code->regions.at[file.index], &out);
    finish_executors(code->code.executors, code->forms.count);
    for (size_t i = 0; out.is_accepted && i < code->forms.count; i++)
        if (out.missed[i]) store_nam(out.missed[i], &code->code.nams[i], &code->code.executors[i]);
    return out.is_accepted;
}
