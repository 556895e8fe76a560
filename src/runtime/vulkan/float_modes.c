/* Float modes are no specialisation constants, so a module's preamble is rewritten for the device: the modes that it
 * cannot honour go, with their capabilities, and subnormals are kept at each width where it offers that.
 *
 * A device may tie widths together (VkShaderFloatControlsIndependence). Tied widths get a mode all or none, whether the
 * module uses them or not. Sets of widths are masks of the numbers 16, 32 and 64 themselves. */
#include "context.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, ALL_WIDTHS = 16 | 32 | 64, MODE_COUNT = 3, CAPABILITY_WORDS = 2, MODE_WORDS = 4 };

typedef struct {
    SpvExecutionMode mode;
    SpvCapability capability;
    uint32_t widths;
} Mode;

typedef struct {
    uint32_t entry, widths;
    Mode modes[MODE_COUNT];
} Plan;

static uint32_t opcode_of(const uint32_t *at) { return *at & SpvOpCodeMask; }
static uint32_t length_of(const uint32_t *at) { return *at >> SpvWordCountShift; }

static uint32_t widths_of(VkBool32 half, VkBool32 single, VkBool32 twice) {
    return (half ? 16 : 0) | (single ? 32 : 0) | (twice ? 64 : 0);
}

static uint32_t grant(uint32_t used, uint32_t offered, VkShaderFloatControlsIndependence independence) {
    uint32_t tied = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE          ? ALL_WIDTHS
                    : independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY ? 16 | 64
                                                                                        : 0;
    return (used & offered & ~tied) | ((used & tied) && !(tied & ~offered) ? tied : 0);
}

static Plan make_plan(const VkPhysicalDeviceVulkan12Properties *device, const uint32_t *words, const uint32_t *end) {
    Plan plan = {0};
    for (const uint32_t *at = words + HEADER_WORDS; at < end && opcode_of(at) != SpvOpFunction; at += length_of(at)) {
        if (opcode_of(at) == SpvOpEntryPoint) plan.entry = at[2];
        if (opcode_of(at) == SpvOpExecutionMode && at[2] == SpvExecutionModeRoundingModeRTE) plan.widths |= at[3];
    }
#define OFFERED(name) \
    widths_of(device->shader##name##Float16, device->shader##name##Float32, device->shader##name##Float64)
#define MODE(name, independence) \
    (Mode) { SpvExecutionMode##name, SpvCapability##name, grant(plan.widths, OFFERED(name), independence) }
    plan.modes[0] = MODE(RoundingModeRTE, device->roundingModeIndependence);
    /* NVIDIA rounds floats to nearest anyway. Asked to, its driver stops fusing and makes every division a slow one. */
    if (device->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) plan.modes[0].widths &= ~32u;
    plan.modes[1] = MODE(SignedZeroInfNanPreserve, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);
    plan.modes[2] = MODE(DenormPreserve, device->denormBehaviorIndependence);
    return plan;
}

static bool is_replaced(const Plan *plan, const uint32_t *at) {
    for (const Mode *mode = plan->modes; mode < plan->modes + MODE_COUNT; mode++)
        if ((opcode_of(at) == SpvOpCapability && at[1] == mode->capability) ||
            (opcode_of(at) == SpvOpExecutionMode && at[2] == mode->mode))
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
    return out;
}

nam_status float_modes_adapt(const VkPhysicalDeviceVulkan12Properties *device, const uint32_t *words, size_t count,
                             uint32_t **adapted, size_t *adapted_count) {
    const uint32_t *at = words + HEADER_WORDS, *end = words + count;
    Plan plan = make_plan(device, words, end);
    *adapted = malloc((count + (size_t)MODE_COUNT * (CAPABILITY_WORDS + 3 * MODE_WORDS)) * sizeof *words);
    if (!*adapted) return no_host_memory();
    uint32_t *out = append_capabilities(append(*adapted, words, HEADER_WORDS), &plan);
    for (; at < end && opcode_of(at) != SpvOpFunction; at += length_of(at)) {
        if (!is_replaced(&plan, at)) out = append(out, at, length_of(at));
        if (opcode_of(at) == SpvOpEntryPoint) out = append_modes(out, &plan);
    }
    *adapted_count = (size_t)(append(out, at, (size_t)(end - at)) - *adapted);
    return NAM_OK;
}
