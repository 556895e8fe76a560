/* Float modes are no specialisation constants, so a module's preamble is rewritten for the device: the modes that it
 * cannot honour go, with their capabilities, and subnormals are kept at each width where it offers that.
 *
 * A device may tie widths together (VkShaderFloatControlsIndependence). Tied widths get a mode all or none, whether the
 * module uses them or not. Sets of widths are masks of the numbers 16, 32 and 64 themselves.
 *
 * No mode keeps NaN and signed zeros in GLSL.std.450's instructions, on which exact division relies. Where a device has
 * SPV_KHR_float_controls2, each of them gets a decoration that does.
 *
 * A module that uses subgroups also asks, where it can, that lanes reconverge in control flow that is uniform only
 * within their subgroup. Vulkan otherwise promises that only where the whole tile agrees. */
#include "context.h"
#include "spirv/words.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <stdlib.h>
#include <string.h>

enum { ALL_WIDTHS = 16 | 32 | 64, MODE_COUNT = 3, CAPABILITY_WORDS = 2, MODE_WORDS = 4 };

/* That extension is newer than some distributions' headers. */
enum { CAPABILITY_FLOAT_CONTROLS_2 = 6029, EXTENSION_NAME_WORDS = 6 };
static const char float_controls_2[4 * EXTENSION_NAME_WORDS] = "SPV_KHR_float_controls2";

enum { RECONVERGENCE_NAME_WORDS = 10, RECONVERGENCE_MODE_WORDS = 3 };
static const char reconvergence[4 * RECONVERGENCE_NAME_WORDS] = "SPV_KHR_subgroup_uniform_control_flow";

typedef struct {
    SpvExecutionMode mode;
    SpvCapability capability;
    uint32_t widths;
} Mode;

typedef struct {
    uint32_t entry, widths;
    Mode modes[MODE_COUNT];
    bool decorates; /* with FPFastMathMode */
    bool reconverges;
} Plan;

static uint32_t widths_of(VkBool32 half, VkBool32 single, VkBool32 twice) {
    return (half ? 16 : 0) | (single ? 32 : 0) | (twice ? 64 : 0);
}

static uint32_t grant(uint32_t used, uint32_t offered, VkShaderFloatControlsIndependence independence) {
    uint32_t tied = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE          ? ALL_WIDTHS
                    : independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY ? 16 | 64
                                                                                        : 0;
    return (used & offered & ~tied) | ((used & tied) && !(tied & ~offered) ? tied : 0);
}

