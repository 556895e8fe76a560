/* A bump allocator. */
#include "support/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20, ALIGNMENT = 16 };

/* Chunks are chained through their first word, so that leak checkers see them as reachable. */
static void *last_chunk;
static char *next_free;
static size_t bytes_left;

void out_of_memory(void) {
    fputs("namcc: out of memory\n", stderr);
    exit(1);
}

static char *new_chunk(size_t bytes) {
    void **chunk = calloc(1, bytes + ALIGNMENT);
    if (!chunk) out_of_memory();
    *chunk = last_chunk;
    last_chunk = chunk;
    return (char *)chunk + ALIGNMENT;
}

void *pool_alloc(size_t bytes) {
    bytes = round_up(bytes ? bytes : 1, ALIGNMENT);
    if (bytes > CHUNK_BYTES / 8) return new_chunk(bytes);
    if (bytes > bytes_left) {
        next_free = new_chunk(CHUNK_BYTES);
        bytes_left = CHUNK_BYTES;
    }
    void *memory = next_free;
    next_free += bytes;
    bytes_left -= bytes;
    return memory;
}

void *list_grow(void *items, size_t count, size_t *room, size_t item_size) {
    if (items && count < *room) return items;
    *room = count < 2 ? 4 : 2 * count;
    void *grown = pool_alloc(*room * item_size);
    if (items) memcpy(grown, items, count * item_size);
    return grown;
}
