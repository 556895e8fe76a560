/* Direct calls as a peer: the oracle, in host memory. It needs no opening, and is never timed. */
#include "roster.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(peer *self, size_t bytes) {
    (void)self;
    return must_allocate(bytes);
}

static void release(peer *self, void *data, size_t bytes) {
    (void)self, (void)bytes;
    free(data);
}

static bool copy(peer *self, void *to, const void *from, size_t bytes) {
    (void)self;
    memcpy(to, from, bytes);
    return true;
}

static bool run(peer *self, launcher *launch, const job *work) {
    (void)self;
    launch(work);
    return true;
}

peer direct_peer = {
    .name = "direct calls",
    .allocate = allocate,
    .release = release,
    .upload = copy,
    .download = copy,
    .run = run,
};
