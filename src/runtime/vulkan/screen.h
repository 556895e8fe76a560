/* A window as Vulkan holds it. The main queue copies a picture to a canvas of its own size and channel order. A queue
 * that can draw blits it from there to the swapchain, which converts both.
 *
 * Each image of the swapchain has a layer of the canvas, a blit and a semaphore, which are all free again once that
 * image has been acquired again. */
#ifndef NAM_RUNTIME_VULKAN_SCREEN_H
#define NAM_RUNTIME_VULKAN_SCREEN_H

#include "context.h"
#include "runtime/backend/presenter.h"

enum { MAX_SWAPCHAIN_IMAGES = 16, NO_IMAGE = -1 };

/* What depends on the sizes of the picture and of the window. */
typedef struct {
    nam_size2 size; /* of the canvas; zero if the chain is stale */
    VkImage canvas;
    VkDeviceMemory canvas_memory;
    VkExtent2D extent;
    VkSwapchainKHR swapchain;
    uint32_t image_count;
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    VkCommandPool pool;
    VkCommandBuffer blits[MAX_SWAPCHAIN_IMAGES];
    VkSemaphore drawn[MAX_SWAPCHAIN_IMAGES];
} Chain;

typedef struct {
    Gpu *gpu;
    VkSurfaceKHR surface;
    VkFormat format, canvas_format;
    VkPresentModeKHR mode;
    VkFence acquired;
    int image; /* that has been acquired, or NO_IMAGE */
    Chain chain;
} Screen;

/* The size that a swapchain must have now: zero in a minimised window. */
nam_status screen_extent(const Screen *screen, nam_size2 size, VkSurfaceCapabilitiesKHR *surface, VkExtent2D *extent);

/* Records the blits of a chain that has its images and its canvas. */
nam_status record_blits(Gpu *gpu, Chain *chain, nam_size2 size);

nam_status screen_open(void *state, const nam_window *window, void **opened);
void screen_close(void *state);
nam_status screen_rebuild(void *state, nam_size2 size);

#endif
