/* Decides what each global variable is to a nam. A static that nothing in its file writes becomes constant, and under
 * --private-globals every other definition becomes _Thread_local. What stays plain is refused where it is used. */
#include "passes/passes.h"

#include "analysis/calls.h"
#include "analysis/origins.h"
#include "ir/llvm_passes.h"

/* Regions of the points-to analysis: one for each variable under study, and these for all the rest. */
enum { OUTSIDE, OTHER_STATICS, FIRST_LOCAL, LOCAL_REGIONS = 46, FIRST_STUDIED = FIRST_LOCAL + LOCAL_REGIONS };
enum { STUDIED_AT_ONCE = REGION_COUNT - FIRST_STUDIED };

typedef struct {
    Map *regions;
    bool is_closed; /* no other file can touch this one's variables */
} WriteRules;

static RegionSet source_region(PointsTo *analysis, Value value) {
    const WriteRules *rules = analysis->rules;
    if (LLVMIsACallInst(value)) return 0;
    MapValue *region = map_at(rules->regions, value);
    if (region->number) return REGION(region->number);
    if (LLVMIsAAllocaInst(value)) return REGION(region->number = FIRST_LOCAL + rules->regions->count % LOCAL_REGIONS);
    bool is_shared = !rules->is_closed && LLVMGetLinkage(value) != LLVMInternalLinkage && !LLVMIsGlobalConstant(value);
    return REGION(is_shared ? OUTSIDE : OTHER_STATICS);
}

/* Whether a function with no body is known to leave alone what an argument points at. */
static bool only_reads(Value call, unsigned argument) {
    static const char *const readers[] = {"nam_vec_from_", "nam_vec_append_", "nam_write_", "nam_fill_", "printf",
                                          "fprintf",       "dprintf",         "memcmp",     "bcmp",      "fwrite"};
    static const char *const writers_of_first[] = {"sprintf", "snprintf", "memcpy", "memmove"};
    static const char *const searches[] = {"strlen", "strnlen", "strcmp", "strncmp", "strchr",  "strrchr",
                                           "strstr", "memchr",  "strspn", "strcspn", "strpbrk", "bsearch"};
    Value callee = callee_of(call);
    if (!callee) return false;
    const char *name = name_of(callee);
    if (starts_with(name, "llvm.") || starts_with(name, "__nam_")) return true;
    if (ANY_OF(equal, name, readers) || ANY_OF(equal, name, searches)) return true;
    if (ANY_OF(equal, name, writers_of_first)) return argument > 0;
    return argument < LLVMCountParams(callee) && has_attribute(callee, argument + 1, "readonly");
}

/* What an instruction hands to code that the analysis cannot see, or stores where it cannot follow. */
static RegionSet handed_out(PointsTo *analysis, Value instruction) {
    const WriteRules *rules = analysis->rules;
    RegionSet regions = 0;
    if (LLVMIsACallInst(instruction)) {
        Value callee = defined_callee(instruction);
        for (unsigned i = callee ? LLVMCountParams(callee) : 0; i < LLVMGetNumArgOperands(instruction); i++)
            if (!only_reads(instruction, i) && !call_attribute(instruction, i, "byval") &&
                bits_of(type_of(operand(instruction, i))) >= 64)
                regions |= regions_of(analysis, operand(instruction, i));
    } else if (LLVMIsAReturnInst(instruction) && operand_count(instruction)) {
        Value function = function_of(instruction);
        bool is_visible = !rules->is_closed && LLVMGetLinkage(function) != LLVMInternalLinkage;
        EACH_USER(user, function) is_visible |= callee_of(user) != function;
        if (is_visible) regions = regions_of(analysis, operand(instruction, 0));
    } else if (LLVMIsAStoreInst(instruction) && is_pointer(accessed_type(instruction)) &&
               !regions_of(analysis, address_of(instruction))) {
        regions = regions_of(analysis, operand(instruction, 0));
    }
    return regions;
}

static RegionSet written_regions(PointsTo *analysis, Module module) {
    RegionSet written = 0, exposed = REGION(OUTSIDE);
    EACH_IN_MODULE(instruction, module) {
        if (written_address(instruction)) written |= regions_of(analysis, written_address(instruction));
        exposed |= handed_out(analysis, instruction);
    }
    while (contents_of(analysis, exposed) & ~exposed) exposed |= contents_of(analysis, exposed);
    return written | exposed;
}

/* Returns those of the variables that the view, another copy of their module, does not write. Consumes the view. */
static ValueList keep_unwritten(ValueList variables, Module view, bool is_closed) {
    run_llvm(view, "inferattrs,function(sroa)");
    ValueList unwritten = {0};
    for (size_t first = 0; first < variables.count; first += STUDIED_AT_ONCE) {
        size_t count = MIN(variables.count - first, (size_t)STUDIED_AT_ONCE);
        WriteRules rules = {NEW(Map), is_closed};
        for (size_t i = 0; i < count; i++) {
            Value twin = LLVMGetNamedGlobal(view, name_of(variables.at[first + i]));
            if (twin) map_at(rules.regions, twin)->number = FIRST_STUDIED + i;
        }
        PointsTo analysis = {.source = source_region, .rules = &rules};
        solve_points_to(&analysis, view);
        RegionSet written = written_regions(&analysis, view);
        for (size_t i = 0; i < count; i++)
            if (!(written & REGION(FIRST_STUDIED + i))) PUSH(unwritten, variables.at[first + i]);
    }
    LLVMDisposeModule(view);
    return unwritten;
}

static bool is_plain_definition(Value global) {
    return !LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global) && !LLVMIsThreadLocal(global);
}

/* `module` may have lost its host code already; the file at `path` has not. */
void settle_globals(Module module, const DeviceJob *job, const char *path, bool is_helper) {
    bool is_closed = job->private_globals && !job->extra.helper_count;
    ValueList candidates = {0};
    EACH_GLOBAL(global, module)
        if (is_plain_definition(global) && (is_closed || LLVMGetLinkage(global) == LLVMInternalLinkage))
            PUSH(candidates, global);
    if (candidates.count)
        candidates =
            keep_unwritten(candidates, is_closed ? LLVMCloneModule(module) : load_module(path, false), is_closed);
    if (candidates.count && !is_helper && !job->private_globals) {
        const char *host_view = job->extra.host_view(job->extra.context);
        candidates = host_view ? keep_unwritten(candidates, load_module(host_view, false), false) : (ValueList){0};
    }
    EACH(global, candidates) LLVMSetGlobalConstant(*global, true);

    EACH_GLOBAL(global, module)
        if (job->private_globals && is_plain_definition(global)) LLVMSetThreadLocal(global, true);
}
