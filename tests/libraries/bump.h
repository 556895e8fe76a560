/* A bump allocator, for libraries that take theirs through macros. Each cell brings its own memory. */
#ifndef NAM_TEST_LIBRARIES_BUMP_H
#define NAM_TEST_LIBRARIES_BUMP_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static _Thread_local uint64_t *bump_next, *bump_end;

static inline void bump_start(uint64_t *memory, size_t bytes) {
    bump_next = memory;
    bump_end = memory + bytes / sizeof *memory;
}

static inline void *bump_allocate(size_t bytes) {
    size_t words = (bytes + sizeof *bump_next - 1) / sizeof *bump_next;
    if (words > (size_t)(bump_end - bump_next)) return NULL;
    bump_next += words;
    return bump_next - words;
}

static inline void *bump_reallocate(void *old, size_t old_bytes, size_t bytes) {
    void *moved = bump_allocate(bytes);
    if (moved && old) memcpy(moved, old, old_bytes < bytes ? old_bytes : bytes);
    return moved;
}

#endif
