/* A frame is acquired before its flow is submitted, so that the wait for the display holds no lock that other work
 * needs, and no other flow comes between this one and its picture. */
#include "window.h"

/* A window that is being dragged to a new size may be stale again at once; the frame is then dropped. */
enum { MAX_REBUILDS = 3 };

/* With the window's lock. */
static void close_screen(Window *window) {
    Device *device = window->device;
    device_lock(device);
    if (window->screen) queue_wait(device, device->queue.submitted); /* in which other threads may use the device */
    if (window->screen) window->presenter->close(window->screen);
    window->is_open = false;
    device_unlock(device);
    cross_device_close(window->display);
    window->screen = window->display = NULL;
}

void window_close(Window *window) {
    pthread_mutex_lock(&window->lock);
    close_screen(window);
    pthread_mutex_unlock(&window->lock);
}

nam_status window_open(Window *window, const nam_window *given) {
    Device *device = window->device;
    pthread_mutex_lock(&window->lock);
    close_screen(window);
    window->presenter = device->backend->presenter;
    nam_status status =
        window->presenter ? window->presenter->open(device->state, given, &window->screen) : NAM_ERROR_NO_DISPLAY;
    if (status == NAM_ERROR_NO_DISPLAY) status = cross_device_open(window, given);
    device_lock(device);
    window->is_open = !status;
    window->size = (nam_size2){given->width, given->height};
    device_unlock(device);
    pthread_mutex_unlock(&window->lock);
    return status;
}

nam_status window_check_open(const Window *window, const char *call) {
    if (window->is_open) return NAM_OK;
    return failure(NAM_ERROR_NO_DISPLAY,
                   "%s needs a window, and %s has none" HELP "call nam_window_open first, and check its result", call,
                   window->device->adapter.name);
}

/* The presenter would wait for the queue too, but without the device's timeout. */
static nam_status rebuild(const Window *window, nam_size2 size) {
    nam_status status = device_enter(window->device);
    if (!status) status = queue_wait(window->device, window->device->queue.submitted);
    if (!status) status = window->presenter->rebuild(window->screen, size);
    device_unlock(window->device);
    return status;
}

/* With the window's lock alone. */
static nam_status acquire(const Window *window, nam_size2 size, FrameState *frame) {
    if (!window->screen)
        return failure(NAM_ERROR_NO_DISPLAY,
                       "the window was closed after nam_present" HELP "end the flow before nam_window_close");
    TRY(window->presenter->acquire(window->screen, size, frame));
    for (int tries = 0; *frame == FRAME_STALE && tries < MAX_REBUILDS; tries++) {
        TRY(rebuild(window, size));
        TRY(window->presenter->acquire(window->screen, size, frame));
    }
    return window->display ? cross_device_prepare(window->display, size.x * size.y * sizeof(uint32_t)) : NAM_OK;
}

nam_status window_begin_frame(Window *window, Picture *picture) {
    device_unlock(window->device);
    pthread_mutex_lock(&window->lock);
    nam_status status = acquire(window, picture->size, &picture->frame), loss = device_enter(window->device);
    return status ? status : loss;
}

static nam_status show(const Window *window, const Picture *picture) {
    Device *device = window->device;
    if (window->display) {
        uint64_t bytes = picture->size.x * picture->size.y * sizeof(uint32_t);
        TRY(transfer_read(picture->vector, picture->offset, window->display->pixels.host, bytes));
        device_unlock(device);
        nam_status status = cross_device_show(window);
        device_lock(device);
        return status;
    }
    nam_status status = batch_begin(device);
    if (!status) window->presenter->draw(window->screen, vector_place(picture->vector, picture->offset));
    TRY(batch_end(device, status));
    vector_touch(picture->vector, false);
    return window->presenter->show(window->screen);
}

nam_status window_end_frame(Window *window, const Picture *picture, nam_status status) {
    if (!status && picture->frame == FRAME_READY) status = show(window, picture);
    pthread_mutex_unlock(&window->lock);
    return status;
}
