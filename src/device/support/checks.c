/* What code built with --checked calls to read and write shadow memory, and to report to the race detector. These calls
 * are inlined, and fold away where the extent is known to lack NAM_IS_SHADOWED or NAM_MAY_RACE. */
#include "device/support/support.h"

#include "abi/checked.h"

enum { WORD = sizeof(void *) };

/* The record of the word that holds the object's byte `offset`. */
INLINE nam_shadow_record *record_at(char *object, uint64_t offset, uint64_t extent) {
    return (nam_shadow_record *)((uint64_t *)object + (nam_extent_size(extent) + WORD - 1) / WORD) + offset / WORD;
}

ALWAYS_INLINED uint64_t __nam_shadow_offset(char *object, uint64_t offset, uint64_t extent) {
    return extent & NAM_IS_SHADOWED ? record_at(object, offset, extent)->offset : 0;
}

ALWAYS_INLINED uint64_t __nam_shadow_extent(char *object, uint64_t offset, uint64_t extent, const void *pointer) {
    if (!pointer) return 0;
    if (!(extent & NAM_IS_SHADOWED)) return NAM_IS_UNKNOWN;
    const nam_shadow_record *record = record_at(object, offset, extent);
    return record->pointer == pointer ? record->extent : NAM_IS_UNKNOWN;
}

ALWAYS_INLINED void __nam_shadow_store(char *object, uint64_t offset, uint64_t extent, const void *pointer,
                                       uint64_t pointer_offset, uint64_t pointer_extent) {
    if (extent & NAM_IS_SHADOWED)
        *record_at(object, offset, extent) = (nam_shadow_record){pointer, pointer_offset, pointer_extent};
}

ALWAYS_INLINED void __nam_shadow_clear_word(char *object, uint64_t offset, uint64_t extent) {
    if (extent & NAM_IS_SHADOWED) record_at(object, offset, extent)->pointer = NULL;
}

ALWAYS_INLINED void __nam_shadow_clear(char *object, uint64_t offset, uint64_t extent, uint64_t bytes) {
    uint64_t words = (offset % WORD + bytes + WORD - 1) / WORD;
    if ((extent & NAM_IS_SHADOWED) && bytes)
        __builtin_memset(record_at(object, offset, extent), 0, words * sizeof(nam_shadow_record));
}

ALWAYS_INLINED void __nam_shadow_copy(char *to, uint64_t to_offset, uint64_t to_extent, char *from,
                                      uint64_t from_offset, uint64_t from_extent, uint64_t bytes) {
    if ((to_extent & from_extent & NAM_IS_SHADOWED) && (to_offset | from_offset) % WORD == 0)
        __builtin_memmove(record_at(to, to_offset, to_extent), record_at(from, from_offset, from_extent),
                          bytes / WORD * sizeof(nam_shadow_record));
    else
        __nam_shadow_clear(to, to_offset, to_extent, bytes);
}

/* A binary search for the last range that starts at or before the address. */
uint32_t __nam_is_in_vector(uint64_t address, uint64_t bytes) {
    const nam_status_block *status = (const nam_status_block *)__nam_header()->status;
    const nam_range *range = (const nam_range *)status->ranges;
    if (!bytes || !range) return !bytes;
    for (uint32_t count = status->range_count; count > 1; count -= count / 2)
        if (range[count / 2].address <= address) range += count / 2;
    return bytes <= range->size && address - range->address <= range->size - bytes;
}

INLINE uint64_t cell_number(void) {
    nam_space s;
    __nam_locate(&s, true);
    return nam_tile_index(&s) * (s.tile_size_x * s.tile_size_y * s.tile_size_z) + nam_cell_index(&s);
}

ALWAYS_INLINED void __nam_race_access(uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes) {
    if (extent & NAM_MAY_RACE) nam_watch_(cell_number(), event, offset, extent, bytes);
}

ALWAYS_INLINED void __nam_race_order(uint32_t event) { nam_watch_(cell_number(), event, 0, 0, 0); }
