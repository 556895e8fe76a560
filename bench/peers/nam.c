/* Nam as a peer, on the device that $NAM_DEVICE or the default picks. A copy of the peer runs on lavapipe.
 * Buffers are vectors of bytes. */
#include "roster.h"

#include <math.h>
#include <stdio.h>

static bool open_device(peer *self) {
    self->state = nam_open(&(nam_options){.device = self == &nam_peer ? NULL : "llvmpipe"});
    if (!self->state) return false;
    const nam_device_info *info = nam_info(self->state);
    snprintf(self->device, sizeof self->device, "%s (%s)", info->name, info->driver);
    self->is_gpu = info->is_gpu;
    return true;
}

static void close_device(peer *self) { nam_close(self->state); }

static void *allocate(peer *self, size_t bytes) { return nam_vec_new(self->state, uint8_t, bytes).ptr; }

static void release(peer *self, void *data, size_t bytes) {
    (void)self;
    nam_vec(uint8_t) vector = {.ptr = data, .len = bytes};
    nam_vec_free(&vector);
}

static bool upload(peer *self, void *data, const void *host, size_t bytes) {
    nam_slice_mut(uint8_t) view = {data, bytes};
    return nam_write(view, host) == NAM_OK && nam_wait(self->state) == NAM_OK;
}

static bool download(peer *self, void *host, const void *data, size_t bytes) {
    (void)self;
    nam_slice(uint8_t) view = {data, bytes};
    return nam_read(view, host) == NAM_OK;
}

static job with_flow(peer *self, const job *work) {
    job queued = *work;
    queued.queue = nam_flow_begin(self->state);
    return queued;
}

static bool finish(peer *self, nam_flow *flow) {
    return nam_flow_end(flow) == NAM_OK && nam_wait(self->state) == NAM_OK;
}

static bool run(peer *self, launcher *launch, const job *work) {
    job queued = with_flow(self, work);
    launch(&queued);
    return finish(self, queued.queue);
}

static bool time_launches(peer *self, launcher *launch, const job *work, double *seconds, size_t count) {
    job queued = with_flow(self, work);
    nam_mark marks[MAX_SAMPLES + 1];
    for (size_t i = 0; i <= count; i++) {
        launch(&queued);
        marks[i] = nam_flow_mark(queued.queue);
    }
    if (!finish(self, queued.queue)) return false;
    for (size_t i = 0; i < count; i++) {
        seconds[i] = nam_elapsed(marks[i], marks[i + 1]);
        if (isnan(seconds[i])) return false;
    }
    return true;
}

peer nam_peer = {
    .name = "Nam",
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release = release,
    .upload = upload,
    .download = download,
    .run = run,
    .time = time_launches,
};
