/* Displays that Xvfb is not. The test stands between Nam and the Vulkan loader, to offer other formats and to see what
 * Nam asks for. Lavapipe sends a swapchain's bytes to the server as they are, whatever their format. */
#include "xlib.h"

static VkFormat offered = VK_FORMAT_B8G8R8A8_UNORM;
static VkSwapchainCreateInfoKHR asked;

static PFN_vkGetInstanceProcAddr real_for_instance;
static PFN_vkGetDeviceProcAddr real_for_device;

static VkResult offer_format(VkPhysicalDevice device, VkSurfaceKHR surface, uint32_t *count,
                             VkSurfaceFormatKHR *formats) {
    *count = 1;
    if (formats) *formats = (VkSurfaceFormatKHR){offered, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR};
    return VK_SUCCESS;
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain) {
    asked = *info;
    return ((PFN_vkCreateSwapchainKHR)real_for_device(device, "vkCreateSwapchainKHR"))(device, info, allocator,
                                                                                       swapchain);
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name) {
    return !strcmp(name, "vkCreateSwapchainKHR") ? (PFN_vkVoidFunction)create_swapchain : real_for_device(device, name);
}

static PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name) {
    if (!strcmp(name, "vkGetPhysicalDeviceSurfaceFormatsKHR")) return (PFN_vkVoidFunction)offer_format;
    if (strcmp(name, "vkGetDeviceProcAddr") != 0) return real_for_instance(instance, name);
    real_for_device = (PFN_vkGetDeviceProcAddr)real_for_instance(instance, name);
    return (PFN_vkVoidFunction)find_for_device;
}

void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") != 0) return __real_dlsym(library, name);
    real_for_instance = __real_dlsym(library, name);
    return find_for_instance;
}

static void waits_for_the_display_unless_told_not_to(void **state) {
    for (int no_vsync = 0; no_vsync < 2; no_vsync++) {
        assert_ok(open_window(no_vsync));
        draw(WIDTH, HEIGHT, 1);
        assert_int_equal(asked.presentMode == VK_PRESENT_MODE_FIFO_KHR, !no_vsync);
    }
}

static void keeps_each_channel_in_either_order_and_encoding(void **state) {
    static const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB};
    for (uint32_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        offered = formats[i];
        reads_as_rgba = offered != VK_FORMAT_B8G8R8A8_SRGB;
        assert_ok(open_window(false));
        draw(WIDTH, HEIGHT, 100 + i);
        assert_int_equal(asked.imageFormat, offered);
        assert_shown(WIDTH, HEIGHT, 1, 100 + i);
    }
}

static void refuses_a_display_with_too_few_bits(void **state) {
    offered = VK_FORMAT_R5G6B5_UNORM_PACK16;
    assert_int_equal(open_window(false), NAM_ERROR_NO_DISPLAY);
    assert_non_null(strstr(test_errors.message, "no format of 8 or 10 bits"));
}

int main(void) {
    if (!open_display()) return 1;
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(waits_for_the_display_unless_told_not_to),
        WINDOW_TEST(keeps_each_channel_in_either_order_and_encoding),
        WINDOW_TEST(refuses_a_display_with_too_few_bits),
    };
    return RUN_DEVICE_TESTS(tests);
}
