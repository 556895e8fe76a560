/* A window's surface, and the swapchain and canvas that are made afresh whenever a size changes. */
#include "screen.h"

#include <stdlib.h>

#define SURFACE_QUERY(function, screen, ...) \
    vulkan_check(function((screen)->gpu->physical->handle, (screen)->surface, __VA_ARGS__), #function)

enum { MAX_CHOICES = 256 };

/* Best first. The canvas has the encoding of the swapchain, so that the blit leaves each channel's value alone. */
static const struct {
    VkFormat swapchain, canvas;
} formats[] = {
    {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM},
    {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM},
    {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB},
    {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_B8G8R8A8_UNORM},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_B8G8R8A8_UNORM},
};

static nam_status refuse(const Gpu *gpu, const char *reason) {
    return failure(NAM_ERROR_NO_DISPLAY,
                   "%s cannot show the window: %s" HELP
                   "run in an X11 or Wayland session, with the Vulkan driver of the card that drives the display",
                   gpu->adapter->name, reason);
}

static nam_status choose_format(Screen *screen) {
    VkSurfaceFormatKHR offered[MAX_CHOICES];
    uint32_t count = MAX_CHOICES;
    TRY(SURFACE_QUERY(vkGetPhysicalDeviceSurfaceFormatsKHR, screen, &count, offered));
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        screen->format = formats[i].swapchain;
        screen->canvas_format = formats[i].canvas;
        VkFormatProperties can;
        vkGetPhysicalDeviceFormatProperties(screen->gpu->physical->handle, screen->format, &can);
        for (uint32_t j = 0; j < count && (can.optimalTilingFeatures & VK_FORMAT_FEATURE_BLIT_DST_BIT); j++)
            if (offered[j].format == screen->format && offered[j].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR)
                return NAM_OK;
    }
    return refuse(screen->gpu, "it has no format of 8 or 10 bits to a channel");
}

/* Every surface has FIFO. Mailbox does not tear, so it is the better of the two that do not wait. */
static nam_status choose_mode(Screen *screen, bool no_vsync) {
    VkPresentModeKHR offered[MAX_CHOICES];
    uint32_t count = MAX_CHOICES;
    TRY(SURFACE_QUERY(vkGetPhysicalDeviceSurfacePresentModesKHR, screen, &count, offered));
    screen->mode = VK_PRESENT_MODE_FIFO_KHR;
    for (uint32_t i = 0; no_vsync && i < count && screen->mode != VK_PRESENT_MODE_MAILBOX_KHR; i++)
        if (offered[i] == VK_PRESENT_MODE_MAILBOX_KHR || offered[i] == VK_PRESENT_MODE_IMMEDIATE_KHR)
            screen->mode = offered[i];
    return NAM_OK;
}

static nam_status attach(Screen *screen, const nam_window *window) {
    const Gpu *gpu = screen->gpu;
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    if (!window->create_surface(window->user, volkGetLoadedInstance(), &surface) || !surface)
        return failure(
            NAM_ERROR_NO_DISPLAY,
            "nam_window.create_surface made no surface" HELP
            "make the window for Vulkan: GLFW_CLIENT_API must be GLFW_NO_API, and SDL needs SDL_WINDOW_VULKAN");
    screen->surface = surface;
    VkBool32 reaches = VK_FALSE;
    TRY(vulkan_check(
        vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical->handle, gpu->physical->graphics.index, surface, &reaches),
        "vkGetPhysicalDeviceSurfaceSupportKHR"));
    if (!reaches) return refuse(gpu, "it has no way to that display");
    VkSurfaceCapabilitiesKHR abilities;
    TRY(SURFACE_QUERY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, screen, &abilities));
    if (!(abilities.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT)) return refuse(gpu, "it cannot copy to it");
    TRY(choose_format(screen));
    TRY(choose_mode(screen, window->no_vsync));
    CREATE(gpu, vkCreateFence, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, screen->acquired);
    return NAM_OK;
}

static void destroy_chain(const Gpu *gpu, Chain *chain) {
    for (int i = 0; i < MAX_SWAPCHAIN_IMAGES; i++) gpu->vk.vkDestroySemaphore(gpu->device, chain->drawn[i], NULL);
    gpu->vk.vkDestroyCommandPool(gpu->device, chain->pool, NULL);
    gpu->vk.vkDestroySwapchainKHR(gpu->device, chain->swapchain, NULL);
    gpu->vk.vkDestroyImage(gpu->device, chain->canvas, NULL);
    gpu->vk.vkFreeMemory(gpu->device, chain->canvas_memory, NULL);
    *chain = (Chain){0};
}

static void destroy_screen(Screen *screen) {
    const Gpu *gpu = screen->gpu;
    destroy_chain(gpu, &screen->chain);
    gpu->vk.vkDestroyFence(gpu->device, screen->acquired, NULL);
    vkDestroySurfaceKHR(volkGetLoadedInstance(), screen->surface, NULL);
    free(screen);
}

