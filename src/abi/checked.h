/* What code built with --checked shares with the runtime.
 *
 * Such code uses fat pointers: beside each pointer it keeps the pointer's offset in the object that it came from, and
 * that object's extent. An extent packs the object's size in bytes, its number and some flags. A null pointer's extent
 * is 0. */
#ifndef NAM_ABI_CHECKED_H
#define NAM_ABI_CHECKED_H

#include <stdint.h>

enum { NAM_SIZE_BITS = 40, NAM_OBJECT_BITS = 20 };

#define NAM_SIZE_MASK ((UINT64_C(1) << NAM_SIZE_BITS) - 1)
#define NAM_IS_SHADOWED (UINT64_C(1) << 60) /* nam_shadow_record items follow the object */
#define NAM_MAY_RACE (UINT64_C(1) << 61)    /* cells share the object and may write it, so it is checked for races */
#define NAM_IS_TILE (UINT64_C(1) << 62)     /* the object is tile memory */
#define NAM_IS_UNKNOWN (UINT64_C(1) << 63)  /* the pointer's origin is lost, and every access passes */

/* The whole extent of a pointer that was read from a vector: each access must lie in one of the device's vectors. */
#define NAM_IS_STORED (NAM_IS_UNKNOWN | 1)

/* In a finding only: the extents that stand for misuse of the heap. The finding's offset is then the address. */
#define NAM_IS_PAST_BLOCK (NAM_IS_UNKNOWN | 2)
#define NAM_IS_FREED (NAM_IS_UNKNOWN | 3)
#define NAM_IS_FREED_AGAIN (NAM_IS_UNKNOWN | 4) /* this and the next: what free or realloc was given */
#define NAM_IS_NO_BLOCK (NAM_IS_UNKNOWN | 5)

typedef struct {
    uint64_t address, size;
} nam_range;

static inline uint64_t nam_extent_size(uint64_t extent) { return extent & NAM_SIZE_MASK; }

/* An index into nam_descriptor.objects, plus one. */
static inline uint32_t nam_extent_object(uint64_t extent) {
    return (uint32_t)(extent >> NAM_SIZE_BITS) & ((1u << NAM_OBJECT_BITS) - 1);
}

/* A local object that holds pointers is padded to whole words, and followed by one such record for each word. A record
 * is valid only while its word still holds `pointer`. */
typedef struct {
    const void *pointer;
    uint64_t offset, extent;
} nam_shadow_record;

/* Shadows and bounds take room, so a checked nam gets this many times nam_options.stack_bytes. */
enum { NAM_CHECKED_STACK_FACTOR = 1 + sizeof(nam_shadow_record) / sizeof(void *) };

/* A checked nam's argument buffer ends with these bounds for each slot. The runtime fills them in, in bytes. */
typedef struct {
    uint64_t offset, size;
} nam_slot_bounds;

/* An event is a fault site's index times NAM_EVENT_KINDS, plus its kind. */
typedef enum {
    NAM_EVENT_READ,
    NAM_EVENT_WRITE,
    NAM_EVENT_ATOMIC_READ,
    NAM_EVENT_ATOMIC_WRITE,
    NAM_EVENT_BARRIER, /* just after a barrier */
    NAM_EVENT_ACQUIRE, /* just after an atomic operation or a fence that acquires */
    NAM_EVENT_RELEASE, /* just before an atomic operation or a fence that releases */
} nam_event_kind;

enum { NAM_ACCESS_KINDS = NAM_EVENT_BARRIER, NAM_EVENT_KINDS = 8 };

/* Tells the runtime's race detector what a cell does; code for a GPU leaves these calls out. Cells are numbered tile
 * by tile, trailing ones included. The last three arguments are 0 for an event that is no access. */
void nam_watch_(uint64_t cell, uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes);

#endif
