/* Loading Vulkan, and describing its devices. The process has one instance and keeps it, since making one can take a
 * driver hundreds of milliseconds. What is known of particular drivers is all in note_driver. */
#include "context.h"
#include "nam/collectives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSTALL_HELP                                                                                                 \
    HELP "install your GPU's Vulkan driver; on Debian and Ubuntu, libvulkan1 and mesa-vulkan-drivers also give one " \
         "that needs no GPU"

enum { MAX_FAMILIES = 16, FIRST_UNCAPPED_MESA = 26 };

static Physical physicals[MAX_ADAPTERS];
static bool has_surfaces; /* the instance */

nam_status vulkan_failure(VkResult result, const char *call) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return no_host_memory();
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return failure(NAM_ERROR_OUT_OF_MEMORY, "the device is out of memory, in %s" HELP "free some vectors", call);
    case VK_ERROR_DEVICE_LOST:
        return failure(NAM_ERROR_DEVICE_LOST, "the device was lost, in %s" HELP "try opening it again", call);
    case VK_ERROR_SURFACE_LOST_KHR:
    case VK_ERROR_NATIVE_WINDOW_IN_USE_KHR:
        return failure(NAM_ERROR_NO_DISPLAY,
                       "the window is gone or is in other use, in %s" HELP
                       "call nam_window_close before you destroy a window or give it to another device",
                       call);
    default: return failure(NAM_ERROR_NO_DEVICE, "%s failed with VkResult %d" INSTALL_HELP, call, (int)result);
    }
}

static nam_status create_instance(VkInstance *instance) {
    if (!vkGetInstanceProcAddr && volkInitialize() != VK_SUCCESS)
        return failure(NAM_ERROR_NO_DEVICE, "the Vulkan loader, libvulkan.so.1, is missing" INSTALL_HELP);
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Nam", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    const char *extensions[MAX_SURFACE_EXTENSIONS];
    TRY(surface_extensions(extensions, &info.enabledExtensionCount));
    info.ppEnabledExtensionNames = extensions;
    has_surfaces = info.enabledExtensionCount > 0;
    VkResult result = vkCreateInstance(&info, NULL, instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return failure(NAM_ERROR_NO_DEVICE, "the Vulkan loader found no driver" INSTALL_HELP);
    TRY(vulkan_check(result, "vkCreateInstance"));
    volkLoadInstanceOnly(*instance);
    return NAM_OK;
}

static nam_status find_extension(VkPhysicalDevice handle, const char *name, bool *found) {
    uint32_t count = 0;
    const char *call = "vkEnumerateDeviceExtensionProperties";
    TRY(vulkan_check(vkEnumerateDeviceExtensionProperties(handle, NULL, &count, NULL), call));
    VkExtensionProperties *extensions = calloc((size_t)count + 1, sizeof *extensions);
    if (!extensions) return no_host_memory();
    nam_status status = vulkan_check(vkEnumerateDeviceExtensionProperties(handle, NULL, &count, extensions), call);
    for (uint32_t i = 0; i < count; i++) *found = *found || !strcmp(extensions[i].extensionName, name);
    free(extensions);
    return status;
}

static void read_properties(Physical *physical) {
    physical->v13 =
        (VkPhysicalDeviceVulkan13Properties){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    physical->v12 = (VkPhysicalDeviceVulkan12Properties){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, .pNext = &physical->v13};
    physical->v11 = (VkPhysicalDeviceVulkan11Properties){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &physical->v12};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &physical->v11};
    vkGetPhysicalDeviceProperties2(physical->handle, &all);
    vkGetPhysicalDeviceMemoryProperties(physical->handle, &physical->memory);
    if (physical->v13.minSubgroupSize != physical->v13.maxSubgroupSize &&
        (physical->v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT))
        physical->pinned_subgroup_size = physical->v11.subgroupSize;
}

/* The first family that computes, and the first that is a copy engine and nothing else. */
static void choose_families(Physical *physical) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical->handle, &count, families);
    physical->main_family = physical->side_family = NO_FAMILY;
    for (uint32_t i = count; i-- > 0;) {
        VkQueueFlags flags = families[i].queueFlags;
        if (flags & VK_QUEUE_COMPUTE_BIT) {
            physical->main_family = i;
            physical->main_blits = flags & VK_QUEUE_GRAPHICS_BIT;
            physical->main_binds = flags & VK_QUEUE_SPARSE_BINDING_BIT;
            physical->timestamp_bits = families[i].timestampValidBits;
        } else if ((flags & ~(VkQueueFlags)VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT) {
            physical->side_family = i;
            physical->side_binds = flags & VK_QUEUE_SPARSE_BINDING_BIT;
        }
    }
}