nam_status screen_open(void *state, const nam_window *window, void **opened) {
    Gpu *gpu = state;
    if (!has_display())
        return failure(NAM_ERROR_NO_DISPLAY,
                       "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set" HELP
                       "run in a desktop session or under xvfb-run, or write the pixels to a file");
    if (!gpu->display_queue) return refuse(gpu, "its driver shows no windows");
    Screen *screen = malloc(sizeof *screen);
    if (!screen) return no_host_memory();
    *screen = (Screen){.gpu = gpu, .image = NO_IMAGE};
    nam_status status = attach(screen, window);
    if (status)
        destroy_screen(screen);
    else
        *opened = screen;
    return status;
}

void screen_close(void *state) {
    Screen *screen = state;
    wait_until_idle(screen->gpu, screen->gpu->queue);
    wait_until_idle(screen->gpu, screen->gpu->display_queue);
    destroy_screen(screen);
}

/* On Wayland a window has no size of its own, and takes the picture's. */
nam_status screen_extent(const Screen *screen, nam_size2 size, VkSurfaceCapabilitiesKHR *surface, VkExtent2D *extent) {
    TRY(SURFACE_QUERY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, screen, surface));
    *extent = surface->currentExtent;
    if (extent->width != UINT32_MAX) return NAM_OK;
    extent->width = (uint32_t)max(min(size.x, surface->maxImageExtent.width), surface->minImageExtent.width);
    extent->height = (uint32_t)max(min(size.y, surface->maxImageExtent.height), surface->minImageExtent.height);
    return NAM_OK;
}

static nam_status create_canvas(Screen *screen, nam_size2 size) {
    const Gpu *gpu = screen->gpu;
    Chain *chain = &screen->chain;
    uint32_t families[] = {gpu->family->index, gpu->physical->graphics.index};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = screen->canvas_format,
                              .extent = {(uint32_t)size.x, (uint32_t)size.y, 1},
                              .mipLevels = 1,
                              .arrayLayers = chain->image_count,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                              .sharingMode =
                                  families[0] == families[1] ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
                              .queueFamilyIndexCount = COUNT_OF(families),
                              .pQueueFamilyIndices = families};
    CREATE(gpu, vkCreateImage, &info, chain->canvas);
    VkMemoryRequirements needs;
    gpu->vk.vkGetImageMemoryRequirements(gpu->device, chain->canvas, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    for (uint32_t i = gpu->physical->memory.memoryTypeCount; i-- > 0;) /* an image always has a local type */
        if ((needs.memoryTypeBits >> i & 1) &&
            (gpu->physical->memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            memory.memoryTypeIndex = i;
    CREATE(gpu, vkAllocateMemory, &memory, chain->canvas_memory);
    return CALL(gpu, vkBindImageMemory, gpu->device, chain->canvas, chain->canvas_memory, 0);
}

static nam_status create_swapchain(Screen *screen, const VkSurfaceCapabilitiesKHR *surface, VkSwapchainKHR old) {
    const Gpu *gpu = screen->gpu;
    Chain *chain = &screen->chain;
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = screen->surface,
        .minImageCount = surface->minImageCount + (surface->minImageCount != surface->maxImageCount),
        .imageFormat = screen->format,
        .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
        .imageExtent = chain->extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = surface->supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            : surface->currentTransform,
        .compositeAlpha = surface->supportedCompositeAlpha & -surface->supportedCompositeAlpha, /* opaque is bit 0 */
        .presentMode = screen->mode,
        .clipped = VK_TRUE,
        .oldSwapchain = old};
    CREATE(gpu, vkCreateSwapchainKHR, &info, chain->swapchain);
    uint32_t count;
    TRY(CALL(gpu, vkGetSwapchainImagesKHR, gpu->device, chain->swapchain, &count, NULL));
    if (count > MAX_SWAPCHAIN_IMAGES) return refuse(gpu, "its swapchain has too many images");
    TRY(CALL(gpu, vkGetSwapchainImagesKHR, gpu->device, chain->swapchain, &count, chain->images));
    chain->image_count = count;
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (uint32_t i = 0; i < count; i++) CREATE(gpu, vkCreateSemaphore, &semaphore, chain->drawn[i]);
    return NAM_OK;
}

nam_status screen_rebuild(void *state, nam_size2 size) {
    Screen *screen = state;
    Gpu *gpu = screen->gpu;
    uint32_t limit = gpu->physical->core.limits.maxImageDimension2D;
    if (size.x > limit || size.y > limit)
        return failure(NAM_ERROR_LIMIT,
                       "the picture has %zu x %zu pixels, but %s shows at most %u x %u" HELP
                       "give nam_window_resize a smaller size",
                       size.x, size.y, gpu->adapter->name, limit, limit);
    VkSurfaceCapabilitiesKHR surface;
    VkExtent2D extent;
    TRY(CALL(gpu, vkQueueWaitIdle, gpu->queue));
    TRY(CALL(gpu, vkQueueWaitIdle, gpu->display_queue));
    TRY(screen_extent(screen, size, &surface, &extent));
    if (!extent.width || !extent.height) return NAM_OK;

    Chain old = screen->chain;
    screen->chain = (Chain){.extent = extent};
    screen->image = NO_IMAGE;
    nam_status status = create_swapchain(screen, &surface, old.swapchain);
    destroy_chain(gpu, &old);
    TRY(status ? status : create_canvas(screen, size));
    TRY(record_blits(gpu, &screen->chain, size));
    screen->chain.size = size;
    return NAM_OK;
}
