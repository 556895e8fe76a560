/* Blobs by key, under $XDG_CACHE_HOME/nam. Safe for any number of threads and processes. Nothing here can fail: a
 * missing, damaged or unwritable cache costs only time. namcc and libnam both link it, so it uses the C library alone.
 */
#ifndef NAM_CACHE_DISK_CACHE_H
#define NAM_CACHE_DISK_CACHE_H

#include <stddef.h>
#include <stdint.h>

#define DISK_CACHE_START UINT64_C(0xCBF29CE484222325)

/* Continues a hash over more bytes. */
uint64_t disk_cache_hash(uint64_t hash, const void *bytes, size_t size);

/* The blob, for the caller to free, or NULL. */
void *disk_cache_load(uint64_t key, size_t *size);
void disk_cache_store(uint64_t key, const void *blob, size_t size);

#endif
