/* The calls of nam/window.h. */
#include "api.h"

nam_status nam_window_open_(NAM_SITE_, nam_device *device, const nam_window *window) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    TRY(check_call(site, "nam_window_open", device, "device"));
    if (device->is_inherited) return report(&device->core, site, device->core.loss.code, NULL);
    nam_status status =
        window && window->create_surface
            ? window_open(&device->window, window)
            : failure(NAM_ERROR_BAD_ARGUMENT, "nam_window.create_surface is NULL" HELP
                                              "give it a function that asks your toolkit for a Vulkan surface");
    return status ? report(&device->core, site, status, NULL) : NAM_OK;
}

nam_status nam_window_resize_(NAM_SITE_, nam_device *device, size_t width, size_t height) {
    Site site = site_of(file, line);
    TRY(check_call(site, "nam_window_resize", device, "device"));
    nam_status status = device_enter(&device->core);
    device->window.size = (nam_size2){width, height};
    return finish_call(&device->core, site, status ? status : window_check_open(&device->window, "nam_window_resize"));
}

void nam_window_close(nam_device *device) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (device && !device->is_inherited) window_close(&device->window);
}

void nam_present_(NAM_SITE_, nam_flow *handle, uintptr_t pixels, size_t len) {
    Site site = site_of(file, line);
    Flow *flow = flow_to_record(handle, site, "nam_present");
    if (flow) flow_check(flow, site, flow_present(flow, pixels, len));
}
