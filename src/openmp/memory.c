/* Small transfers are tasks of the open flow: an upload is a fill, which costs no submission, and downloads are copies
 * into one vector that the host reads after a single wait. Large ones go through libnam's staging memory. */
#include "memory.h"

#include "runtime/api/offload.h"

#include <stdlib.h>
#include <string.h>

#define SMALL_BYTES (16 * KIB)
#define READBACK_BYTES (64 * KIB)

/* Freed memory comes back only when the work that uses it has run. */
#define MOST_FREED_BYTES (256 * MIB)

/* Lies before each block, so that a pointer just past one is not taken for a pointer into the next. */
enum { GAP_BYTES = BLOCK_ALIGN };

typedef struct {
    Range address;
    Block *block;
} Displaced;

static uintptr_t handle_of(Place place) { return place.block->handle + (uintptr_t)place.offset; }

static Block *add_block(Device *device, nam_view_ vector, uint64_t address) {
    if (!vector.ptr) return NULL;
    Block *block = must_have(malloc(sizeof *block));
    *block = (Block){range_at(address, vector.len), .handle = (uintptr_t)vector.ptr};
    ranges_add(&device->blocks, &block->addresses);
    return block;
}

static void make_room(Device *device, size_t bytes) {
    if (device->freed_bytes > MOST_FREED_BYTES) device_wait(device);
    if (bytes > SMALL_BYTES) device_submit(device);
}

Block *block_new(Device *device, size_t bytes, size_t phase) {
    make_room(device, bytes);
    uint64_t address = 0;
    nam_view_ vector = nam_section_new_(NAM_HERE_, device->nam, GAP_BYTES + phase, bytes, &address);
    return add_block(device, vector, address);
}

/* Room is made first, so that a flow that fails for lack of memory is still an error. */
Block *block_try_new(Device *device, size_t bytes) {
    make_room(device, bytes);
    tolerates_no_memory = true;
    Block *block = block_new(device, bytes, 0);
    tolerates_no_memory = false;
    return block;
}

static bool is_displaced_from(void *member, uintptr_t block) {
    return (uintptr_t)((Displaced *)member)->block == block;
}

static void forget_displaced(Device *device, Displaced *displaced) {
    displaced->block->displaced--;
    ranges_remove(&device->displaced, &displaced->address);
    free(displaced);
}

void block_free(Device *device, Block *block) {
    while (block->displaced)
        forget_displaced(device, ranges_search(&device->displaced, is_displaced_from, (uintptr_t)block));
    ranges_remove(&device->blocks, &block->addresses);
    if (device->is_busy) device->freed_bytes += range_size(block->addresses);
    if (!exit_has_begun()) /* or the driver may be gone */
        nam_vec_free_(NAM_HERE_, &(nam_view_){(void *)block->handle, range_size(block->addresses)});
    free(block);
}

static void note_displaced(Device *device, Block *block, uintptr_t address) {
    if (address == UINTPTR_MAX) return;
    Displaced *displaced = ranges_find(&device->displaced, range_at(address, 1));
    if (displaced) forget_displaced(device, displaced);
    displaced = must_have(malloc(sizeof *displaced));
    *displaced = (Displaced){range_at(address, 1), block};
    ranges_add(&device->displaced, &displaced->address);
    block->displaced++;
}

uintptr_t place_expose(Device *device, Place place) {
    Block *block = place.block;
    if (!block->is_exposed) nam_address_(NAM_HERE_, block->handle);
    block->is_exposed = true;
    uintptr_t address = block->addresses.begin + (uintptr_t)place.offset;
    if ((uint64_t)place.offset > range_size(block->addresses)) note_displaced(device, block, address);
    return address;
}

static Place place_in(Block *block, uintptr_t address) {
    return (Place){block, block ? (int64_t)(address - block->addresses.begin) : 0};
}

/* What a region got from malloc lies in the device's heap, which becomes a block when it is first met. */
static Block *find_block(Device *device, Range range) {
    Block *block = ranges_find(&device->blocks, range);
    if (block) return block;
    uint64_t address = 0;
    nam_view_ heap = nam_heap_view_(device->nam, &address);
    return range_holds(range_at(address, heap.len), range) ? add_block(device, heap, address) : NULL;
}

Place place_at(Device *device, uintptr_t address) {
    if (address == UINTPTR_MAX) return (Place){0};
    return place_in(find_block(device, range_at(address, 1)), address);
}

Place place_of_pointer(Device *device, uintptr_t address, bool *is_doubtful) {
    Place place = place_at(device, address);
    const Displaced *displaced = ranges_find(&device->displaced, range_at(address, 1));
    if (displaced && place.block) *is_doubtful = true;
    if (displaced) return place_in(displaced->block, address);
    if (place.block || address < GAP_BYTES) return place;
    return place_in(ranges_find(&device->blocks, range_at(address - GAP_BYTES / 2, GAP_BYTES)), address);
}

void upload(Device *device, Place to, const void *from, size_t bytes) {
    if (!bytes) return;
    if (bytes <= SMALL_BYTES) {
        nam_fill_(NAM_HERE_, device_flow(device, NULL), handle_of(to), 1, bytes, from, false);
        return;
    }
    device_submit(device);
    nam_write_(NAM_HERE_, handle_of(to), bytes, 1, (nam_host_){from, SIZE_MAX});
    device->is_busy = true;
}

static size_t readback_used(const Device *device) {
    const Download *last = device->downloads.count ? &device->downloads.at[device->downloads.count - 1] : NULL;
    return last ? last->offset + last->bytes : 0;
}

void download(Device *device, void *to, Place from, size_t bytes) {
    if (!bytes) return;
    if (bytes > SMALL_BYTES) {
        device_submit(device);
        devices_submit_others(device);
        nam_read_(NAM_HERE_, handle_of(from), bytes, 1, (nam_host_){to, SIZE_MAX});
        device->has_regions = false;
        return;
    }
    if (!device->readback.ptr) device->readback = nam_readback_new_(NAM_HERE_, device->nam, READBACK_BYTES);
    if (readback_used(device) + bytes > READBACK_BYTES) downloads_finish(device);
    size_t offset = readback_used(device);
    nam_copy_(NAM_HERE_, device_flow(device, NULL), (uintptr_t)device->readback.ptr + offset, bytes, 1, handle_of(from),
              bytes);
    APPEND(device->downloads, (Download){to, offset, bytes});
}

void downloads_finish(Device *device) {
    size_t used = readback_used(device);
    if (!used) return;
    device_wait(device);
    char *arrived = must_have(malloc(used));
    nam_read_(NAM_HERE_, (uintptr_t)device->readback.ptr, used, 1, (nam_host_){arrived, used});
    EACH(piece, device->downloads) memcpy(piece->host, arrived + piece->offset, piece->bytes);
    device->downloads.count = 0;
    free(arrived);
}

void copy_on_device(Device *device, Place to, Place from, size_t bytes) {
    if (!bytes) return;
    bool overlap = to.block == from.block && (uint64_t)llabs(to.offset - from.offset) < bytes;
    if (!overlap) {
        nam_copy_(NAM_HERE_, device_flow(device, NULL), handle_of(to), bytes, 1, handle_of(from), bytes);
        return;
    }
    Place between = {block_new(device, bytes, 0), 0};
    copy_on_device(device, between, from, bytes);
    copy_on_device(device, to, between, bytes);
    block_free(device, between.block);
}

void fill_on_device(Device *device, Place to, unsigned char value, size_t bytes) {
    if (bytes) nam_fill_(NAM_HERE_, device_flow(device, NULL), handle_of(to), bytes, 1, &value, false);
}
