/* The float modes that a module ends up with, on devices with different offers. */
#include "harness.h"
#include "runtime/vulkan/context.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#define OP(name, length) ((length) << SpvWordCountShift | SpvOp##name)

enum { ENTRY = 7 };

/* It uses 32 and 64 bits. */
// clang-format off
static const uint32_t module[] = {
    SpvMagicNumber, 0x10600, 0, 20, 0,
    OP(Capability, 2), SpvCapabilityShader,
    OP(Capability, 2), SpvCapabilityRoundingModeRTE,
    OP(Capability, 2), SpvCapabilitySignedZeroInfNanPreserve,
    OP(Capability, 2), SpvCapabilityDenormPreserve,
    OP(EntryPoint, 4), SpvExecutionModelGLCompute, ENTRY, 'f',
    OP(ExecutionMode, 4), ENTRY, SpvExecutionModeDenormPreserve, 32,
    OP(ExecutionMode, 4), ENTRY, SpvExecutionModeRoundingModeRTE, 32,
    OP(ExecutionMode, 4), ENTRY, SpvExecutionModeSignedZeroInfNanPreserve, 32,
    OP(ExecutionMode, 4), ENTRY, SpvExecutionModeRoundingModeRTE, 64,
    OP(ExecutionMode, 4), ENTRY, SpvExecutionModeSignedZeroInfNanPreserve, 64,
    OP(Function, 5), 1, ENTRY, 0, 2,
    OP(FunctionEnd, 1),
};
// clang-format on

static void assert_widths(const VkPhysicalDeviceVulkan12Properties *device, SpvExecutionMode mode,
                          SpvCapability capability, uint32_t expected) {
    uint32_t *words, widths = 0, capabilities = 0;
    size_t count;
    assert_int_equal(float_modes_adapt(&(Physical){.v12 = *device}, 0, module, COUNT_OF(module), &words, &count),
                     NAM_OK);
    for (const uint32_t *at = words + 5; at < words + count; at += *at >> SpvWordCountShift) {
        if (*at == OP(Capability, 2) && at[1] == capability) capabilities++;
        if (*at == OP(ExecutionMode, 4) && at[1] == ENTRY && at[2] == mode) widths += at[3];
    }
    assert_int_equal(widths, expected);
    assert_int_equal(capabilities, expected != 0);
    assert_memory_equal(words + count - 6, module + COUNT_OF(module) - 6, 6 * sizeof *words);
    free(words);
}

#define ASSERT_WIDTHS(device, name, expected) \
    assert_widths(device, SpvExecutionMode##name, SpvCapability##name, expected)

static void each_width_gets_what_it_is_offered(void **state) {
    VkPhysicalDeviceVulkan12Properties device = {.denormBehaviorIndependence =
                                                     VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                                 .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                                 .shaderRoundingModeRTEFloat32 = true,
                                                 .shaderDenormPreserveFloat16 = true,
                                                 .shaderDenormPreserveFloat64 = true};
    ASSERT_WIDTHS(&device, RoundingModeRTE, 32);
    ASSERT_WIDTHS(&device, SignedZeroInfNanPreserve, 0);
    device.shaderDenormPreserveFloat32 = true;
    ASSERT_WIDTHS(&device, DenormPreserve, 32 + 64);
}

static void halves_stand_in_for_floats_whose_subnormals_are_not_promised(void **state) {
    Physical physical = {.v12 = {.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                                 .shaderDenormPreserveFloat16 = true,
                                 .shaderDenormPreserveFloat64 = true}};
    ASSERT_WIDTHS(&physical.v12, DenormPreserve, 16 + 64);
    assert_false(float_modes_keep_subnormals(&physical));
    assert_true(float_modes_may_keep_subnormals(&physical));
}

static void float_controls_2_make_extended_instructions_strict(void **state) {
    enum { FMA = 10, ROOT, BIT };
    // clang-format off
    static const uint32_t code[] = {
        SpvMagicNumber, 0x10600, 0, 20, 0,
        OP(Capability, 2), SpvCapabilityShader,
        OP(EntryPoint, 4), SpvExecutionModelGLCompute, ENTRY, 'f',
        OP(Decorate, 3), FMA, SpvDecorationNoContraction,
        OP(Function, 5), 1, ENTRY, 0, 2,
        OP(ExtInst, 8), 3, FMA, 4, GLSLstd450Fma, 5, 5, 5,
        OP(ExtInst, 6), 3, ROOT, 4, GLSLstd450InverseSqrt, 5,
        OP(ExtInst, 6), 3, BIT, 4, GLSLstd450FindILsb, 5,
        OP(FunctionEnd, 1),
    };
    // clang-format on
    uint32_t *words, decorated = 0, extensions = 0;
    size_t count;
    Physical physical = {.has[EXTENSION_FLOAT_CONTROLS_2] = true};
    assert_int_equal(float_modes_adapt(&physical, 0, code, COUNT_OF(code), &words, &count), NAM_OK);
    for (const uint32_t *at = words + 5; at < words + count; at += *at >> SpvWordCountShift) {
        assert_int_not_equal(*at, OP(Decorate, 3));
        if (*at == OP(Decorate, 4) && at[2] == SpvDecorationFPFastMathMode && !at[3]) decorated += 1u << at[1];
        extensions += *at == OP(Extension, 7) && !strcmp((const char *)(at + 1), "SPV_KHR_float_controls2");
    }
    assert_int_equal(decorated, 1 << FMA | 1 << ROOT);
    assert_int_equal(extensions, 1);
    free(words);
}

static void tied_widths_get_all_or_none(void **state) {
    VkPhysicalDeviceVulkan12Properties device = {.denormBehaviorIndependence =
                                                     VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
                                                 .shaderDenormPreserveFloat32 = true,
                                                 .shaderDenormPreserveFloat64 = true};
    ASSERT_WIDTHS(&device, DenormPreserve, 32);
    device.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    ASSERT_WIDTHS(&device, DenormPreserve, 0);
    device.shaderDenormPreserveFloat16 = true;
    ASSERT_WIDTHS(&device, DenormPreserve, 16 + 32 + 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_width_gets_what_it_is_offered),
                                       cmocka_unit_test(halves_stand_in_for_floats_whose_subnormals_are_not_promised),
                                       cmocka_unit_test(float_controls_2_make_extended_instructions_strict),
                                       cmocka_unit_test(tied_widths_get_all_or_none)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
