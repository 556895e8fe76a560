/* Windows. Your toolkit makes the window and its Vulkan surface, and a flow shows a vector of pixels there. A device
 * has one window at most. Any device can have one, but a machine needs some Vulkan driver to show it. */
#ifndef NAM_WINDOW_H
#define NAM_WINDOW_H

#include "flow.h"

/* What VkInstance and VkSurfaceKHR point at. */
struct VkInstance_T;
struct VkSurfaceKHR_T;

typedef struct nam_window {
    /* Wraps glfwCreateWindowSurface, SDL_Vulkan_CreateSurface or their like, and returns true on success. It runs
     * inside nam_window_open, perhaps more than once, and must not call Nam. Nam destroys the surface. */
    bool (*create_surface)(void *user, struct VkInstance_T *instance, struct VkSurfaceKHR_T **surface);
    void *user;
    size_t width, height; /* of the pictures to come */
    bool no_vsync;        /* do not hold frames back to the display's rate */
} nam_window;

/* nam_status nam_window_open(nam_device *, const nam_window *): gives the device this window, in place of any other. */
#define nam_window_open(device, ...) nam_window_open_(NAM_HERE_, device, __VA_ARGS__)

/* nam_status nam_window_resize(nam_device *, size_t width, size_t height): sets the size of the pictures that later
 * calls of nam_present take. It is cheap enough for each frame. A picture is stretched if the window has another size,
 * and with a zero width or height, as in a minimised window, nothing is shown. */
#define nam_window_resize(device, width, height) nam_window_resize_(NAM_HERE_, device, width, height)

/* Lets go of the window, as nam_close does too. One of them must come before the toolkit destroys it. Takes NULL. */
NAM_API void nam_window_close(nam_device *device);

/* nam_present(flow, view): shows the view's first width x height pixels when the flow ends. They are uint32_t
 * 0xAARRGGBB, in rows from the top; alpha is ignored. The flow may not write the vector afterwards, and of several
 * pictures it shows the last. nam_flow_end waits while the display is behind. */
#define nam_present(flow, ...)                                                                                      \
    __extension__({                                                                                                 \
        NAM_AUTO_ nam_from_ = (__VA_ARGS__);                                                                        \
        NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_from_.ptr, (uint32_t *)0), "nam_present: the elements are not uint32_t"); \
        nam_present_(NAM_HERE_, flow, (uintptr_t)nam_from_.ptr, nam_from_.len);                                     \
    })

NAM_API nam_status nam_window_open_(NAM_SITE_, nam_device *device, const nam_window *window);
NAM_API nam_status nam_window_resize_(NAM_SITE_, nam_device *device, size_t width, size_t height);
NAM_API void nam_present_(NAM_SITE_, nam_flow *flow, uintptr_t pixels, size_t len);

#endif
