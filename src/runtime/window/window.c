/* Opening a window, recording a picture, and showing it. The frame is acquired before the flow is submitted, so that
 * the wait for the display holds no lock that other work needs, and no other flow comes between this one and its
 * picture. */
#include "window.h"

#include "runtime/flow/flow.h"

#include <string.h>

#define WINDOW_HELP HELP "call nam_window_open first, and check its result"

/* A window that is being dragged to a new size may be stale again at once; the frame is then dropped. */
enum { MAX_REBUILDS = 3 };

/* With the window's lock. */
static void close_window(nam_device *device) {
    Window *window = &device->window;
    device_lock(device);
    if (window->screen) queue_wait(device, device->queue.submitted); /* in which other threads may use the device */
    if (window->screen) window->presenter->close(window->screen);
    window->is_open = false;
    device_unlock(device);
    relay_close(window->relay);
    window->screen = window->relay = NULL;
}

void nam_window_close(nam_device *device) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (!device || device->is_inherited) return;
    pthread_mutex_lock(&device->window.lock);
    close_window(device);
    pthread_mutex_unlock(&device->window.lock);
}

static nam_status open_window(nam_device *device, const nam_window *given) {
    Window *window = &device->window;
    if (!given->create_surface)
        return failure(NAM_ERROR_BAD_ARGUMENT, "nam_window.create_surface is NULL" HELP
                                               "give it a function that asks your toolkit for a Vulkan surface");
    close_window(device);
    window->presenter = device->backend->presenter;
    nam_status status =
        window->presenter ? window->presenter->open(device->state, given, &window->screen) : NAM_ERROR_NO_DISPLAY;
    TRY(status == NAM_ERROR_NO_DISPLAY ? relay_open(window, given) : status);
    device_lock(device);
    window->is_open = true;
    window->size = (nam_size2){given->width, given->height};
    device_unlock(device);
    return NAM_OK;
}

nam_status nam_window_open_(NAM_SITE_, nam_device *device, size_t window_size, const nam_window *window) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = {file, line};
    if (!device) return report_null(site, "nam_window_open", "device");
    if (device->is_inherited) return device_report(device, site, device->loss.code, NULL);
    nam_window given = {0};
    if (window) memcpy(&given, window, least(window_size, sizeof given));
    pthread_mutex_lock(&device->window.lock);
    nam_status status = open_window(device, &given);
    pthread_mutex_unlock(&device->window.lock);
    return status ? device_report(device, site, status, NULL) : NAM_OK;
}

static nam_status check_open(const nam_device *device, const char *call) {
    if (device->window.is_open) return NAM_OK;
    return failure(NAM_ERROR_NO_DISPLAY, "%s needs a window, and %s has none" WINDOW_HELP, call, device->adapter.name);
}

nam_status nam_window_resize_(NAM_SITE_, nam_device *device, size_t width, size_t height) {
    Site site = {file, line};
    if (!device) return report_null(site, "nam_window_resize", "device");
    nam_status status = device_enter(device);
    device->window.size = (nam_size2){width, height};
    return device_leave(device, site, status ? status : check_open(device, "nam_window_resize"));
}

static nam_status record_picture(Flow *flow, uint64_t pixels, size_t len) {
    nam_device *device = flow->device;
    device_lock(device);
    nam_status status = check_open(device, "nam_present");
    Picture picture = {.size = device->window.size, .offset = handle_offset(pixels)};
    device_unlock(device);
    TRY(status);

    Subject subject = {"the view", NULL, "nam_present"};
    uint64_t bytes;
    TRY(flow_use(flow, pixels, ACCESS_READ | USE_PRESENTED, &subject, &picture.use));
    TRY(vector_check_range(flow->uses.at[picture.use].vector, pixels, len, sizeof(uint32_t), &subject, &bytes));
    if (picture.offset % sizeof(uint32_t))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the view of nam_present starts at byte %" PRIu64 " of its vector" HELP
                       "pixels must be aligned to 4 bytes",
                       picture.offset);
    if (len < times(picture.size.x, picture.size.y))
        return failure(NAM_ERROR_TOO_FEW_PIXELS,
                       "the view of nam_present has %zu pixels, but the window takes %zu x %zu" HELP
                       "resize the vector whenever you call nam_window_resize",
                       len, picture.size.x, picture.size.y);
    flow->picture = picture;
    return NAM_OK;
}

void nam_present_(NAM_SITE_, nam_flow *handle, uintptr_t pixels, size_t len) {
    Site site = {file, line};
    Flow *flow = flow_to_record(handle, site, "nam_present");
    if (flow) flow_check(flow, site, record_picture(flow, pixels, len));
}

/* Waiting in the front first lets a timeout apply. */
static nam_status rebuild(nam_device *device, nam_size2 size) {
    const Window *window = &device->window;
    nam_status status = device_enter(device);
    if (!status) status = queue_wait(device, device->queue.submitted);
    if (!status) status = window->presenter->rebuild(window->screen, size);
    device_unlock(device);
    return status;
}

/* With the window's lock alone. */
static nam_status acquire(nam_device *device, nam_size2 size, FrameState *frame) {
    const Window *window = &device->window;
    if (!window->screen)
        return failure(NAM_ERROR_NO_DISPLAY,
                       "the window was closed after nam_present" HELP "end the flow before nam_window_close");
    TRY(window->presenter->acquire(window->screen, size, frame));
    for (int tries = 0; *frame == FRAME_STALE && tries < MAX_REBUILDS; tries++) {
        TRY(rebuild(device, size));
        TRY(window->presenter->acquire(window->screen, size, frame));
    }
    return window->relay ? relay_prepare(window->relay, size.x * size.y * sizeof(uint32_t)) : NAM_OK;
}

static nam_status show(Flow *flow) {
    nam_device *device = flow->device;
    const Window *window = &device->window;
    const Picture *picture = &flow->picture;
    Vector *vector = flow->uses.at[picture->use].vector;
    if (window->relay) {
        uint64_t bytes = picture->size.x * picture->size.y * sizeof(uint32_t);
        TRY(transfer_read(vector, picture->offset, window->relay->pixels.host, bytes));
        device_unlock(device);
        nam_status status = relay_show(window);
        device_lock(device);
        return status;
    }
    nam_status status = batch_begin(device);
    if (!status) window->presenter->draw(window->screen, vector_place(vector, picture->offset));
    TRY(batch_end(device, status));
    vector_touch(vector, false);
    return window->presenter->show(window->screen);
}

nam_status window_submit(Flow *flow, nam_status (*submit)(Flow *flow)) {
    nam_device *device = flow->device;
    nam_size2 size = flow->picture.size;
    if (!size.x || !size.y) return flow->tasks.count ? submit(flow) : NAM_OK;
    FrameState frame = FRAME_HIDDEN;
    device_unlock(device);
    pthread_mutex_lock(&device->window.lock);
    nam_status status = acquire(device, size, &frame), loss = device_enter(device);
    if (!status) status = loss;
    if (!status && flow->tasks.count) status = submit(flow);
    if (!status && frame == FRAME_READY) status = show(flow);
    pthread_mutex_unlock(&device->window.lock);
    return status;
}
