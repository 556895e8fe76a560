/* Chooses the variants and the forms that a nam ships in. */
#include "gpu/variant.h"

#include "abi/matrix_units.h"

enum { VECTOR_ALIGN = 16 };

/* In instructions. A larger nam is not worth compiling twice. */
enum { MOST_FOR_FAST_VARIANTS = 6000 };

/* The features that a lowered nam can do without, the rarest first. It gets a variant without the first that it would
 * use, another without the next too, and so on. */
static const struct {
    uint32_t feature;
    bool (*would_use)(Value instruction);
    const char *without; /* in the variant's name */
} optional[] = {{NAM_FEATURE_ATOMIC_ADD_FLOAT64, adds_double_atomically, ".no_double_atomics"},
                {NAM_FEATURE_ATOMIC_ADD_FLOAT32, adds_float_atomically, ".no_float_atomics"}};

uint32_t optional_features(const Kernel *nam) {
    uint32_t features = 0;
    EACH_IN_MODULE(instruction, nam->module)
        for (size_t i = 0; i < COUNT_OF(optional); i++)
            if (optional[i].would_use(instruction)) features |= optional[i].feature;
    return features;
}

const char *variant_suffix(const Variant *code, const Variant *best) {
    Coarsening coarse = code->nam.coarsening;
    const char *suffix = format("%s%s%s%s", code->nam.unit_side ? format(".units%u", code->nam.unit_side) : "",
                                coarse.tiles ? format(".%c%u", "xyz"[coarse.axis], coarse.tiles) : "",
                                coarse.privatizes ? ".private" : "",
                                code->slot_align > 1             ? ".aligned"
                                : code->assumes && !coarse.tiles ? ".short"
                                                                 : "");
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (best->features & ~code->features & optional[i].feature)
            suffix = format("%s%s", suffix, optional[i].without);
    return suffix;
}

Variant new_variant(const Kernel *nam, const Target *target, uint32_t features, unsigned slot_align) {
    Variant code = {clone_kernel(nam, target), features, .slot_align = slot_align};
    code.nam.properties |= PROPERTY_BIT(VARIANT);
    return code;
}

VariantList plan_variants(const Kernel *nam, bool narrows) {
    VariantList variants = {0};
    uint32_t features = optional_features(nam);
    bool is_large = module_size(nam->module) > MOST_FOR_FAST_VARIANTS || nam->is_over_unroll_budget;
    bool is_rarely_fast = nam->has_fragments && nam->unit_side != NAM_LARGEST_UNIT;
    if (!is_large && !is_rarely_fast && narrows && !(nam->flags & NAM_IS_CHECKED)) {
        if (gains_from_alignment(nam, VECTOR_ALIGN)) PUSH(variants, new_variant(nam, NULL, features, VECTOR_ALIGN));
        PUSH(variants, new_variant(nam, NULL, features, 1));
    }
    EACH(code, variants)
        code->assumes = NAM_ASSUMES_SHORT_SLOTS | (nam->coarsening.privatizes ? NAM_ASSUMES_SMALL_ATOMICS : 0);
    if (nam->coarsening.tiles) return variants;
    PUSH(variants, new_variant(nam, NULL, features, 1));
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (features & optional[i].feature) PUSH(variants, new_variant(nam, NULL, features &= ~optional[i].feature, 1));
    return variants;
}

static size_t count_accesses(const Variant *code) {
    size_t count = 0;
    EACH_IN_MODULE(instruction, code->nam.module) count += is_access(instruction);
    return count;
}

/* The runtime gives a coarse variant no stack. An aligned variant must beat the short one, which is next in line. */
static bool is_useless(const Variant *code) {
    if (code->nam.is_abandoned || (code->nam.coarsening.tiles && code->stack_bytes)) return true;
    return code->slot_align > 1 && count_accesses(code) >= count_accesses(code + 1);
}

void drop_useless_variants(VariantList *variants) {
    VariantList kept = {0};
    EACH(code, *variants) {
        if (is_useless(code) || (kept.count && code->nam.coarsening.tiles)) /* one of each coarsening is enough */
            LLVMDisposeModule(code->nam.module);
        else
            PUSH(kept, *code);
    }
    *variants = kept;
}

/* The switch has no default, so that the C compiler asks for a decision about each new flag. */
static unsigned forms_allowed_by(nam_flag flag) {
    switch (flag) {
    case NAM_IS_STATIC:
    case NAM_HAS_DIVERGENT_LOOP:
    case NAM_IGNORES_TILE:
    case NAM_COMPARES_GLOBALS:
    case NAM_SEES_ORDER:
    case NAM_CHECKS_LOOP_CAP:
    case NAM_CHECKS_LANES: return FORM_FUSED | FORM_COARSENED;
    /* The runtime fuses only dispatches that need no tiles, and whose arguments show all the memory that they touch. */
    case NAM_IS_COLLECTIVE:
    case NAM_NEEDS_SUBGROUP_ROWS:
    case NAM_HAS_TILE_MEMORY:
    case NAM_READS_STORED:
    case NAM_STORES_CONSTANTS:
    /* A fused program has one rounding mode for all its members. */
    case NAM_DIVIDES_OFTEN: return FORM_COARSENED;
    /* These need memory for each cell, or a report that names the cell. */
    case NAM_GROWS_STACK:
    case NAM_MAY_FAULT:
    case NAM_MAY_PRINT:
    case NAM_USES_HEAP:
    case NAM_IS_CHECKED:
    case NAM_DETECTS_RACES:
    /* A write through a stored pointer may reach any load, so none could start early. */
    case NAM_WRITES_STORED:
    case NAM_NEEDS_UNCHECKED: return 0;
    }
    bug("the flag %#x is unknown", (unsigned)flag);
}

bool allows_form(const Kernel *nam, Form form) {
    for (uint32_t rest = nam->flags; rest; rest &= rest - 1)
        if (!(forms_allowed_by(rest & -rest) & form)) return false;
    return true;
}
