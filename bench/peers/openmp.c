/* OpenMP as a peer: gcc's, for this very processor. Its twins are workloads/NAME.omp.c, or the suite. */
#include "host_memory.h"
#include "peer.h"

#include <omp.h>

static bool open_peer(peer *self) {
    snprintf(self->device, sizeof self->device, "gcc %s -O3 -march=native -fopenmp, %d threads", __VERSION__,
             omp_get_max_threads());
    return true;
}

static void close_peer(peer *self) { (void)self; }

static void *allocate(peer *self, size_t bytes) {
    (void)self;
    return map_buffer(bytes);
}

static void release(peer *self, void *data, size_t bytes) {
    (void)self;
    munmap(data, bytes);
}

peer bench_peer = {"OpenMP",     open_peer,    close_peer,  allocate,    release,
                   copy_on_host, copy_on_host, run_on_host, .time = NULL};
