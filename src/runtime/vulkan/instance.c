/* Loading Vulkan, and describing its devices. The process has one instance and keeps it, since making one can take a
 * driver hundreds of milliseconds. What is known of particular drivers is all in note_driver. */
#include "context.h"
#include "nam/collectives.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSTALL_HELP                                                                                                 \
    HELP "install your GPU's Vulkan driver; on Debian and Ubuntu, libvulkan1 and mesa-vulkan-drivers also give one " \
         "that needs no GPU"

enum { MAX_FAMILIES = 16, FIRST_UNCAPPED_MESA = 26, WIDEST_SUBGROUP = 64, INTEL_SUBGROUP = 16 };

const char *const extension_names[EXTENSION_COUNT] = {
    [EXTENSION_ATOMIC_FLOAT] = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    [EXTENSION_BFLOAT16] = "VK_KHR_shader_bfloat16",
    [EXTENSION_FLOAT_CONTROLS_2] = FLOAT_CONTROLS_2_EXTENSION,
    [EXTENSION_HOST_MEMORY] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
    [EXTENSION_MATRICES] = "VK_KHR_cooperative_matrix",
    [EXTENSION_OVERALLOCATION] = VK_AMD_MEMORY_OVERALLOCATION_BEHAVIOR_EXTENSION_NAME,
    [EXTENSION_RECONVERGENCE] = VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME,
    [EXTENSION_STATISTICS] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
    [EXTENSION_SWAPCHAIN] = VK_KHR_SWAPCHAIN_EXTENSION_NAME,
};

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

/* The first object is the program. Gives 1 if it has an interpreter, and otherwise -1. */
static int has_interpreter(struct dl_phdr_info *program, size_t size, void *unused) {
    (void)size, (void)unused;
    for (size_t i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_INTERP) return 1;
    return -1;
}

static nam_status create_instance(VkInstance *instance) {
    if (dl_iterate_phdr(has_interpreter, NULL) < 0)
        return failure(NAM_ERROR_NO_DEVICE, "a static program cannot load a Vulkan driver" HELP
                                            "link without -static, or use the cpu device");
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

static nam_status find_extensions(Physical *physical) {
    uint32_t count = 0;
    const char *call = "vkEnumerateDeviceExtensionProperties";
    TRY(vulkan_check(vkEnumerateDeviceExtensionProperties(physical->handle, NULL, &count, NULL), call));
    VkExtensionProperties *offered = calloc((size_t)count + 1, sizeof *offered);
    if (!offered) return no_host_memory();
    nam_status status =
        vulkan_check(vkEnumerateDeviceExtensionProperties(physical->handle, NULL, &count, offered), call);
    for (uint32_t i = 0; i < count; i++)
        for (int known = 0; known < EXTENSION_COUNT; known++)
            physical->has[known] |= !strcmp(offered[i].extensionName, extension_names[known]);
    free(offered);
    physical->has[EXTENSION_SWAPCHAIN] &= has_surfaces && physical->graphics.index != NO_FAMILY;
    physical->has[EXTENSION_HOST_MEMORY] &= physical->core.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    physical->has[EXTENSION_OVERALLOCATION] &= physical->core.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    matrix_units_heed_layers(physical);
    return status;
}

/* Intel's lanes share a fixed number of registers, and at its default of 32 lanes the algorithms spill several times as
 * much. The narrower size must not cost the device its largest tiles. */
static uint32_t choose_subgroup_size(const Physical *physical, const VkPhysicalDeviceLimits *limits) {
    bool narrows =
        physical->v12.driverID == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA &&
        INTEL_SUBGROUP * physical->v13.maxComputeWorkgroupSubgroups >= limits->maxComputeWorkGroupInvocations;
    uint32_t widest = narrows ? INTEL_SUBGROUP : WIDEST_SUBGROUP;
    return (uint32_t)max(min(physical->v11.subgroupSize, widest), physical->v13.minSubgroupSize);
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
        physical->required_subgroup_size = choose_subgroup_size(physical, &all.properties.limits);
}

static void find_families(Physical *physical) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical->handle, &count, families);
    physical->general = physical->compute = physical->graphics = physical->transfer = (Family){.index = NO_FAMILY};
    for (uint32_t i = count; i-- > 0;) {
        VkQueueFlags flags = families[i].queueFlags;
        Family family = {i, flags & VK_QUEUE_SPARSE_BINDING_BIT, families[i].timestampValidBits};
        if (flags & VK_QUEUE_GRAPHICS_BIT) physical->graphics = family;
        if (flags & VK_QUEUE_COMPUTE_BIT) physical->general = family;
        if ((flags & VK_QUEUE_COMPUTE_BIT) && !(flags & VK_QUEUE_GRAPHICS_BIT)) physical->compute = family;
        if ((flags & ~(VkQueueFlags)VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT) physical->transfer = family;
    }
}