#define OFFERED(device, name) \
    widths_of((device)->shader##name##Float16, (device)->shader##name##Float32, (device)->shader##name##Float64)

static uint32_t subnormal_widths(const Physical *physical, uint32_t used) {
    return grant(used, OFFERED(&physical->v12, DenormPreserve), physical->v12.denormBehaviorIndependence);
}

bool float_modes_keep_subnormals(const Physical *physical) { return subnormal_widths(physical, 32) & 32; }

/* NVIDIA's driver offers the mode for halves alone, but then applies it to floats too, which slows division. */
bool float_modes_may_keep_subnormals(const Physical *physical) {
    return !float_modes_keep_subnormals(physical) && subnormal_widths(physical, 16) == 16;
}

static Plan make_plan(const Physical *physical, uint32_t flags, const uint32_t *words, const uint32_t *end) {
    const VkPhysicalDeviceVulkan12Properties *device = &physical->v12;
    Plan plan = {0};
    bool needs_subnormals = false;
    for (const uint32_t *at = words + SPIRV_HEADER_WORDS; at < end && spirv_opcode(at) != SpvOpFunction;
         at += spirv_length(at)) {
        if (spirv_opcode(at) == SpvOpEntryPoint) plan.entry = at[2];
        if (spirv_opcode(at) == SpvOpCapability && at[1] == SpvCapabilityGroupNonUniform)
            plan.reconverges = physical->has[EXTENSION_RECONVERGENCE];
        if (spirv_opcode(at) == SpvOpExecutionMode && at[2] == SpvExecutionModeRoundingModeRTE) plan.widths |= at[3];
        if (spirv_opcode(at) == SpvOpExecutionMode && at[2] == SpvExecutionModeDenormPreserve) needs_subnormals = true;
    }
    uint32_t rounded = grant(plan.widths, OFFERED(device, RoundingModeRTE), device->roundingModeIndependence);
    uint32_t gradual = subnormal_widths(
        physical, plan.widths | (needs_subnormals && float_modes_may_keep_subnormals(physical) ? 16 : 0));
    /* NVIDIA rounds floats to nearest anyway. Asked to, its driver stops fusing and makes every division exact. */
    if (device->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY && !(flags & NAM_DIVIDES_OFTEN)) rounded &= ~32u;
    plan.modes[0] = (Mode){SpvExecutionModeRoundingModeRTE, SpvCapabilityRoundingModeRTE, rounded};
    plan.modes[1] = (Mode){SpvExecutionModeSignedZeroInfNanPreserve, SpvCapabilitySignedZeroInfNanPreserve,
                           plan.widths & OFFERED(device, SignedZeroInfNanPreserve)};
    plan.modes[2] = (Mode){SpvExecutionModeDenormPreserve, SpvCapabilityDenormPreserve, gradual};
    plan.decorates = physical->has[EXTENSION_FLOAT_CONTROLS_2];
    return plan;
}

static bool is_replaced(const Plan *plan, const uint32_t *at) {
    for (const Mode *mode = plan->modes; mode < plan->modes + MODE_COUNT; mode++)
        if ((spirv_opcode(at) == SpvOpCapability && at[1] == mode->capability) ||
            (spirv_opcode(at) == SpvOpExecutionMode && at[2] == mode->mode))
            return true;
    return false;
}

static uint32_t *append(uint32_t *out, const uint32_t *words, size_t count) {
    memcpy(out, words, count * sizeof *words);
    return out + count;
}

static uint32_t *append_capabilities(uint32_t *out, const Plan *plan) {
    for (const Mode *mode = plan->modes; mode < plan->modes + MODE_COUNT; mode++) {
        uint32_t words[] = {CAPABILITY_WORDS << SpvWordCountShift | SpvOpCapability, mode->capability};
        if (mode->widths) out = append(out, words, CAPABILITY_WORDS);
    }
    return out;
}

static uint32_t *append_modes(uint32_t *out, const Plan *plan) {
    for (const Mode *mode = plan->modes; mode < plan->modes + MODE_COUNT; mode++) {
        for (uint32_t width = 16; width <= 64; width *= 2) {
            uint32_t words[] = {MODE_WORDS << SpvWordCountShift | SpvOpExecutionMode, plan->entry, mode->mode, width};
            if (mode->widths & width) out = append(out, words, MODE_WORDS);
        }
    }
    uint32_t words[] = {RECONVERGENCE_MODE_WORDS << SpvWordCountShift | SpvOpExecutionMode, plan->entry,
                        SpvExecutionModeSubgroupUniformControlFlowKHR};
    return plan->reconverges ? append(out, words, RECONVERGENCE_MODE_WORDS) : out;
}

static uint32_t *append_extension(uint32_t *out, const char *name, uint32_t words) {
    *out++ = (1 + words) << SpvWordCountShift | SpvOpExtension;
    memcpy(out, name, words * sizeof *out);
    return out + words;
}

/* Capabilities come first, and extensions directly after them. */
static uint32_t *append_float_controls_2(uint32_t *out) {
    *out++ = CAPABILITY_WORDS << SpvWordCountShift | SpvOpCapability;
    *out++ = CAPABILITY_FLOAT_CONTROLS_2;
    return append_extension(out, float_controls_2, EXTENSION_NAME_WORDS);
}

static uint32_t *append_strictness(uint32_t *out, uint32_t id) {
    uint32_t words[] = {4 << SpvWordCountShift | SpvOpDecorate, id, SpvDecorationFPFastMathMode,
                        SpvFPFastMathModeMaskNone};
    return append(out, words, COUNT_OF(words));
}

/* The opcodes between InverseSqrt and NMin are on integers, except Fma, which has NoContraction already. */
static uint32_t *append_strict_instructions(uint32_t *out, const uint32_t *at, const uint32_t *end) {
    for (; at < end; at += spirv_length(at))
        if (spirv_opcode(at) == SpvOpExtInst && (at[4] <= GLSLstd450InverseSqrt || at[4] >= GLSLstd450NMin))
            out = append_strictness(out, at[2]);
    return out;
}

/* An instruction cannot have both decorations, and the new one implies the old. */
static uint32_t *append_adapted(uint32_t *out, const Plan *plan, const uint32_t *at) {
    if (plan->decorates && spirv_opcode(at) == SpvOpDecorate && at[2] == SpvDecorationNoContraction)
        return append_strictness(out, at[1]);
    if (!is_replaced(plan, at)) out = append(out, at, spirv_length(at));
    return spirv_opcode(at) == SpvOpEntryPoint ? append_modes(out, plan) : out;
}

nam_status float_modes_adapt(const Physical *physical, uint32_t flags, const uint32_t *words, size_t count,
                             uint32_t **adapted, size_t *adapted_count) {
    enum {
        MAX_ADDED = MODE_COUNT * (CAPABILITY_WORDS + 3 * MODE_WORDS) + CAPABILITY_WORDS + 1 + EXTENSION_NAME_WORDS +
                    RECONVERGENCE_MODE_WORDS + 1 + RECONVERGENCE_NAME_WORDS
    };
    const uint32_t *at = words + SPIRV_HEADER_WORDS, *end = words + count;
    Plan plan = make_plan(physical, flags, words, end);
    *adapted = malloc(((plan.decorates ? 2 : 1) * count + MAX_ADDED) * sizeof *words);
    if (!*adapted) return no_host_memory();
    uint32_t *out = append_capabilities(append(*adapted, words, SPIRV_HEADER_WORDS), &plan);
    for (; at < end && spirv_opcode(at) == SpvOpCapability; at += spirv_length(at))
        out = append_adapted(out, &plan, at);
    if (plan.decorates) out = append_float_controls_2(out);
    if (plan.reconverges) out = append_extension(out, reconvergence, RECONVERGENCE_NAME_WORDS);
    for (; at < end && spirv_opcode(at) != SpvOpDecorate && spirv_opcode(at) != SpvOpFunction; at += spirv_length(at))
        out = append_adapted(out, &plan, at);
    if (plan.decorates) out = append_strict_instructions(out, at, end);
    for (; at < end && spirv_opcode(at) != SpvOpFunction; at += spirv_length(at)) out = append_adapted(out, &plan, at);
    *adapted_count = (size_t)(append(out, at, (size_t)(end - at)) - *adapted);
    return NAM_OK;
}
