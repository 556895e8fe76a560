/* Waiting for the device, and finding out whether it was reset meanwhile.
 *
 * A wait that must end before something is destroyed is repeated if it fails for want of memory, since it has not
 * waited. On a lost device it ends at once, and nothing counts as in use afterwards. */
#include "context.h"

#include <math.h>

enum { TRIES = 1000 };

/* Waking from a blocking wait takes a GPU's driver some 30 microseconds. */
static const double SPIN_SECONDS = 2e-3;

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

nam_status drain_if_lost(const Gpu *gpu, VkQueue queue, nam_status status) {
    if (status == NAM_ERROR_DEVICE_LOST) wait_until_idle(gpu, queue);
    return status;
}

/* Raises `reached` to the serial unless the wait times out. */
static nam_status block_until(const Gpu *gpu, uint64_t serial, double seconds, uint64_t *reached) {
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &gpu->timeline,
                                .pValues = &serial};
    VkResult result =
        gpu->vk.vkWaitSemaphores(gpu->device, &info, seconds < 1e9 ? (uint64_t)(seconds * 1e9) : UINT64_MAX);
    if (result == VK_SUCCESS) *reached = max(*reached, serial);
    return result == VK_TIMEOUT ? NAM_OK : vulkan_check(result, "vkWaitSemaphores");
}

/* Some drivers tell of a lost device only by a counter of all ones. */
static nam_status read_timeline(const Gpu *gpu, uint64_t *completed) {
    VkResult result = gpu->vk.vkGetSemaphoreCounterValue(gpu->device, gpu->timeline, completed);
    if (result == VK_SUCCESS && *completed == UINT64_MAX) result = VK_ERROR_DEVICE_LOST;
    return vulkan_check(result, "vkGetSemaphoreCounterValue");
}

/* A software device needs the core that spinning would take. */
static nam_status await_counter(const Gpu *gpu, uint64_t serial, double seconds, uint64_t *completed) {
    TRY(read_timeline(gpu, completed));
    if (*completed >= serial || seconds <= 0) return NAM_OK;
    double spin = gpu->adapter->info.is_gpu ? fmin(seconds, SPIN_SECONDS) : 0;
    for (double until = seconds_now() + spin; *completed < serial && seconds_now() < until;)
        TRY(read_timeline(gpu, completed));
    if (*completed >= serial) return NAM_OK;
    uint64_t reached = 0;
    TRY(block_until(gpu, serial, seconds - spin, &reached));
    TRY(read_timeline(gpu, completed));
    *completed = max(*completed, reached);
    return NAM_OK;
}

/* A reset advances the counter too. Mesa's drivers ask the kernel about resets in vkWaitSemaphores, but not when they
 * read the counter. RADV does in neither, and leaves it to gpu_check_health. */
nam_status gpu_wait(void *state, uint64_t serial, double seconds, uint64_t *completed) {
    Gpu *gpu = state;
    TRY(await_counter(gpu, serial, seconds, completed));
    bool may_hide_reset = gpu->adapter->info.is_gpu && gpu->physical->v12.driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    if (!may_hide_reset || *completed <= gpu->confirmed) return NAM_OK;
    TRY(block_until(gpu, *completed, 0, completed));
    gpu->confirmed = *completed;
    return NAM_OK;
}

static nam_status record_empty_list(Gpu *gpu) {
    VkCommandBuffer buffer;
    TRY(commands_allocate(gpu, gpu->pool, &buffer));
    TRY(commands_begin(gpu, buffer, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
    TRY(CALL(gpu, vkEndCommandBuffer, buffer));
    gpu->empty_list = buffer;
    return NAM_OK;
}

/* A submission with no command buffer would not reach the kernel's scheduler, which is what refuses it. */
nam_status gpu_check_health(void *state) {
    Gpu *gpu = state;
    if (!gpu->empty_list) TRY(record_empty_list(gpu));
    return commands_submit(gpu, gpu->queue, (Submission){.buffer = gpu->empty_list});
}
