/* Buffers for the peers that work in the host's memory. They ask for huge pages, as Nam's cpu device does. */
#ifndef BENCH_PEERS_HOST_MEMORY_H
#define BENCH_PEERS_HOST_MEMORY_H

#include <stdio.h>
#include <sys/mman.h>

static inline void *map_buffer(size_t bytes) {
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        perror("bench: mmap");
        return NULL;
    }
    madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

#endif
