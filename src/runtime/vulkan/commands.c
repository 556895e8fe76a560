/* The stream of commands. A barrier is only noted, and is recorded before the next command that needs it, for just the
 * stages concerned: dispatches that follow dispatches wait for compute alone, and the first work on an idle device
 * waits for nothing. */
#include "context.h"

#include <stdlib.h>

#define ALL_STAGES (VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT)
#define MAX_TRANSFER_BYTES GIB /* some drivers count a command's bytes in 32 bits */

static const struct {
    VkPipelineStageFlags stage;
    VkAccessFlags reads, writes;
} stages[STAGE_COUNT] = {
    [STAGE_COMPUTE] = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT},
    [STAGE_TRANSFER] = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT},
};

static void record_barrier(const Gpu *gpu, VkCommandBuffer buffer, VkPipelineStageFlags from, VkPipelineStageFlags to,
                           VkAccessFlags access) {
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .dstAccessMask = access};
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (from & stages[stage].stage) barrier.srcAccessMask |= stages[stage].writes;
    gpu->vk.vkCmdPipelineBarrier(buffer, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void commands_release_to_host(Gpu *gpu, VkCommandBuffer buffer, VkPipelineStageFlags from) {
    record_barrier(gpu, buffer, from, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
}

/* The open list's buffer, ready for a command of this stage. */
static VkCommandBuffer enter_stage(Gpu *gpu, Stage stage) {
    if (gpu->pending_stages[stage])
        record_barrier(gpu, gpu->open->buffer, gpu->pending_stages[stage], stages[stage].stage,
                       stages[stage].reads | stages[stage].writes);
    gpu->pending_stages[stage] = 0;
    gpu->busy |= stages[stage].stage;
    return gpu->open->buffer;
}

static void assume_pending(Gpu *gpu, VkPipelineStageFlags from) {
    gpu->busy = 0;
    for (int stage = 0; stage < STAGE_COUNT; stage++) gpu->pending_stages[stage] = from;
}

void gpu_barrier(void *state) {
    Gpu *gpu = state;
    for (int stage = 0; stage < STAGE_COUNT; stage++) gpu->pending_stages[stage] |= gpu->busy;
    gpu->busy = 0;
}

static nam_status allocate(Gpu *gpu, VkCommandPool pool, VkCommandBufferLevel level, VkCommandBuffer *buffer) {
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, level, 1};
    return CALL(gpu, vkAllocateCommandBuffers, gpu->device, &info, buffer);
}

nam_status commands_allocate(Gpu *gpu, VkCommandPool pool, VkCommandBuffer *buffer) {
    return allocate(gpu, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, buffer);
}

/* Only a secondary buffer reads the inheritance. */
nam_status commands_begin(Gpu *gpu, VkCommandBuffer buffer, VkCommandBufferUsageFlags usage) {
    static const VkCommandBufferInheritanceInfo nothing = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage, &nothing};
    return CALL(gpu, vkBeginCommandBuffer, buffer, &info);
}

nam_status commands_create_pool(Gpu *gpu, uint32_t family, VkCommandPool *pool) {
    VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    CREATE(gpu, vkCreateCommandPool, &info, *pool);
    return NAM_OK;
}

/* Opens `list`, or if that is NULL a new one. */
static nam_status open_list(Gpu *gpu, CommandList *list, VkCommandBufferLevel level, VkCommandBufferUsageFlags usage) {
    if (!list) {
        list = malloc(sizeof *list);
        nam_status status = list ? allocate(gpu, gpu->pool, level, &list->buffer) : no_host_memory();
        if (status) {
            free(list);
            return status;
        }
    }
    gpu->open = list;
    gpu->bound = VK_NULL_HANDLE;
    nam_status status = commands_begin(gpu, list->buffer, usage);
    if (status) gpu_discard(gpu);
    return status;
}

