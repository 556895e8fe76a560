/* The transfer queue: copies and sparse binds outside the stream, which the caller waits for on a fence. They go to the
 * copy engine where there is one, so that they never wait for a nam. */
#include "context.h"

static nam_status create_fence(const Gpu *gpu, VkFence *fence) {
    CREATE(gpu, vkCreateFence, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, *fence);
    return NAM_OK;
}

/* Waits unless the submission failed, and destroys the fence. */
static nam_status finish(const Gpu *gpu, VkFence fence, nam_status submitted) {
    nam_status status = submitted ? submitted : wait_for_fence(gpu, fence);
    gpu->vk.vkDestroyFence(gpu->device, fence, NULL);
    return status;
}

/* This may fall back on the main queue, which is safe because allocation holds the device's lock. */
nam_status transfer_queue_bind(Gpu *gpu, VkBuffer buffer, const VkSparseMemoryBind *bind) {
    VkSparseBufferMemoryBindInfo binds = {buffer, 1, bind};
    VkBindSparseInfo info = {.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &binds};
    VkQueue queue = gpu->transfer.queue && gpu->physical->transfer.binds ? gpu->transfer.queue : gpu->queue;
    VkFence fence;
    TRY(create_fence(gpu, &fence));
    pthread_mutex_lock(&gpu->transfer.lock);
    nam_status status = SUBMIT(gpu, vkQueueBindSparse, queue, 1, &info, fence);
    pthread_mutex_unlock(&gpu->transfer.lock);
    return finish(gpu, fence, status);
}

/* The wait for `after` ends at once, but makes the main queue's writes visible to the transfer queue. */
static nam_status run_copy(Gpu *gpu, VkCommandBuffer buffer, Place to, Place from, uint64_t size, uint64_t after) {
    TRY(commands_begin(gpu, buffer, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
    gpu->vk.vkCmdCopyBuffer(buffer, buffer_of(from), buffer_of(to), 1, &(VkBufferCopy){from.offset, to.offset, size});
    commands_release_to_host(gpu, buffer, VK_PIPELINE_STAGE_TRANSFER_BIT);
    TRY(CALL(gpu, vkEndCommandBuffer, buffer));
    VkFence fence;
    TRY(create_fence(gpu, &fence));
    return finish(gpu, fence, commands_submit(gpu, gpu->transfer.queue, (Submission){buffer, after, .fence = fence}));
}

nam_status gpu_transfer_queue_copy(void *state, Place to, Place from, uint64_t size, uint64_t after) {
    Gpu *gpu = state;
    VkCommandBuffer buffer;
    pthread_mutex_lock(&gpu->transfer.lock);
    nam_status status = commands_allocate(gpu, gpu->transfer.pool, &buffer);
    if (!status) {
        status = run_copy(gpu, buffer, to, from, size, after);
        gpu->vk.vkFreeCommandBuffers(gpu->device, gpu->transfer.pool, 1, &buffer);
    }
    pthread_mutex_unlock(&gpu->transfer.lock);
    return status;
}
