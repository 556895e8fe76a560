/* Where Nam's features lie among Vulkan's. */
#include "abi/matrix_units.h"
#include "context.h"

typedef struct {
    uint32_t feature; /* 0 if all nams need it */
    size_t offset;
    const char *name;
} Flag;

#define FLAG(feature, group, member) {feature, offsetof(Features, group.member), #member}

static const Flag flags[] = {
    FLAG(0, core.features, shaderInt64),
    FLAG(0, v12, bufferDeviceAddress),
    FLAG(0, v12, scalarBlockLayout),
    FLAG(0, v12, timelineSemaphore),
    FLAG(0, v12, vulkanMemoryModel),
    FLAG(0, v12, vulkanMemoryModelDeviceScope),
    FLAG(0, v13, maintenance4),
    FLAG(0, v13, shaderIntegerDotProduct),
    FLAG(0, v13, subgroupSizeControl),
    FLAG(NAM_FEATURE_FLOAT16, v12, shaderFloat16),
    FLAG(NAM_FEATURE_FLOAT64, core.features, shaderFloat64),
    FLAG(NAM_FEATURE_INT8, v12, shaderInt8),
    FLAG(NAM_FEATURE_INT16, core.features, shaderInt16),
    FLAG(NAM_FEATURE_STORAGE8, v12, storageBuffer8BitAccess),
    FLAG(NAM_FEATURE_STORAGE16, v11, storageBuffer16BitAccess),
    FLAG(NAM_FEATURE_ATOMIC64, v12, shaderBufferInt64Atomics),
    FLAG(NAM_FEATURE_TILE_ATOMIC64, v12, shaderSharedInt64Atomics),
    FLAG(NAM_FEATURE_ATOMIC_ADD_FLOAT32, atomic_float, shaderBufferFloat32Atomics),
    FLAG(NAM_FEATURE_ATOMIC_ADD_FLOAT32, atomic_float, shaderBufferFloat32AtomicAdd),
    FLAG(NAM_FEATURE_ATOMIC_ADD_FLOAT64, atomic_float, shaderBufferFloat64Atomics),
    FLAG(NAM_FEATURE_ATOMIC_ADD_FLOAT64, atomic_float, shaderBufferFloat64AtomicAdd),
};

static VkBool32 *value_of(Features *features, const Flag *flag) {
    return (VkBool32 *)((char *)features + flag->offset);
}

/* Returns the new end of the chain. */
static void **append(void **last, void *link) {
    *last = link;
    return (void **)((char *)link + offsetof(VkBaseOutStructure, pNext));
}

void features_chain(Features *features, const Physical *physical) {
    *features = (Features){
        .core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->v11},
        .v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features->v12},
        .v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features->v13},
        .v13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
        .atomic_float = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
        .reconvergence = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR},
        .float_controls2 = {.type = FLOAT_CONTROLS_2_FEATURES},
        .matrices = {.type = MATRIX_FEATURES},
        .bfloat16 = {.type = BFLOAT16_FEATURES},
    };
    void **last = &features->v13.pNext;
    if (physical->has[EXTENSION_ATOMIC_FLOAT]) last = append(last, &features->atomic_float);
    if (physical->has[EXTENSION_RECONVERGENCE]) last = append(last, &features->reconvergence);
    if (physical->has[EXTENSION_MATRICES]) last = append(last, &features->matrices);
    if (physical->has[EXTENSION_BFLOAT16]) last = append(last, &features->bfloat16);
    if (physical->has[EXTENSION_FLOAT_CONTROLS_2]) append(last, &features->float_controls2);
}

const char *features_missing(Features *features) {
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (!flag->feature && !*value_of(features, flag)) return flag->name;
    return NULL;
}

uint32_t features_optional(Features *features) {
    uint32_t known = 0, absent = 0;
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        known |= flag->feature;
        if (!*value_of(features, flag)) absent |= flag->feature;
    }
    return known & ~absent;
}

void features_enable(Features *features, uint32_t optional) {
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        *value_of(features, flag) = !flag->feature || (flag->feature & optional);
    features->matrices.is_enabled = (optional & NAM_FEATURE_ANY_UNITS) != 0;
    features->bfloat16.has_type = features->bfloat16.has_matrices =
        (optional & nam_feature_at_any_side(NAM_FEATURE_BF16_UNITS_16)) != 0;
}