nam_status gpu_begin(void *state, uint64_t completed) {
    Gpu *gpu = state;
    commands_collect(gpu, completed);
    CommandList *spare = gpu->oldest && gpu->oldest->serial <= completed ? gpu->oldest : NULL;
    if (spare) gpu->oldest = spare->next;
    TRY(open_list(gpu, spare, VK_COMMAND_BUFFER_LEVEL_PRIMARY, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
    /* The semaphore has made all earlier writes available, and a submission makes them visible. */
    if (completed == gpu->submitted) assume_pending(gpu, 0);
    return NAM_OK;
}

void gpu_discard(void *state) {
    Gpu *gpu = state;
    gpu->vk.vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &gpu->open->buffer);
    free(gpu->open);
    gpu->open = NULL;
    assume_pending(gpu, ALL_STAGES); /* the list's barriers were discarded with it */
}

/* A reusable list is a secondary command buffer. */
nam_status gpu_begin_reusable(void *state) {
    TRY(open_list(state, NULL, VK_COMMAND_BUFFER_LEVEL_SECONDARY, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
    assume_pending(state, 0);
    return NAM_OK;
}

nam_status gpu_end_reusable(void *state, void **reusable) {
    Gpu *gpu = state;
    nam_status status = CALL(gpu, vkEndCommandBuffer, gpu->open->buffer);
    if (status) {
        gpu_discard(gpu);
        return status;
    }
    *reusable = gpu->open;
    gpu->open = NULL;
    assume_pending(gpu, ALL_STAGES);
    return NAM_OK;
}

void gpu_run_reusable(void *state, void *reusable) {
    Gpu *gpu = state;
    gpu_barrier(gpu);
    for (int stage = 0; stage < STAGE_COUNT; stage++) enter_stage(gpu, (Stage)stage);
    gpu->vk.vkCmdExecuteCommands(gpu->open->buffer, 1, &((const CommandList *)reusable)->buffer);
    gpu->bound = VK_NULL_HANDLE;
}

void gpu_free_reusable(void *state, void *reusable, uint64_t serial) {
    Gpu *gpu = state;
    CommandList *list = reusable;
    list->serial = serial;
    list->next = gpu->deferred_frees;
    gpu->deferred_frees = list;
}

void commands_collect(Gpu *gpu, uint64_t completed) {
    for (CommandList **link = &gpu->deferred_frees, *list; (list = *link);) {
        if (list->serial > completed) {
            link = &list->next;
            continue;
        }
        *link = list->next;
        gpu->vk.vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &list->buffer);
        free(list);
    }
}

void gpu_dispatch(void *state, void *program, const nam_push_constants *push, const uint32_t tiles[3]) {
    Gpu *gpu = state;
    VkCommandBuffer buffer = enter_stage(gpu, STAGE_COMPUTE);
    if (gpu->bound != program) gpu->vk.vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, program);
    gpu->bound = program;
    gpu->vk.vkCmdPushConstants(buffer, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *push, push);
    gpu->vk.vkCmdDispatch(buffer, tiles[0], tiles[1], tiles[2]);
}

void gpu_copy(void *state, Place to, Place from, uint64_t size) {
    Gpu *gpu = state;
    VkCommandBuffer buffer = enter_stage(gpu, STAGE_TRANSFER);
    for (uint64_t at = 0; at < size; at += MAX_TRANSFER_BYTES) {
        VkBufferCopy region = {from.offset + at, to.offset + at, min(size - at, MAX_TRANSFER_BYTES)};
        gpu->vk.vkCmdCopyBuffer(buffer, buffer_of(from), buffer_of(to), 1, &region);
    }
}

void gpu_fill(void *state, Place to, uint64_t size, uint32_t word) {
    Gpu *gpu = state;
    VkCommandBuffer buffer = enter_stage(gpu, STAGE_TRANSFER);
    for (uint64_t at = 0; at < size; at += MAX_TRANSFER_BYTES)
        gpu->vk.vkCmdFillBuffer(buffer, buffer_of(to), to.offset + at, min(size - at, MAX_TRANSFER_BYTES), word);
}

nam_status gpu_mark(void *state, uint32_t slot) {
    Gpu *gpu = state;
    if (!gpu->family->timestamp_bits) return NAM_OK; /* only measuring is refused */
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = MARK_SLOTS};
    if (!gpu->marks) CREATE(gpu, vkCreateQueryPool, &info, gpu->marks);
    gpu->vk.vkCmdResetQueryPool(gpu->open->buffer, gpu->marks, slot, 1);
    gpu->vk.vkCmdWriteTimestamp(gpu->open->buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu->marks, slot);
    return NAM_OK;
}

static nam_status read_mark(const Gpu *gpu, uint32_t slot, uint64_t *ticks) {
    return CALL(gpu, vkGetQueryPoolResults, gpu->device, gpu->marks, slot, 1, sizeof *ticks, ticks, sizeof *ticks,
                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

nam_status gpu_elapsed(void *state, uint32_t from_slot, uint32_t to_slot, double *seconds) {
    const Gpu *gpu = state;
    if (!gpu->family->timestamp_bits)
        return failure(NAM_ERROR_MISSING_FEATURE,
                       "nam_elapsed needs timestamps, which %s lacks" HELP "time nam_wait on the host's clock",
                       gpu->adapter->name);
    uint64_t from, to;
    TRY(read_mark(gpu, from_slot, &from));
    TRY(read_mark(gpu, to_slot, &to));
    unsigned unused = 64 - gpu->family->timestamp_bits; /* the clock wraps */
    int64_t ticks = (int64_t)((to - from) << unused) >> unused;
    *seconds = 1e-9 * gpu->physical->core.limits.timestampPeriod * (double)ticks;
    return NAM_OK;
}

nam_status commands_submit(const Gpu *gpu, VkQueue queue, Submission submission) {
    VkTimelineSemaphoreSubmitInfo timeline = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                              .waitSemaphoreValueCount = submission.after != 0,
                                              .pWaitSemaphoreValues = &submission.after,
                                              .signalSemaphoreValueCount = submission.serial != 0,
                                              .pSignalSemaphoreValues = &submission.serial};
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &timeline,
                         .waitSemaphoreCount = submission.after != 0,
                         .pWaitSemaphores = &gpu->timeline,
                         .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                         .commandBufferCount = 1,
                         .pCommandBuffers = &submission.buffer,
                         .signalSemaphoreCount = submission.serial || submission.semaphore,
                         .pSignalSemaphores = submission.serial ? &gpu->timeline : &submission.semaphore};
    return SUBMIT(gpu, vkQueueSubmit, queue, 1, &info, submission.fence);
}

nam_status gpu_submit(void *state, uint64_t serial, bool for_host) {
    Gpu *gpu = state;
    CommandList *list = gpu->open;
    if (for_host) commands_release_to_host(gpu, list->buffer, ALL_STAGES);
    nam_status status = CALL(gpu, vkEndCommandBuffer, list->buffer);
    if (!status) status = commands_submit(gpu, gpu->queue, (Submission){list->buffer, .serial = serial});
    if (status) {
        gpu_discard(gpu);
        return status;
    }
    list->next = NULL;
    list->serial = gpu->submitted = serial;
    *(gpu->oldest ? &gpu->newest->next : &gpu->oldest) = list;
    gpu->newest = list;
    gpu->open = NULL;
    return NAM_OK;
}
