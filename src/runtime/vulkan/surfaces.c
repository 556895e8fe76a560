/* The instance's extensions for windows. The one instance is made before anyone asks for a window, so it takes all that
 * a toolkit might need; a process without a display is spared the time that looking for them takes. */
#include "context.h"

#include <stdlib.h>
#include <string.h>

static const char *const wanted[MAX_SURFACE_EXTENSIONS] = {"VK_KHR_surface", "VK_KHR_wayland_surface",
                                                           "VK_KHR_xcb_surface", "VK_KHR_xlib_surface"};

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && value[0];
}

bool has_display(void) { return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"); }

nam_status surface_extensions(const char *names[MAX_SURFACE_EXTENSIONS], uint32_t *count) {
    const char *call = "vkEnumerateInstanceExtensionProperties";
    uint32_t offered = *count = 0;
    if (!has_display()) return NAM_OK;
    TRY(vulkan_check(vkEnumerateInstanceExtensionProperties(NULL, &offered, NULL), call));
    VkExtensionProperties *extensions = calloc((size_t)offered + 1, sizeof *extensions);
    if (!extensions) return no_host_memory();
    nam_status status = vulkan_check(vkEnumerateInstanceExtensionProperties(NULL, &offered, extensions), call);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        bool found = false;
        for (uint32_t j = 0; j < offered; j++) found = found || !strcmp(extensions[j].extensionName, wanted[i]);
        if (found) names[(*count)++] = wanted[i];
    }
    free(extensions);
    return status;
}
