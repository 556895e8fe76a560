/* One frame: acquire, draw, show. The host waits for the image on a fence, and a submission of its own signals the
 * semaphore that the display waits for, so the stream of lists knows nothing of windows. */
#include "screen.h"

/* A compositor may give a window that nobody sees no images at all. */
#define ACQUIRE_NANOSECONDS 1000000000

static const VkImageSubresourceLayers whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};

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
static void change_layout(const Gpu *gpu, VkImage image, VkImageLayout from, VkImageLayout to) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, any};
    VkImageMemoryBarrier layout = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = any,
                                   .oldLayout = from,
                                   .newLayout = to,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .image = image,
                                   .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    gpu->vk.vkCmdPipelineBarrier(gpu->open->buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL, 1, &layout);
}

static void screen_draw(void *state, Place pixels) {
    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const Screen *screen = state;
    const Gpu *gpu = screen->gpu;
    const Chain *chain = &screen->chain;
    VkImage image = chain->images[screen->image];
    VkBufferImageCopy copy = {.bufferOffset = pixels.offset,
                              .imageSubresource = whole_image,
                              .imageExtent = {(uint32_t)chain->size.x, (uint32_t)chain->size.y, 1}};
    VkImageBlit blit = {.srcSubresource = whole_image,
                        .srcOffsets[1] = {(int32_t)chain->size.x, (int32_t)chain->size.y, 1},
                        .dstSubresource = whole_image,
                        .dstOffsets[1] = {(int32_t)chain->extent.width, (int32_t)chain->extent.height, 1}};
    change_layout(gpu, chain->canvas, VK_IMAGE_LAYOUT_UNDEFINED, target);
    gpu->vk.vkCmdCopyBufferToImage(gpu->open->buffer, buffer_of(pixels), chain->canvas, target, 1, &copy);
    change_layout(gpu, chain->canvas, target, source);
    change_layout(gpu, image, VK_IMAGE_LAYOUT_UNDEFINED, target);
    gpu->vk.vkCmdBlitImage(gpu->open->buffer, chain->canvas, source, image, target, 1, &blit, VK_FILTER_NEAREST);
    change_layout(gpu, image, target, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

static nam_status screen_show(void *state) {
    Screen *screen = state;
    const Gpu *gpu = screen->gpu;
    Chain *chain = &screen->chain;
    uint32_t image = (uint32_t)screen->image;
    VkSubmitInfo signal = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = 1, .pSignalSemaphores = &chain->drawn[image]};
    TRY(SUBMIT(gpu, vkQueueSubmit, gpu->queue, 1, &signal, VK_NULL_HANDLE));
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .waitSemaphoreCount = 1,
                             .pWaitSemaphores = &chain->drawn[image],
                             .swapchainCount = 1,
                             .pSwapchains = &chain->swapchain,
                             .pImageIndices = &image};
    VkResult result = gpu->vk.vkQueuePresentKHR(gpu->queue, &info);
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
