/* Direct calls as a peer: the oracle, in host memory. It needs no opening, and is never timed. */
#include "host_memory.h"
#include "roster.h"
#include "support.h"

#include <stdlib.h>

static void *allocate(peer *self, size_t bytes) {
    (void)self;
    return must_allocate(bytes);
}

static void release(peer *self, void *data, size_t bytes) {
    (void)self, (void)bytes;
    free(data);
}

peer direct_peer = {
    .name = "direct calls",
    .allocate = allocate,
    .release = release,
    .upload = copy_on_host,
    .download = copy_on_host,
    .run = run_on_host,
};
