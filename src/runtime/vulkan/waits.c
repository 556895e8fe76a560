/* Waits that must end before something is destroyed. One that fails for want of memory has not waited, and is repeated.
 * On a lost device they end at once, and nothing counts as in use afterwards. */
#include "context.h"

enum { TRIES = 1000 };

static bool is_out_of_memory(VkResult result) {
    return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

void wait_until_idle(const Gpu *gpu, VkQueue queue) {
    for (int tries = 0; tries < TRIES; tries++)
        if (!is_out_of_memory(gpu->vk.vkQueueWaitIdle(queue))) return;
}

nam_status wait_for_fence(const Gpu *gpu, VkFence fence) {
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    for (int tries = 0; tries < TRIES && is_out_of_memory(result); tries++)
        result = gpu->vk.vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX);
    return vulkan_check(result, "vkWaitForFences");
}

nam_status settle_submission(const Gpu *gpu, VkQueue queue, nam_status status) {
    if (status == NAM_ERROR_DEVICE_LOST) wait_until_idle(gpu, queue);
    return status;
}
