/* Which matrix units a device has, by VK_KHR_cooperative_matrix and VK_KHR_shader_bfloat16. */
#include "abi/matrix_units.h"
#include "context.h"

#include <stdlib.h>
#include <string.h>

/* Those extensions are newer than some distributions' headers. */
#define MATRIX_PROPERTIES ((VkStructureType)1000506001)
enum { FLOAT16 = 0, FLOAT32 = 1, SINT8 = 3, SINT32 = 5, BFLOAT16 = 1000141000, SCOPE_SUBGROUP = 3 };

typedef struct {
    VkStructureType type;
    void *next;
    uint32_t m, n, k, a, b, c, result;
    VkBool32 saturates;
    uint32_t scope;
} MatrixProperties;

typedef VkResult ListMatrices(VkPhysicalDevice device, uint32_t *count, MatrixProperties *properties);

void matrix_units_heed_layers(Physical *physical) {
    enum { MOST_LAYERS = 16 };
    VkLayerProperties layers[MOST_LAYERS];
    uint32_t count = MOST_LAYERS;
    if (!physical->has[EXTENSION_MATRICES] || vkEnumerateDeviceLayerProperties(physical->handle, &count, layers) < 0)
        count = 0;
    for (const VkLayerProperties *layer = layers; layer < layers + count; layer++) {
        if (strcmp(layer->layerName, "VK_LAYER_KHRONOS_validation") != 0) continue;
        physical->has[EXTENSION_MATRICES] &= layer->specVersion >= VK_MAKE_API_VERSION(0, 1, 3, 255);
        physical->has[EXTENSION_BFLOAT16] &= layer->specVersion >= VK_MAKE_API_VERSION(0, 1, 4, 311);
    }
    physical->has[EXTENSION_BFLOAT16] &= physical->has[EXTENSION_MATRICES];
}

static uint32_t feature_of(const MatrixProperties *unit, const Features *offered) {
    uint32_t side = unit->m, depth = unit->a == SINT8 && side == NAM_LARGEST_UNIT ? 2 * side : side;
    bool fits = (side == NAM_LARGEST_UNIT || side == NAM_SMALLEST_UNIT) && unit->n == side && unit->k == depth &&
                unit->a == unit->b && unit->c == (unit->a == SINT8 ? SINT32 : FLOAT32) && unit->result == unit->c &&
                !unit->saturates && unit->scope == SCOPE_SUBGROUP;
    uint32_t feature = unit->a == FLOAT16                                      ? NAM_FEATURE_HALF_UNITS_16
                       : unit->a == SINT8                                      ? NAM_FEATURE_INT8_UNITS_16
                       : unit->a == BFLOAT16 && offered->bfloat16.has_matrices ? NAM_FEATURE_BF16_UNITS_16
                                                                               : 0;
    return fits ? nam_feature_at_side(feature, side) : 0;
}

nam_status matrix_units_find(const Physical *physical, const Features *offered, uint32_t *features) {
    if (!offered->matrices.is_enabled) return NAM_OK;
    const char *call = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
    ListMatrices *list = (ListMatrices *)vkGetInstanceProcAddr(volkGetLoadedInstance(), call);
    uint32_t count = 0;
    if (list) TRY(vulkan_check(list(physical->handle, &count, NULL), call));
    if (!count) return NAM_OK;
    MatrixProperties *units = calloc(count, sizeof *units);
    if (!units) return no_host_memory();
    for (uint32_t i = 0; i < count; i++) units[i].type = MATRIX_PROPERTIES;
    nam_status status = vulkan_check(list(physical->handle, &count, units), call);
    for (uint32_t i = 0; !status && i < count; i++) *features |= feature_of(&units[i], offered);
    free(units);
    return status;
}