static void note_driver(const Physical *physical, Adapter *adapter) {
    const uint32_t fused = NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64;
    adapter->unknown_traits = fused;
    if (physical->v12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
        adapter->traits = fused | NAM_TRAIT_EXACT_DIV64 | NAM_TRAIT_NVIDIA_ESTIMATES;
        adapter->unknown_traits = 0;
    } else if (physical->v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
        adapter->traits = NAM_TRAIT_EXACT_DIV32 | NAM_TRAIT_EXACT_DIV64 | NAM_TRAIT_VARYING_LOADS;
        /* Mesa 22 caps loops and 26 does not; those between count as capped. Older ones all give driverVersion 1. */
        if (VK_API_VERSION_MAJOR(physical->core.driverVersion) < FIRST_UNCAPPED_MESA) {
            adapter->info.max_loop_iterations = 65535;
            adapter->traits |= NAM_TRAIT_OLD_LAVAPIPE;
        }
    }
}

static void note_memory(const Physical *physical, bool has_sparse, Adapter *adapter) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < physical->memory.memoryHeapCount; i++)
        if (physical->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            bytes = most(bytes, physical->memory.memoryHeaps[i].size);
    uint64_t largest = least(bytes, physical->v13.maxBufferSize);
    adapter->max_allocation_bytes = least(largest, physical->v11.maxMemoryAllocationSize) / MEMORY_ALIGN * MEMORY_ALIGN;
    adapter->info.memory_bytes = bytes;
    adapter->info.max_vector_bytes = adapter->max_allocation_bytes;
    if (has_sparse && (physical->main_binds || physical->side_binds)) {
        adapter->abilities |= ABILITY_SPARSE_BINDING;
        largest = least(largest, physical->core.limits.sparseAddressSpaceSize) / MEMORY_ALIGN * MEMORY_ALIGN;
        adapter->info.max_vector_bytes = most(adapter->max_allocation_bytes, largest);
    }
    /* A processor has few cells in flight, and its caches like a small workspace. */
    adapter->workspace_bytes = least(bytes / 8, adapter->info.is_gpu ? GIB : 64 * MIB);
    if (adapter->kind != ADAPTER_DISCRETE) adapter->abilities |= ABILITY_UNIFIED_MEMORY;
}

static void note_limits(const Physical *physical, Adapter *adapter) {
    const VkPhysicalDeviceLimits *limits = &physical->core.limits;
    nam_device_info *info = &adapter->info;
    info->tile_memory_bytes = limits->maxComputeSharedMemorySize;
    info->max_tile_cells = limits->maxComputeWorkGroupInvocations;
    if (physical->pinned_subgroup_size)
        info->max_tile_cells = least(info->max_tile_cells, (uint64_t)physical->pinned_subgroup_size *
                                                               physical->v13.maxComputeWorkgroupSubgroups);
    for (int axis = 0; axis < 3; axis++) {
        info->max_tile_size[axis] = limits->maxComputeWorkGroupSize[axis];
        adapter->max_tiles[axis] = limits->maxComputeWorkGroupCount[axis];
    }
    info->subgroup_size = physical->v11.subgroupSize;
    info->flushes_subnormals = !physical->v12.shaderDenormPreserveFloat32;
}

static void note_subgroups(const Physical *physical, Adapter *adapter) {
    const VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    const nam_device_info *info = &adapter->info;
    bool is_fixed = physical->pinned_subgroup_size || physical->v13.minSubgroupSize == physical->v13.maxSubgroupSize;
    bool has_operations = (physical->v11.subgroupSupportedOperations & needed) == needed;
    bool fits = info->subgroup_size <= 64 && info->max_tile_cells <= info->max_tile_size[0] &&
                info->max_tile_cells <= info->subgroup_size * NAM_MAX_SUBGROUPS_;
    if (is_fixed && has_operations && fits) adapter->features |= NAM_FEATURE_SUBGROUPS;
    adapter->traits |= (uint32_t)__builtin_ctzll(info->subgroup_size) << NAM_SUBGROUP_SHIFT;
}

