/* A relay needs nothing of the front: it is a bare back end with one block of mapped memory. */
#include "runtime/adapter/adapter.h"
#include "window.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static nam_status try_adapter(Window *window, DisplayDevice *display, const nam_window *given) {
    const Backend *backend = display->adapter.backend;
    TRY(backend->open(&display->adapter, &display->state));
    nam_status status = backend->presenter->open(display->state, given, &window->screen);
    if (status)
        backend->close(display->state);
    else
        window->presenter = backend->presenter;
    return status;
}

static nam_status find_adapter(Window *window, DisplayDevice *display, const nam_window *given) {
    size_t count = adapter_count();
    nam_status status = failure(NAM_ERROR_NO_DISPLAY, "a window needs a Vulkan driver, and there is none" HELP
                                                      "nam-info says what to install");
    for (size_t i = 0; i < count && status; i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        TRY(adapter_choose(index, &display->adapter));
        if (display->adapter.backend->presenter) status = try_adapter(window, display, given);
    }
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
    if (display->pixels.size) display->adapter.backend->release(display->state, &display->pixels);
    display->pixels.size = 0;
}

void cross_device_close(DisplayDevice *display) {
    if (!display) return;
    display->adapter.backend->stop(display->state);
    release_pixels(display);
    display->adapter.backend->close(display->state);
    free(display);
}

nam_status cross_device_prepare(DisplayDevice *display, uint64_t bytes) {
    const Backend *backend = display->adapter.backend;
    uint64_t completed, size = align_up(bytes, MEMORY_ALIGN);
    TRY(backend->wait(display->state, display->serial, INFINITY, &completed));
    if (display->pixels.size == size) return NAM_OK;
    release_pixels(display);
    Memory pixels;
    TRY(backend->allocate(display->state, MEMORY_STAGING, size, &pixels));
    display->pixels = pixels;
    return NAM_OK;
}

nam_status cross_device_show(const Window *window) {
    DisplayDevice *display = window->display;
    const Backend *backend = display->adapter.backend;
    Place pixels = {&display->pixels, 0};
    if (display->pixels.incoherent) TRY(backend->flush(display->state, pixels, display->pixels.size));
    TRY(backend->begin(display->state, display->serial));
    window->presenter->draw(window->screen, pixels);
    TRY(backend->submit(display->state, display->serial + 1, false));
    display->serial++;
    return window->presenter->show(window->screen);
}
