/* Cross-device present. The display device is a bare back end with one block of mapped memory, and no queue. */
#include "runtime/adapter/adapter.h"
#include "window.h"

#include <math.h>
#include <stdlib.h>

static nam_status try_adapter(Window *window, DisplayDevice *display, const Adapter *adapter, const nam_window *given) {
    display->backend = adapter->backend;
    window->presenter = adapter->backend->presenter;
    TRY(display->backend->open(adapter, &display->state));
    nam_status status = window->presenter->open(display->state, given, &window->screen);
    if (status) display->backend->close(display->state);
    return status;
}

static nam_status find_adapter(Window *window, DisplayDevice *display, const nam_window *given) {
    size_t count = adapter_count();
    nam_status status = failure(NAM_ERROR_NO_DISPLAY, "a window needs a Vulkan driver, and there is none" HELP
                                                      "nam-info says what to install");
    for (size_t i = 0; i < count && status; i++)
        if (adapter_at(i, count)->backend->presenter)
            status = try_adapter(window, display, adapter_at(i, count), given);
    return status;
}

nam_status cross_device_open(Window *window, const nam_window *given) {
    DisplayDevice *display = calloc(1, sizeof *display);
    nam_status status = display ? find_adapter(window, display, given) : no_host_memory();
    if (status)
        free(display);
    else
        window->display = display;
    return status;
}

static void release_pixels(DisplayDevice *display) {
    if (display->pixels.size) display->backend->release(display->state, &display->pixels);
    display->pixels.size = 0;
}

void cross_device_close(DisplayDevice *display) {
    if (!display) return;
    display->backend->stop(display->state);
    release_pixels(display);
    display->backend->close(display->state);
    free(display);
}

nam_status cross_device_prepare(DisplayDevice *display, uint64_t bytes) {
    uint64_t completed, size = align_up(bytes, MEMORY_ALIGN);
    TRY(display->backend->wait(display->state, display->serial, INFINITY, &completed));
    if (display->pixels.size == size) return NAM_OK;
    release_pixels(display);
    Memory pixels;
    TRY(display->backend->allocate(display->state, MEMORY_STAGING, size, &pixels));
    display->pixels = pixels;
    return NAM_OK;
}

nam_status cross_device_show(const Window *window) {
    DisplayDevice *display = window->display;
    Place pixels = {&display->pixels, 0};
    if (display->pixels.incoherent) TRY(display->backend->flush(display->state, pixels, display->pixels.size));
    TRY(display->backend->begin(display->state, display->serial));
    window->presenter->draw(window->screen, pixels);
    TRY(display->backend->submit(display->state, display->serial + 1, false));
    display->serial++;
    return window->presenter->show(window->screen);
}
