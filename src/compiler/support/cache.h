/* The disk cache, in the compiler's own types. */
#pragma once

#include "cache/disk_cache.h"
#include "support/text.h"

#include <stdlib.h>

/* Empty if it is not there. */
static inline Buffer load_cached(Hash key) {
    Buffer contents = {0};
    size_t size;
    void *blob = disk_cache_load(fold_hash(key), &size);
    if (blob) buffer_append(&contents, blob, size);
    free(blob);
    return contents;
}

static inline void store_cached(Hash key, Buffer contents) {
    disk_cache_store(fold_hash(key), contents.at, contents.count);
}
