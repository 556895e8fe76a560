/* The table of a back end that can show pictures. A screen is the back end's state for one window, and one thread uses
 * it at a time. Failures and locking are as in backend.h. */
#ifndef NAM_RUNTIME_BACKEND_PRESENTER_H
#define NAM_RUNTIME_BACKEND_PRESENTER_H

#include "backend.h"
#include "nam/window.h"

typedef enum {
    FRAME_READY,
    FRAME_STALE,  /* call `rebuild`, and try again */
    FRAME_HIDDEN, /* the window is minimised or covered */
} FrameState;

struct Presenter {
    /* Unlocked. NAM_ERROR_NO_DISPLAY if this device cannot reach the window. */
    nam_status (*open)(void *state, const nam_window *window, void **screen);
    /* This and `rebuild` wait for all lists. */
    void (*close)(void *screen);

    /* Unlocked. Waits for room for a picture of this size. A ready frame stays so until it is shown. */
    nam_status (*acquire)(void *screen, nam_size2 size, FrameState *frame);
    nam_status (*rebuild)(void *screen, nam_size2 size);
    /* A command, ordered after all earlier ones, that draws the ready frame. */
    void (*draw)(void *screen, Place pixels);
    /* After that command's list has been submitted. */
    nam_status (*show)(void *screen);
};

#endif
