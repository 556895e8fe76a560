/* The Vulkan back end's table, and a logical device's opening and closing. It has no descriptor sets: one pipeline
 * layout, of push constants alone, serves every nam, and one timeline semaphore counts the lists. */
#include "context.h"

#include <stdlib.h>

enum { MAX_QUEUES = 3 }; /* the main queue, the transfer queue and the display queue */

/* Returns how many there are. */
static uint32_t describe_queues(const Gpu *gpu, VkDeviceQueueCreateInfo queues[MAX_QUEUES]) {
    static const float priority = 1;
    const Physical *physical = gpu->physical;
    uint32_t families[MAX_QUEUES] = {gpu->families[0], gpu->families[1]}, count = gpu->family_count;
    if (physical->has[EXTENSION_SWAPCHAIN] && physical->graphics.index != gpu->family->index)
        families[count++] = physical->graphics.index;
    for (uint32_t i = 0; i < count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = families[i],
                                              .queueCount = 1,
                                              .pQueuePriorities = &priority};
    return count;
}

/* Returns how many there are. */
static uint32_t name_extensions(const Gpu *gpu, const char *names[EXTENSION_COUNT]) {
    uint32_t count = 0;
    for (int i = 0; i < EXTENSION_COUNT; i++)
        if (i == EXTENSION_STATISTICS ? gpu->adapter->abilities & ABILITY_STATISTICS : gpu->physical->has[i])
            names[count++] = extension_names[i];
    return count;
}

static nam_status create_device(Gpu *gpu) {
    const Physical *physical = gpu->physical;
    Features features;
    features_chain(&features, physical);
    features_enable(&features, gpu->adapter->features);
    features.core.features.sparseBinding = (gpu->adapter->abilities & ABILITY_SPARSE_BINDING) != 0;
    features.v12.vulkanMemoryModelAvailabilityVisibilityChains = physical->has_visibility_chains;
    features.float_controls2.is_enabled = true;
    features.reconvergence.shaderSubgroupUniformControlFlow = true;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, features.core.pNext, true};
    if (gpu->adapter->abilities & ABILITY_STATISTICS) features.core.pNext = &statistics;
    /* AMD's drivers otherwise let vectors spill into system memory. */
    VkDeviceMemoryOverallocationCreateInfoAMD no_spills = {
        VK_STRUCTURE_TYPE_DEVICE_MEMORY_OVERALLOCATION_CREATE_INFO_AMD, &features.core,
        VK_MEMORY_OVERALLOCATION_BEHAVIOR_DISALLOWED_AMD};
    VkDeviceQueueCreateInfo queues[MAX_QUEUES];
    const char *extensions[EXTENSION_COUNT];
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = physical->has[EXTENSION_OVERALLOCATION] ? &no_spills : no_spills.pNext,
                               .queueCreateInfoCount = describe_queues(gpu, queues),
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = name_extensions(gpu, extensions),
                               .ppEnabledExtensionNames = extensions};
    TRY(vulkan_check(vkCreateDevice(physical->handle, &info, NULL, &gpu->device), "vkCreateDevice"));
    volkLoadDeviceTable(&gpu->vk, gpu->device);
    gpu->vk.vkGetDeviceQueue(gpu->device, gpu->family->index, 0, &gpu->queue);
    if (gpu->family_count > 1) gpu->vk.vkGetDeviceQueue(gpu->device, physical->transfer.index, 0, &gpu->transfer.queue);
    if (physical->has[EXTENSION_SWAPCHAIN])
        gpu->vk.vkGetDeviceQueue(gpu->device, physical->graphics.index, 0, &gpu->display_queue);
    return NAM_OK;
}

static void choose_families(Gpu *gpu) {
    const Physical *physical = gpu->physical;
    uint32_t abilities = gpu->adapter->abilities;
    gpu->family = abilities & ABILITY_COMPUTE_QUEUE ? &physical->compute : &physical->general;
    gpu->families[gpu->family_count++] = gpu->family->index;
    if ((abilities & ABILITY_TRANSFER_QUEUE) || ((abilities & ABILITY_SPARSE_BINDING) && !gpu->family->binds))
        gpu->families[gpu->family_count++] = physical->transfer.index;
}

static nam_status create_objects(Gpu *gpu) {
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    CREATE(gpu, vkCreateSemaphore, &semaphore, gpu->timeline);
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(nam_push_constants)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    CREATE(gpu, vkCreatePipelineLayout, &layout, gpu->layout);
    TRY(commands_create_pool(gpu, gpu->family->index, &gpu->pool));
    return gpu->transfer.queue ? commands_create_pool(gpu, gpu->physical->transfer.index, &gpu->transfer.pool) : NAM_OK;
}

static void gpu_close(void *state) {
    Gpu *gpu = state;
    commands_collect(gpu, UINT64_MAX);
    for (CommandList *list = gpu->oldest, *next; list; list = next) {
        next = list->next;
        free(list);
    }
    gpu->vk.vkDestroyCommandPool(gpu->device, gpu->transfer.pool, NULL);
    gpu->vk.vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    gpu->vk.vkDestroyQueryPool(gpu->device, gpu->marks, NULL);
    gpu->vk.vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    gpu->vk.vkDestroySemaphore(gpu->device, gpu->timeline, NULL);
    gpu->vk.vkDestroyDevice(gpu->device, NULL);
    free(gpu);
}

static nam_status gpu_open(const Adapter *adapter, void **state) {
    Gpu *gpu = malloc(sizeof *gpu);
    if (!gpu) return no_host_memory();
    *gpu = (Gpu){.adapter = adapter, .physical = adapter->native, .transfer.lock = PTHREAD_MUTEX_INITIALIZER};
    choose_families(gpu);
    nam_status status = create_device(gpu);
    if (status) {
        free(gpu);
        return status;
    }
    status = create_objects(gpu);
    if (status)
        gpu_close(gpu);
    else
        *state = gpu;
    return status;
}

static void gpu_stop(void *state) {
    const Gpu *gpu = state;
    wait_until_idle(gpu, gpu->queue); /* each use of the transfer queue has been waited for */
}

const Backend vulkan_backend = {
    .name = "vulkan",
    .presenter = &vulkan_presenter,
    .list = gpu_list,
    .open = gpu_open,
    .stop = gpu_stop,
    .close = gpu_close,
    .allocate = gpu_allocate,
    .import = gpu_import,
    .release = gpu_release,
    .flush = gpu_flush,
    .invalidate = gpu_invalidate,
    .create_program = gpu_create_program,
    .create_probe = gpu_create_probe,
    .destroy_program = gpu_destroy_program,
    .describe_program = gpu_describe_program,
    .begin = gpu_begin,
    .barrier = gpu_barrier,
    .dispatch = gpu_dispatch,
    .copy = gpu_copy,
    .fill = gpu_fill,
    .mark = gpu_mark,
    .submit = gpu_submit,
    .discard = gpu_discard,
    .begin_reusable = gpu_begin_reusable,
    .end_reusable = gpu_end_reusable,
    .run_reusable = gpu_run_reusable,
    .free_reusable = gpu_free_reusable,
    .wait = gpu_wait,
    .check_health = gpu_check_health,
    .elapsed = gpu_elapsed,
    .transfer_queue_copy = gpu_transfer_queue_copy,
};
