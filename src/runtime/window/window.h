/* A device's window, and the picture that a flow leaves in it. */
#ifndef NAM_RUNTIME_WINDOW_H
#define NAM_RUNTIME_WINDOW_H

#include "runtime/presenter.h"

#include <pthread.h>

typedef struct Flow Flow;

/* Another device, which shows the pictures of one that cannot: the CPU, or a GPU with no way to the display. */
typedef struct {
    Adapter adapter;
    void *state;
    Memory pixels; /* of size 0 until the first picture */
    uint64_t serial;
} Relay;

typedef struct {
    /* Held from acquiring a frame to showing it. It nests outside the device's lock. */
    pthread_mutex_t lock;
    const Presenter *presenter;
    void *screen; /* NULL if there is no window */
    Relay *relay; /* NULL if the device itself shows it */

    /* Under the device's lock. */
    bool is_open;
    nam_size2 size;
} Window;

typedef struct {
    nam_size2 size; /* zero if there is nothing to show */
    uint32_t use;
    uint64_t offset;
} Picture;

/* Locked, but gives up the lock. Calls `submit`, and shows the flow's picture if it has one. */
nam_status window_submit(Flow *flow, nam_status (*submit)(Flow *flow));

/* Gives the window a relay and a screen, on the first device that can reach it. */
nam_status relay_open(Window *window, const nam_window *given);
/* After its screen has been closed. Takes NULL. */
void relay_close(Relay *relay);

/* Waits until the relay's pixels are free, and makes them this large. */
nam_status relay_prepare(Relay *relay, uint64_t bytes);
/* Draws and shows them, in a ready frame. */
nam_status relay_show(const Window *window);

#endif
