/* The Vulkan back end's table, and a logical device's opening and closing. It has no descriptor sets: one pipeline
 * layout, of push constants alone, serves every nam, and one timeline semaphore counts the lists. */
#include "context.h"

#include <stdlib.h>

static nam_status create_device(Gpu *gpu) {
    const Physical *physical = gpu->physical;
    uint32_t abilities = gpu->adapter->abilities;
    gpu->families[gpu->family_count++] = physical->main_family;
    if ((abilities & ABILITY_COPY_ASIDE) || ((abilities & ABILITY_SPARSE_BINDING) && !physical->main_binds))
        gpu->families[gpu->family_count++] = physical->side_family;
    float priority = 1;
    VkDeviceQueueCreateInfo queues[COUNT_OF(gpu->families)];
    for (uint32_t i = 0; i < gpu->family_count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = gpu->families[i],
                                              .queueCount = 1,
                                              .pQueuePriorities = &priority};
    Features features;
    features_chain(&features, physical->has_atomic_float);
    features_enable(&features, gpu->adapter->features);
    features.core.features.sparseBinding = (abilities & ABILITY_SPARSE_BINDING) != 0;
    const char *extensions[3];
    uint32_t extension_count = 0;
    if (physical->has_atomic_float) extensions[extension_count++] = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
    if (physical->has_swapchain) extensions[extension_count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, features.core.pNext, true};
    if (abilities & ABILITY_STATISTICS) {
        extensions[extension_count++] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
        features.core.pNext = &statistics;
    }
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features.core,
                               .queueCreateInfoCount = gpu->family_count,
                               .pQueueCreateInfos = queues,
                               .enabledExtensionCount = extension_count,
                               .ppEnabledExtensionNames = extensions};
    TRY(vulkan_check(vkCreateDevice(physical->handle, &info, NULL, &gpu->device), "vkCreateDevice"));
    volkLoadDeviceTable(&gpu->vk, gpu->device);
    gpu->vk.vkGetDeviceQueue(gpu->device, physical->main_family, 0, &gpu->queue);
    if (gpu->family_count > 1) gpu->vk.vkGetDeviceQueue(gpu->device, physical->side_family, 0, &gpu->side.queue);
    return NAM_OK;
}

static nam_status create_pool(Gpu *gpu, uint32_t family, VkCommandPool *pool) {
    VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    CREATE(gpu, vkCreateCommandPool, &info, *pool);
    return NAM_OK;
}

static nam_status create_objects(Gpu *gpu) {
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    CREATE(gpu, vkCreateSemaphore, &semaphore, gpu->timeline);
    VkPushConstantRange ingress = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(nam_ingress)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &ingress};
    CREATE(gpu, vkCreatePipelineLayout, &layout, gpu->layout);
    TRY(create_pool(gpu, gpu->physical->main_family, &gpu->pool));
    return gpu->side.queue ? create_pool(gpu, gpu->physical->side_family, &gpu->side.pool) : NAM_OK;
}

static void gpu_close(void *state) {
    Gpu *gpu = state;
    commands_collect(gpu, UINT64_MAX);
    for (CommandList *list = gpu->oldest, *next; list; list = next) {
        next = list->next;
        free(list);
    }
    gpu->vk.vkDestroyCommandPool(gpu->device, gpu->side.pool, NULL);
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
    *gpu = (Gpu){.adapter = adapter, .physical = adapter->native, .side.lock = PTHREAD_MUTEX_INITIALIZER};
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
    wait_until_idle(gpu, gpu->queue); /* work on the side has been waited for */
}

const Backend vulkan_backend = {
    .name = "vulkan",
    .presenter = &vulkan_presenter,
    .list = gpu_list,
    .open = gpu_open,
    .stop = gpu_stop,
    .close = gpu_close,
    .allocate = gpu_allocate,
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
    .begin_kept = gpu_begin_kept,
    .end_kept = gpu_end_kept,
    .run_kept = gpu_run_kept,
    .free_kept = gpu_free_kept,
    .wait = gpu_wait,
    .elapsed = gpu_elapsed,
    .copy_aside = gpu_copy_aside,
};
