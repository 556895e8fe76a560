/* One frame: acquire, draw, show. The host waits for the image on a fence, and the blit waits for the stream's
 * timeline, so the stream of lists knows nothing of windows. */
#include "screen.h"

/* A compositor may give a window that nobody sees no images at all. */
#define ACQUIRE_NANOSECONDS 1000000000

#define SOURCE_LAYOUT VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define TARGET_LAYOUT VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL

typedef struct {
    VkImage image;
    uint32_t layer;
} Layer;

static VkImageSubresourceLayers all_of(Layer layer) {
    return (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, 0, layer.layer, 1};
}

static nam_status acquire_image(Screen *screen, FrameState *frame) {
    const Gpu *gpu = screen->gpu;
    uint32_t image;
    TRY(CALL(gpu, vkResetFences, gpu->device, 1, &screen->acquired));
    VkResult result = gpu->vk.vkAcquireNextImageKHR(gpu->device, screen->chain.swapchain, ACQUIRE_NANOSECONDS,
                                                    VK_NULL_HANDLE, screen->acquired, &image);
    if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_TIMEOUT || result == VK_NOT_READY) {
        *frame = result == VK_ERROR_OUT_OF_DATE_KHR ? FRAME_STALE : FRAME_HIDDEN;
        return NAM_OK;
    }
    if (result != VK_SUBOPTIMAL_KHR) TRY(vulkan_check(result, "vkAcquireNextImageKHR"));
    TRY(wait_for_fence(gpu, screen->acquired));
    screen->image = (int)image;
    return NAM_OK;
}

/* Not every driver says when the window's size has changed, so each frame asks. */
static nam_status screen_acquire(void *state, nam_size2 size, FrameState *frame) {
    Screen *screen = state;
    const Chain *chain = &screen->chain;
    VkSurfaceCapabilitiesKHR surface;
    VkExtent2D extent;
    TRY(screen_extent(screen, size, &surface, &extent));
    bool fits = size.x == chain->size.x && size.y == chain->size.y && extent.width == chain->extent.width &&
                extent.height == chain->extent.height;
    *frame = !extent.width || !extent.height ? FRAME_HIDDEN : fits ? FRAME_READY : FRAME_STALE;
    return *frame == FRAME_READY && screen->image == NO_IMAGE ? acquire_image(screen, frame) : NAM_OK;
}

/* A full barrier, of which a frame can afford a few. */
static void change_layout(const Gpu *gpu, VkCommandBuffer buffer, Layer layer, VkImageLayout from, VkImageLayout to) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, any};
    VkImageMemoryBarrier layout = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = any,
                                   .oldLayout = from,
                                   .newLayout = to,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .image = layer.image,
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, layer.layer, 1}};
    gpu->vk.vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                                 &memory, 0, NULL, 1, &layout);
}

static void screen_draw(void *state, Place pixels) {
    const Screen *screen = state;
    const Gpu *gpu = screen->gpu;
    const Chain *chain = &screen->chain;
    VkCommandBuffer buffer = gpu->open->buffer;
    Layer canvas = {chain->canvas, (uint32_t)screen->image};
    VkBufferImageCopy copy = {.bufferOffset = pixels.offset,
                              .imageSubresource = all_of(canvas),
                              .imageExtent = {(uint32_t)chain->size.x, (uint32_t)chain->size.y, 1}};
    change_layout(gpu, buffer, canvas, VK_IMAGE_LAYOUT_UNDEFINED, TARGET_LAYOUT);
    gpu->vk.vkCmdCopyBufferToImage(buffer, buffer_of(pixels), canvas.image, TARGET_LAYOUT, 1, &copy);
    change_layout(gpu, buffer, canvas, TARGET_LAYOUT, SOURCE_LAYOUT);
}

nam_status record_blits(Gpu *gpu, Chain *chain, nam_size2 size) {
    TRY(commands_create_pool(gpu, gpu->physical->graphics.index, &chain->pool));
    for (uint32_t i = 0; i < chain->image_count; i++) {
        Layer canvas = {chain->canvas, i}, shown = {chain->images[i], 0};
        VkImageBlit blit = {.srcSubresource = all_of(canvas),
                            .srcOffsets[1] = {(int32_t)size.x, (int32_t)size.y, 1},
                            .dstSubresource = all_of(shown),
                            .dstOffsets[1] = {(int32_t)chain->extent.width, (int32_t)chain->extent.height, 1}};
        TRY(commands_allocate(gpu, chain->pool, &chain->blits[i]));
        VkCommandBuffer buffer = chain->blits[i];
        TRY(commands_begin(gpu, buffer, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
        change_layout(gpu, buffer, shown, VK_IMAGE_LAYOUT_UNDEFINED, TARGET_LAYOUT);
        gpu->vk.vkCmdBlitImage(buffer, canvas.image, SOURCE_LAYOUT, shown.image, TARGET_LAYOUT, 1, &blit,
                               VK_FILTER_NEAREST);
        change_layout(gpu, buffer, shown, TARGET_LAYOUT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
        TRY(CALL(gpu, vkEndCommandBuffer, buffer));
    }
    return NAM_OK;
}

static nam_status screen_show(void *state) {
    Screen *screen = state;
    const Gpu *gpu = screen->gpu;
    Chain *chain = &screen->chain;
    uint32_t image = (uint32_t)screen->image;
    TRY(commands_submit(gpu, gpu->display_queue,
                        (Submission){chain->blits[image], gpu->submitted, .semaphore = chain->drawn[image]}));
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .waitSemaphoreCount = 1,
                             .pWaitSemaphores = &chain->drawn[image],
                             .swapchainCount = 1,
                             .pSwapchains = &chain->swapchain,
                             .pImageIndices = &image};
    VkResult result = gpu->vk.vkQueuePresentKHR(gpu->display_queue, &info);
    screen->image = NO_IMAGE;
    if (result >= VK_SUCCESS) return NAM_OK;
    chain->size = (nam_size2){0, 0};
    return result == VK_ERROR_OUT_OF_DATE_KHR ? NAM_OK : vulkan_failure(result, "vkQueuePresentKHR");
}

const Presenter vulkan_presenter = {
    .open = screen_open,
    .close = screen_close,
    .acquire = screen_acquire,
    .rebuild = screen_rebuild,
    .draw = screen_draw,
    .show = screen_show,
};
