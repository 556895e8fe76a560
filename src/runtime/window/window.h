/* A device's window, and showing a vector of pixels in it. */
#ifndef NAM_RUNTIME_WINDOW_WINDOW_H
#define NAM_RUNTIME_WINDOW_WINDOW_H

#include "runtime/backend/presenter.h"
#include "runtime/memory/vector.h"

/* Another device, which shows the pictures of one that cannot: the CPU, or a GPU with no way to the display. */
typedef struct {
    const Backend *backend;
    void *state;
    Memory pixels; /* of size 0 until the first picture */
    uint64_t serial;
} DisplayDevice;

typedef struct {
    Device *device;
    pthread_mutex_t lock; /* held from acquiring a frame to showing it; nests outside the device's lock */
    const Presenter *presenter;
    void *screen;           /* NULL if there is no window */
    DisplayDevice *display; /* NULL if the device shows its own pictures */

    /* Under the device's lock. */
    bool is_open;
    nam_size2 size;
} Window;

typedef struct {
    nam_size2 size; /* zero if there is nothing to show */
    Vector *vector;
    uint64_t offset;
    FrameState frame; /* from window_begin_frame to window_end_frame */
} Picture;

static inline bool has_pixels(const Picture *picture) { return picture->size.x && picture->size.y; }

/* Unlocked. Opening closes any earlier window. */
nam_status window_open(Window *window, const nam_window *given);
void window_close(Window *window);

/* Locked. Fails, in the name of the user's `call`, if there is no window. */
nam_status window_check_open(const Window *window, const char *call);

/* Locked, but both give up the lock. For a picture that has pixels. The first waits for a frame, and the caller then
 * submits its work. The second must follow in any case, and shows the picture if `status` is NAM_OK. */
nam_status window_begin_frame(Window *window, Picture *picture);
nam_status window_end_frame(Window *window, const Picture *picture, nam_status status);

/* Cross-device present. Gives the window a display device and a screen, on the first device that can reach it. */
nam_status cross_device_open(Window *window, const nam_window *given);
/* Call it after the screen has been closed. Takes NULL. */
void cross_device_close(DisplayDevice *display);
/* Waits until the display device's pixels are free, and makes them this large. */
nam_status cross_device_prepare(DisplayDevice *display, uint64_t bytes);
/* Draws and shows those pixels, in a ready frame. */
nam_status cross_device_show(const Window *window);

#endif
