/* A relay needs nothing of the front: it is a bare back end with one block of mapped memory. */
#include "runtime/device/adapter.h"
#include "window.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static nam_status try_adapter(Window *window, Relay *relay, const nam_window *given) {
    const Backend *backend = relay->adapter.backend;
    TRY(backend->open(&relay->adapter, &relay->state));
    nam_status status = backend->presenter->open(relay->state, given, &window->screen);
    if (status)
        backend->close(relay->state);
    else
        window->presenter = backend->presenter;
    return status;
}

static nam_status find_adapter(Window *window, Relay *relay, const nam_window *given) {
    size_t count = nam_device_count();
    nam_status status = failure(NAM_ERROR_NO_DISPLAY, "a window needs a Vulkan driver, and there is none" HELP
                                                      "nam-info says what to install");
    for (size_t i = 0; i < count && status; i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        TRY(adapter_choose(index, &relay->adapter));
        if (relay->adapter.backend->presenter) status = try_adapter(window, relay, given);
    }
    return status;
}

nam_status relay_open(Window *window, const nam_window *given) {
    Relay *relay = calloc(1, sizeof *relay);
    nam_status status = relay ? find_adapter(window, relay, given) : no_host_memory();
    if (status)
        free(relay);
    else
        window->relay = relay;
    return status;
}

static void release_pixels(Relay *relay) {
    if (relay->pixels.size) relay->adapter.backend->release(relay->state, &relay->pixels);
    relay->pixels.size = 0;
}

void relay_close(Relay *relay) {
    if (!relay) return;
    relay->adapter.backend->stop(relay->state);
    release_pixels(relay);
    relay->adapter.backend->close(relay->state);
    free(relay);
}

nam_status relay_prepare(Relay *relay, uint64_t bytes) {
    const Backend *backend = relay->adapter.backend;
    uint64_t completed, size = align_up(bytes, MEMORY_ALIGN);
    TRY(backend->wait(relay->state, relay->serial, INFINITY, &completed));
    if (relay->pixels.size == size) return NAM_OK;
    release_pixels(relay);
    Memory pixels;
    TRY(backend->allocate(relay->state, MEMORY_STAGING, size, &pixels));
    relay->pixels = pixels;
    return NAM_OK;
}

nam_status relay_show(const Window *window) {
    Relay *relay = window->relay;
    const Backend *backend = relay->adapter.backend;
    Place pixels = {&relay->pixels, 0};
    if (relay->pixels.incoherent) TRY(backend->flush(relay->state, pixels, relay->pixels.size));
    TRY(backend->begin(relay->state, relay->serial));
    window->presenter->draw(window->screen, pixels);
    TRY(backend->submit(relay->state, relay->serial + 1, false));
    relay->serial++;
    return window->presenter->show(window->screen);
}
