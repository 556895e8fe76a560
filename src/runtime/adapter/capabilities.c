/* Masking capabilities. $NAM_DISABLE, a list of names with commas between, makes a device pose as a less capable one:
 * to test a program for hardware that is not at hand, or to get round a driver's bug. */
#include "adapter.h"

#include "abi/matrix_units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    uint32_t features, traits, abilities;
    const char *known_as; /* a feature's name in drivers' documents */
} Switch;

static const Switch switches[] = {
    {"float16", .features = NAM_FEATURE_FLOAT16, .known_as = "shaderFloat16"},
    {"float64", .features = NAM_FEATURE_FLOAT64, .known_as = "shaderFloat64"},
    {"int8", .features = NAM_FEATURE_INT8, .known_as = "shaderInt8"},
    {"int16", .features = NAM_FEATURE_INT16, .known_as = "shaderInt16"},
    {"storage8", .features = NAM_FEATURE_STORAGE8, .known_as = "storageBuffer8BitAccess"},
    {"storage16", .features = NAM_FEATURE_STORAGE16, .known_as = "storageBuffer16BitAccess"},
    {"atomic64", .features = NAM_FEATURE_ATOMIC64, .known_as = "shaderBufferInt64Atomics"},
    {"tile-atomic64", .features = NAM_FEATURE_TILE_ATOMIC64, .known_as = "shaderSharedInt64Atomics"},
    {"atomic-add-float32", .features = NAM_FEATURE_ATOMIC_ADD_FLOAT32, .known_as = "shaderBufferFloat32AtomicAdd"},
    {"atomic-add-float64", .features = NAM_FEATURE_ATOMIC_ADD_FLOAT64, .known_as = "shaderBufferFloat64AtomicAdd"},
    {"subgroups", .features = NAM_FEATURE_SUBGROUPS, .known_as = "subgroup ballots and shuffles"},
    {"matrices", .features = NAM_FEATURE_ANY_UNITS},
    {"features", .features = UINT32_MAX},
    {"fused-fma", .traits = NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64},
    {"exact-div",
     .traits = NAM_TRAIT_EXACT_DIV32 | NAM_TRAIT_EXACT_DIV64 | NAM_TRAIT_NVIDIA_ESTIMATES | NAM_TRAIT_EXACT_CONVERSION},
    {"unified-memory", .abilities = ABILITY_UNIFIED_MEMORY},
    {"coherent-memory", .abilities = ABILITY_COHERENT_MEMORY},
    {"mapped-arena", .abilities = ABILITY_MAPPED_ARGUMENTS},
    {"sparse-binding", .abilities = ABILITY_SPARSE_BINDING},
    {"copy-queue", .abilities = ABILITY_TRANSFER_QUEUE},
    {"compute-queue", .abilities = ABILITY_COMPUTE_QUEUE},
    {"long-runs", .abilities = ABILITY_NO_WATCHDOG},
    {"large-limits", .abilities = ABILITY_LARGE_LIMITS},
    {"fusion", .abilities = ABILITY_FUSION | ABILITY_CHAINS},
    {"widening", .abilities = ABILITY_PACKING | ABILITY_COARSENING},
    {"tuning", .abilities = ABILITY_TUNING},
    {"reversal", .abilities = ABILITY_REVERSAL},
    {"fusion-thresholds", .abilities = ABILITY_FUSION_THRESHOLDS},
    {"disk-cache", .abilities = ABILITY_DISK_CACHE},
};

void features_describe(uint32_t features, char *text, size_t size) {
    size_t used = 0;
    text[0] = 0;
    for (const Switch *at = switches; at < switches + COUNT_OF(switches) && used < size; at++)
        if (at->known_as && (at->features & features))
            used += (size_t)snprintf(text + used, size - used, "%s%s (%s)", used ? ", " : "", at->name, at->known_as);
}

static void disable(Adapter *adapter, const char *name, size_t length) {
    for (const Switch *at = switches; at < switches + COUNT_OF(switches); at++) {
        if (strlen(at->name) != length || strncmp(at->name, name, length) != 0) continue;
        adapter->features &= ~at->features;
        adapter->traits &= ~at->traits;
        adapter->unknown_traits &= ~at->traits;
        adapter->abilities &= ~at->abilities;
        return;
    }
    warning("NAM_DISABLE names \"%.*s\", which is not something that can be disabled", (int)length, name);
}

static void take_minimum_limits(Adapter *adapter) {
    nam_device_info *info = &adapter->info;
    info->tile_memory_bytes = 16 * KIB;
    info->max_tile_cells = info->max_tile_size[0] = info->max_tile_size[1] = 128;
    info->max_tile_size[2] = 64;
    for (int axis = 0; axis < 3; axis++) adapter->max_tiles[axis] = 65535;
    adapter->max_allocation_bytes = GIB;
    adapter->workspace_bytes = min(adapter->workspace_bytes, 16 * MIB);
}

static bool has_units(const Adapter *adapter, uint32_t units, uint32_t others) {
    bool has_others = !((others | NAM_FEATURE_SUBGROUPS) & ~adapter->features);
    return !adapter->backend->runs_host_code && has_others && (adapter->features & nam_feature_at_any_side(units));
}

void adapter_note_matrix_units(Adapter *adapter) {
    nam_device_info *info = &adapter->info;
    info->has_half_matrices = has_units(adapter, NAM_FEATURE_HALF_UNITS_16, NAM_FEATURE_FLOAT16);
    info->has_bf16_matrices = has_units(adapter, NAM_FEATURE_BF16_UNITS_16, 0);
    info->has_int8_matrices = has_units(adapter, NAM_FEATURE_INT8_UNITS_16, NAM_FEATURE_INT8);
}

void adapter_mask_capabilities(Adapter *adapter) {
    const char *list = getenv("NAM_DISABLE");
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        disable(adapter, list, length);
        list += length;
    }
    if (!(adapter->abilities & ABILITY_LARGE_LIMITS)) take_minimum_limits(adapter);
    if (!(adapter->abilities & ABILITY_SPARSE_BINDING))
        adapter->info.max_vector_bytes = min(adapter->info.max_vector_bytes, adapter->max_allocation_bytes);
    if (!(adapter->features & NAM_FEATURE_FLOAT64)) adapter->unknown_traits &= ~(uint32_t)NAM_TRAIT_FUSED_FMA64;
    adapter_note_matrix_units(adapter);
}
