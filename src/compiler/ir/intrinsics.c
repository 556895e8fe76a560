#include "ir/intrinsics.h"

#include "ir/build.h"
#include "support/bug.h"

#include <string.h>

const IntrinsicInfo intrinsics[INTRINSIC_COUNT] = {
    {"<none>", "", RESULT_DIVERGENT, EFFECTS_OPAQUE, false},
#define INTRINSIC(id, symbol, type, divergence, effects, ...) \
    {symbol, type, RESULT_##divergence, EFFECTS_##effects, false},
#define LIBCALL(id, symbol, type, effects) {symbol, type, RESULT_DIVERGENT, EFFECTS_##effects, true},
#include "ir/intrinsics.def"
};

Intrinsic intrinsic_named(const char *symbol) {
    if (!starts_with(symbol, "__nam_") && !starts_with(symbol, "nam")) return NO_INTRINSIC;
    for (Intrinsic which = NO_INTRINSIC + 1; which < INTRINSIC_COUNT; which++)
        if (equal(symbol, intrinsics[which].symbol)) return which;
    return NO_INTRINSIC;
}

ValueList calls_to(Module module, Intrinsic which) {
    Value function = LLVMGetNamedFunction(module, intrinsics[which].symbol);
    return function ? direct_calls(function) : NO_VALUES;
}

void erase_calls_to(Module module, Intrinsic which) {
    ValueList calls = calls_to(module, which);
    EACH(call, calls) replace(*call, NULL);
}

static Type type_named(const char *name) {
    static const char *const names[] = {"void", "i1", "i32", "i64", "f32", "f64", "ptr"};
    const Type types[] = {void_type, i1, i32, i64, f32, f64, pointer_type};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (equal(name, names[i])) return types[i];
    bug("intrinsics.def names the unknown type `%s`", name);
}

static Type function_type(Intrinsic which) {
    static Type known[INTRINSIC_COUNT];
    if (known[which]) return known[which];
    TypeList types = {0};
    for (char *rest = format("%s", intrinsics[which].type), *name; (name = strsep(&rest, "(,)")) && *name;)
        PUSH(types, type_named(name));
    EXPECT(types.count);
    return known[which] = LLVMFunctionType(types.at[0], types.at + 1, (unsigned)types.count - 1, false);
}

static void verify_type(Value function, Intrinsic which) {
    if (LLVMGlobalGetValueType(function) != function_type(which))
        bug("`%s` is not of the type %s", name_of(function), intrinsics[which].type);
}

static void limit_effects(Value declaration, uint64_t memory) {
    set_attribute(declaration, LLVMAttributeFunctionIndex, "memory", memory);
    add_attribute(declaration, "willreturn");
}

/* The attribute `memory` with the value 0 is memory(none). */
static void add_effects(Value declaration, Intrinsic which) {
    static const struct {
        IntrinsicEffects effects;
        const char *attribute;
    } attributes[] = {{EFFECTS_OPAQUE, "nounwind"},   {EFFECTS_PURE, "memory"},          {EFFECTS_PURE, "willreturn"},
                      {EFFECTS_PURE, "speculatable"}, {EFFECTS_NO_RETURN, "noreturn"},   {EFFECTS_NO_RETURN, "cold"},
                      {EFFECTS_NO_MERGE, "nomerge"},  {EFFECTS_CONVERGENT, "convergent"}};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (has_effects(which, attributes[i].effects)) add_attribute(declaration, attributes[i].attribute);
    enum { NONE = 0, READS_ARGUMENTS = 1, WRITES_INACCESSIBLE_MEMORY = 3 << 2 };
    if (has_effects(which, EFFECTS_MARKER)) limit_effects(declaration, WRITES_INACCESSIBLE_MEMORY);
    if (has_effects(which, EFFECTS_SUBGROUP_MATH)) limit_effects(declaration, NONE);
    if (has_effects(which, EFFECTS_SUBGROUP_LOAD)) limit_effects(declaration, READS_ARGUMENTS);
}

void describe_intrinsics(Module module) {
    EACH_FUNCTION(function, module)
        if (LLVMIsDeclaration(function) && intrinsic_named(name_of(function)))
            add_effects(function, intrinsic_named(name_of(function)));
}

Value ir_call_to(Intrinsic which, ValueList arguments) {
    const char *symbol = intrinsics[which].symbol;
    Module module = current_module();
    Value function = LLVMGetNamedFunction(module, symbol) ?: LLVMAddFunction(module, symbol, function_type(which));
    verify_type(function, which);
    EXPECT(arguments.count == LLVMCountParams(function));
    for (unsigned i = 0; i < arguments.count; i++)
        EXPECT(type_of(arguments.at[i]) == type_of(LLVMGetParam(function, i)));
    if (LLVMIsDeclaration(function)) add_effects(function, which);
    return ir_call(function, arguments);
}

void verify_intrinsics(Module module) {
    EACH_FUNCTION(function, module) {
        Intrinsic which = intrinsic_named(name_of(function));
        if (which)
            verify_type(function, which);
        else if (LLVMIsDeclaration(function) && starts_with(name_of(function), "nam."))
            bug("intrinsics.def has no `%s`", name_of(function));
    }
}
