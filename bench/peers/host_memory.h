/* What the peers that work in the host's memory share. */
#ifndef BENCH_PEERS_HOST_MEMORY_H
#define BENCH_PEERS_HOST_MEMORY_H

#include "peer.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Asks for huge pages, as Nam's cpu device does. */
static inline void *map_buffer(size_t bytes) {
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        perror("bench: mmap");
        return NULL;
    }
    madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

static inline bool copy_on_host(peer *self, void *to, const void *from, size_t bytes) {
    (void)self;
    memcpy(to, from, bytes);
    return true;
}

static inline bool run_on_host(peer *self, launcher *launch, const job *work) {
    (void)self;
    launch(work);
    return true;
}

#endif