/* On a queue that cannot draw, NVIDIA's multiprocessors have all of their tile memory in place of 48 KiB, and amdgpu's
 * watchdog waits longer. */
static void note_queues(const Physical *physical, Adapter *adapter) {
    if (physical->transfer.index != NO_FAMILY) adapter->abilities |= ABILITY_TRANSFER_QUEUE;
    const Family *compute = &physical->compute, *general = &physical->general;
    if (compute->index != NO_FAMILY && (compute->timestamp_bits || !general->timestamp_bits) &&
        (compute->binds || physical->transfer.binds || !general->binds))
        adapter->abilities |= ABILITY_COMPUTE_QUEUE;
}

static void note_driver(const Physical *physical, Adapter *adapter) {
    const uint32_t fused = NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64;
    adapter->unknown_traits = fused;
    if (!adapter->info.is_gpu) adapter->abilities |= ABILITY_NO_WATCHDOG;
    if (physical->v12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
        adapter->traits = fused | NAM_TRAIT_EXACT_DIV64 | NAM_TRAIT_EXACT_CONVERSION | NAM_TRAIT_NVIDIA_ESTIMATES;
        adapter->unknown_traits = 0;
        adapter->abilities |= ABILITY_NO_WATCHDOG; /* it preempts a long job */
    } else if (physical->v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
        adapter->traits =
            NAM_TRAIT_EXACT_DIV32 | NAM_TRAIT_EXACT_DIV64 | NAM_TRAIT_EXACT_CONVERSION | NAM_TRAIT_LAVAPIPE;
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
            bytes = max(bytes, physical->memory.memoryHeaps[i].size);
    uint64_t largest = min(bytes, physical->v13.maxBufferSize);
    adapter->max_allocation_bytes = min(largest, physical->v11.maxMemoryAllocationSize) / MEMORY_ALIGN * MEMORY_ALIGN;
    adapter->info.memory_bytes = bytes;
    adapter->info.max_vector_bytes = adapter->max_allocation_bytes;
    if (has_sparse && (physical->general.binds || physical->transfer.binds)) {
        adapter->abilities |= ABILITY_SPARSE_BINDING;
        largest = min(largest, physical->core.limits.sparseAddressSpaceSize) / MEMORY_ALIGN * MEMORY_ALIGN;
        adapter->info.max_vector_bytes = max(adapter->max_allocation_bytes, largest);
    }
    /* A larger GPU has more cells in flight. A processor has few, and its caches like a small workspace. */
    uint64_t for_gpu = max(GIB, min(bytes / 16, min(adapter->max_allocation_bytes, 4 * GIB)));
    adapter->workspace_bytes = min(bytes / 8, adapter->info.is_gpu ? for_gpu : 64 * MIB);
    if (adapter->kind != ADAPTER_DISCRETE) adapter->abilities |= ABILITY_UNIFIED_MEMORY;
}

static void note_limits(const Physical *physical, Adapter *adapter) {
    const VkPhysicalDeviceLimits *limits = &physical->core.limits;
    nam_device_info *info = &adapter->info;
    info->tile_memory_bytes = limits->maxComputeSharedMemorySize;
    info->max_tile_cells = limits->maxComputeWorkGroupInvocations;
    for (int axis = 0; axis < 3; axis++) {
        info->max_tile_size[axis] = limits->maxComputeWorkGroupSize[axis];
        adapter->max_tiles[axis] = limits->maxComputeWorkGroupCount[axis];
    }
    info->flushes_subnormals = !float_modes_keep_subnormals(physical);
    if (info->is_gpu && float_modes_may_keep_subnormals(physical)) adapter->unknown_traits |= NAM_TRAIT_FUSED_DOT;
}

/* A nam that uses subgroups runs its tile as one row, which may cost the device its largest tiles. */
static void note_subgroups(const Physical *physical, Adapter *adapter) {
    const VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    nam_device_info *info = &adapter->info;
    info->subgroup_size = physical->required_subgroup_size ?: physical->v11.subgroupSize;
    adapter->traits |= (uint32_t)__builtin_ctzll(info->subgroup_size) << NAM_SUBGROUP_SHIFT;
    bool is_fixed = physical->required_subgroup_size || physical->v13.minSubgroupSize == physical->v13.maxSubgroupSize;
    bool has_operations = (physical->v11.subgroupSupportedOperations & needed) == needed;
    if (!is_fixed || !has_operations || info->subgroup_size > WIDEST_SUBGROUP) return;
    adapter->features |= NAM_FEATURE_SUBGROUPS;
    uint64_t subgroups = NAM_MAX_SUBGROUPS_;
    if (physical->required_subgroup_size) subgroups = min(subgroups, physical->v13.maxComputeWorkgroupSubgroups);
    info->max_tile_cells = min(min(info->max_tile_cells, info->max_tile_size[0]), info->subgroup_size * subgroups);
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
        .info.is_integrated = type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        .features = features_optional(features),
        .abilities = ABILITY_COHERENT_MEMORY | ABILITY_LARGE_LIMITS | ABILITY_DISK_CACHE | ABILITY_MAPPED_ARGUMENTS,
    };
    snprintf(adapter->name, sizeof adapter->name, "%s", physical->core.deviceName);
    snprintf(adapter->driver, sizeof adapter->driver, "%s %s", physical->v12.driverName, physical->v12.driverInfo);
    adapter->abilities |=
        ABILITY_FUSION | ABILITY_PACKING | ABILITY_COARSENING | ABILITY_REVERSAL | ABILITY_FUSION_THRESHOLDS;
    if (physical->general.timestamp_bits) adapter->abilities |= ABILITY_TUNING;
    if (physical->has[EXTENSION_STATISTICS]) adapter->abilities |= ABILITY_STATISTICS;
    note_queues(physical, adapter);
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
        find_families(physical);
        TRY(find_extensions(physical));
        features_chain(&features, physical);
        vkGetPhysicalDeviceFeatures2(handle, &features.core);
        physical->has_visibility_chains = features.v12.vulkanMemoryModelAvailabilityVisibilityChains;
        missing = physical->general.index == NO_FAMILY ? "a compute queue" : features_missing(&features);
    }
    if (missing)
        return failure(NAM_ERROR_MISSING_FEATURE, "%s cannot run nams: it lacks %s" HELP "update its driver",
                       physical->core.deviceName, missing);
    read_properties(physical);
    /* These two drivers keep NaN and signed zeros without it. */
    physical->has[EXTENSION_FLOAT_CONTROLS_2] &= physical->v12.driverID != VK_DRIVER_ID_MESA_LLVMPIPE &&
                                                 physical->v12.driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    describe(physical, &features, adapter);
    return matrix_units_find(physical, &features, &adapter->features);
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