static void describe(Physical *physical, Features *features, Adapter *adapter) {
    VkPhysicalDeviceType type = physical->core.deviceType;
    *adapter = (Adapter){
        .backend = &vulkan_backend,
        .native = physical,
        .kind = type == VK_PHYSICAL_DEVICE_TYPE_CPU              ? ADAPTER_SOFTWARE
                : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? ADAPTER_INTEGRATED
                                                                 : ADAPTER_DISCRETE,
        .info.is_gpu = type != VK_PHYSICAL_DEVICE_TYPE_CPU,
        .features = features_optional(features),
        .abilities = ABILITY_COHERENT_MEMORY | ABILITY_LARGE_LIMITS | ABILITY_DISK_CACHE | ABILITY_MAPPED_ARENA,
    };
    snprintf(adapter->name, sizeof adapter->name, "%s", physical->core.deviceName);
    snprintf(adapter->driver, sizeof adapter->driver, "%s %s", physical->v12.driverName, physical->v12.driverInfo);
    adapter->abilities |= ABILITY_FUSION | ABILITY_WIDENING | ABILITY_FUSION_THRESHOLDS;
    if (physical->side_family != NO_FAMILY) adapter->abilities |= ABILITY_COPY_ASIDE;
    note_driver(physical, adapter);
    note_memory(physical, features->core.features.sparseBinding, adapter);
    note_limits(physical, adapter);
    note_subgroups(physical, adapter);
}

/* NAM_ERROR_MISSING_FEATURE if the device cannot run nams. */
static nam_status examine(VkPhysicalDevice handle, Physical *physical, Adapter *adapter) {
    *physical = (Physical){.handle = handle};
    vkGetPhysicalDeviceProperties(handle, &physical->core);
    const char *missing = physical->core.apiVersion < VK_API_VERSION_1_3 ? "Vulkan 1.3" : NULL;
    Features features;
    if (!missing) {
        TRY(find_extension(handle, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, &physical->has_atomic_float));
        if (has_surfaces) TRY(find_extension(handle, VK_KHR_SWAPCHAIN_EXTENSION_NAME, &physical->has_swapchain));
        features_chain(&features, physical->has_atomic_float);
        vkGetPhysicalDeviceFeatures2(handle, &features.core);
        choose_families(physical);
        missing = physical->main_family == NO_FAMILY ? "a compute queue" : features_missing(&features);
    }
    if (missing)
        return failure(NAM_ERROR_MISSING_FEATURE, "%s cannot run nams: it lacks %s" HELP "update its driver",
                       physical->core.deviceName, missing);
    read_properties(physical);
    describe(physical, &features, adapter);
    bool has_statistics = false;
    TRY(find_extension(handle, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME, &has_statistics));
    if (has_statistics) adapter->abilities |= ABILITY_STATISTICS;
    return NAM_OK;
}

static nam_status list_devices(VkInstance instance, Adapter *adapters, size_t *count) {
    VkPhysicalDevice handles[MAX_ADAPTERS];
    uint32_t found = (uint32_t)(MAX_ADAPTERS - *count);
    VkResult result = vkEnumeratePhysicalDevices(instance, &found, handles);
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && !found))
        return failure(NAM_ERROR_NO_DEVICE, "the Vulkan drivers found no device" INSTALL_HELP);
    if (result != VK_INCOMPLETE) TRY(vulkan_check(result, "vkEnumeratePhysicalDevices"));
    size_t usable = 0;
    for (uint32_t i = 0; i < found; i++) {
        nam_status status = examine(handles[i], &physicals[usable], &adapters[*count + usable]);
        if (status && status != NAM_ERROR_MISSING_FEATURE) return status;
        usable += !status;
    }
    *count += usable;
    if (!usable) error_draft()->code = NAM_ERROR_NO_DEVICE; /* the draft says what the last one lacks */
    return usable ? NAM_OK : NAM_ERROR_NO_DEVICE;
}

nam_status gpu_list(Adapter *adapters, size_t *count) {
    VkInstance instance;
    TRY(create_instance(&instance));
    nam_status status = list_devices(instance, adapters, count);
    if (status) vkDestroyInstance(instance, NULL);
    return status;
}
