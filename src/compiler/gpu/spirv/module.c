/* emit_spirv: translates a variant's functions, and adds the entry point and its execution modes. */
#include "gpu/spirv/module.h"

#include "abi/launch.h"
#include "analysis/calls.h"
#include "analysis/fragments.h"
#include "gpu/spirv/translator.h"

static bool is_shared_device_access(Value instruction) {
    return !is_call_to(address_of(instruction), INTRINSIC_ELEMENT) && !has_flag(instruction, UNSHARED) &&
           !has_flag(instruction, NEVER_WRITTEN);
}

static void survey_memory(Translator *t) {
    EACH_IN_MODULE(instruction, t->code->nam.module) {
        if (is_driver_check(function_of(instruction))) continue;
        t->orders_memory |= is_call_to(instruction, INTRINSIC_SYNC) ||
                            is_call_to(instruction, INTRINSIC_SUBGROUP_SYNC) || opcode_of(instruction) == LLVMFence;
        t->uses_subgroups |= is_subgroup_operation(instruction);
        t->orders_memory |= is_access(instruction) && !is_relaxed(instruction);
        if (is_access(instruction) || is_part_access(instruction))
            t->shares_device_memory |= is_shared_device_access(instruction);
    }
}

/* Lavapipe silently ignores conditions that are nested more than 80 deep once it has inlined all calls. */
static int nesting_allowed(Module module) {
    enum { IN_ALL = 60, LEAST = 6 };
    CallGraph calls = call_graph_of(module);
    int *heights = NEW_ARRAY(int, calls.graph.count), highest = 1;
    EACH(group, calls.bottom_up) {
        int node = group->at[0];
        EACH(callee, calls.graph.successors[node]) heights[node] = MAX(heights[node], heights[*callee]);
        heights[node]++;
        highest = MAX(highest, heights[node]);
    }
    return MAX(IN_ALL / highest, LEAST);
}

static void ask_for_ieee_arithmetic(Translator *t, SpirvId entry, uint32_t width) {
    spirv_capability(t->out, SpvCapabilityRoundingModeRTE);
    spirv_capability(t->out, SpvCapabilitySignedZeroInfNanPreserve);
    spirv_write(t->out, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                WORDS(entry, SpvExecutionModeRoundingModeRTE, width));
    spirv_write(t->out, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                WORDS(entry, SpvExecutionModeSignedZeroInfNanPreserve, width));
}

/* A fast nam that may be fused with an exact one must give the same bits either way. */
static bool needs_subnormals(const Kernel *nam) { return !nam->signature->is_fast || nam->is_fusible; }

/* Without this, the runtime keeps subnormals only where that costs nothing. */
static void ask_for_subnormals(Translator *t, SpirvId entry) {
    spirv_capability(t->out, SpvCapabilityDenormPreserve);
    spirv_write(t->out, SECTION_EXECUTION_MODES, SpvOpExecutionMode, WORDS(entry, SpvExecutionModeDenormPreserve, 32));
}

/* The nam's entry, or a function that calls it between PROLOGUE and EPILOGUE. */
static SpirvId main_function(Translator *t) {
    const Kernel *nam = &t->code->nam;
    if (!LLVMGetNamedFunction(nam->module, PROLOGUE) && !LLVMGetNamedFunction(nam->module, EPILOGUE))
        return function_id(t, entry_of(nam));
    static const char *const steps[] = {PROLOGUE, ENTRY, EPILOGUE};
    SpirvId id = spirv_new_id(t->out), result = type_id(t, void_type);
    SpirvId type = spirv_type(t->out, SpvOpTypeFunction, WORDS(result));
    spirv_write(t->out, SECTION_FUNCTIONS, SpvOpFunction, WORDS(result, id, SpvFunctionControlMaskNone, type));
    spirv_write(t->out, SECTION_FUNCTIONS, SpvOpLabel, WORDS(spirv_new_id(t->out)));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Value step = LLVMGetNamedFunction(nam->module, steps[i]);
        if (step) emit(t, SpvOpFunctionCall, result, WORDS(function_id(t, step)));
    }
    emit_void(t, SpvOpReturn, NO_WORDS);
    spirv_end_function(t->out);
    return id;
}

uint32_t add_entry_point(SpirvBuilder *out, const Variant *code, const char *name) {
    Translator t = {out, code, .arrays = NEW_ARRAY(SpirvId, code->arrays.count)};
    t.most_nesting = nesting_allowed(code->nam.module);
    survey_memory(&t);
    if (code->nam.unit_side) EXPECT(find_parts(code->nam.module, &t.parts));
    EACH_FUNCTION(function, code->nam.module)
        if (!LLVMIsDeclaration(function)) translate_function(&t, function);

    SpirvId entry = main_function(&t);
    WordList words = {0};
    spirv_append_words(&words, WORDS(SpvExecutionModelGLCompute, entry));
    spirv_append_string(&words, name);
    spirv_append_words(&words, t.interface);
    spirv_write(out, SECTION_ENTRY_POINTS, SpvOpEntryPoint, words);

    words.count = 0;
    spirv_append_words(&words, WORDS(entry, SpvExecutionModeLocalSizeId));
    for (uint32_t axis = 0; axis < 3; axis++) PUSH(words, workgroup_size(&t, axis));
    spirv_write(out, SECTION_EXECUTION_MODES, SpvOpExecutionModeId, words);
    ask_for_ieee_arithmetic(&t, entry, 32);
    if (needs_subnormals(&code->nam)) ask_for_subnormals(&t, entry);
    if (t.features & NAM_FEATURE_FLOAT16) ask_for_ieee_arithmetic(&t, entry, 16);
    if (t.features & NAM_FEATURE_FLOAT64) ask_for_ieee_arithmetic(&t, entry, 64);
    return t.features;
}

Buffer finish_module(SpirvBuilder *out) {
    static const SpvCapability always[] = {SpvCapabilityShader, SpvCapabilityInt64, SpvCapabilityVulkanMemoryModel,
                                           SpvCapabilityPhysicalStorageBufferAddresses};
    for (size_t i = 0; i < COUNT_OF(always); i++) spirv_capability(out, always[i]);
    spirv_write(out, SECTION_MEMORY_MODEL, SpvOpMemoryModel,
                WORDS(SpvAddressingModelPhysicalStorageBuffer64, SpvMemoryModelVulkan));
    Buffer module = spirv_finish(out);
    validate(module);
    return module;
}

static uint32_t traits_read(Module module) {
    uint32_t traits = NAM_TRAIT_LAVAPIPE | NAM_TRAIT_OLD_LAVAPIPE | NAM_TRAIT_NVIDIA_ESTIMATES;
    ValueList calls = calls_to(module, INTRINSIC_TRAITS);
    EACH(call, calls) {
        EACH_USER(user, *call) {
            int64_t mask;
            bool is_masked = opcode_of(user) == LLVMAnd && integer_constant(operand(user, 1), &mask);
            traits |= is_masked ? (uint32_t)mask : UINT32_MAX;
        }
    }
    return traits;
}

void emit_spirv(Kernel *nam) {
    Variant *code = variant_of(nam);
    SpirvBuilder out = {0};
    code->needed_features = add_entry_point(&out, code, nam->signature->name);
    code->spirv = finish_module(&out);
    code->traits_read = traits_read(nam->module);
}
