/* The borrow rules: every pointer lies in a live vector of this device, covers enough of it, and overlaps no other
 * where that could be a race. A pointer in a struct that the nam does not follow is exempt. */
#include "flow.h"
#include "nam/part.h"

#include <stdio.h>
#include <string.h>

#define UNCHECKED_HELP \
    HELP "use per-cell arguments or atomics, or keep the cells' writes apart and use nam_run_unchecked"

typedef struct {
    Flow *flow;
    const Task *task;
    const Kernel *kernel;
    char *arguments;
    const nam_space *space;
    bool is_unchecked;
} Borrow;

static uint64_t word_at(const Borrow *borrow, uint64_t offset) {
    uint64_t word;
    memcpy(&word, borrow->arguments + offset, sizeof word);
    return word;
}

static const char *name_of(const Kernel *kernel, const nam_slot *slot) {
    return nam_descriptor_string(kernel->descriptor, slot->name);
}

static bool is_shared(const nam_slot *slot) {
    return slot->extent != NAM_EXTENT_CELLS && slot->extent != NAM_EXTENT_TILES && !(slot->flags & NAM_SLOT_ROWS);
}

static uint64_t length_of(const Borrow *borrow, const nam_slot *slot) {
    return word_at(borrow, slot->offset + sizeof(void *));
}

/* A bare pointer or an empty slice may be NULL, unless that is sure to crash. A freed vector looks the same. */
static bool may_be_null(const Borrow *borrow, const nam_slot *slot) {
    if ((slot->flags & NAM_SLOT_ALWAYS_FOLLOWED) && grid_volume(borrow->task->grid.size)) return false;
    return slot->extent == NAM_EXTENT_VECTOR || (slot->extent == NAM_EXTENT_SLICE && !length_of(borrow, slot));
}

static nam_status cover_cells(const Borrow *borrow, const nam_slot *slot, uint64_t room, const Subject *subject,
                              uint64_t *bytes) {
    bool per_tile = slot->extent == NAM_EXTENT_TILES;
    uint64_t count = per_tile ? nam_tile_count(borrow->space) : nam_part_cells(borrow->space);
    const char *unit = per_tile ? "tile" : "cell";
    *bytes = saturating_mul(count, slot->element_size);
    if (*bytes <= room) return NAM_OK;
    return failure(NAM_ERROR_TOO_FEW_CELLS,
                   "%s has %" PRIu64 " elements, but the space has %" PRIu64 " %ss" HELP
                   "a per-%s argument needs an element for each %s; to share fewer among them, take a nam_slice",
                   SUBJECT_TEXT(subject), room / max(slot->element_size, 1), count, unit, unit, unit);
}

/* A trailing cell gets scratch memory for its elements, but the size of that is fixed when the nam is compiled. */
static nam_status count_rows(const Borrow *borrow, const nam_slot *slot, const Subject *subject) {
    const Grid *grid = &borrow->task->grid;
    if ((borrow->task->flags & NAM_IS_COLLECTIVE) &&
        (grid->size[0] % grid->tile[0] || grid->size[1] % grid->tile[1] || grid->size[2] % grid->tile[2]))
        return failure(NAM_ERROR_TOO_FEW_CELLS,
                       "%s has no rows for the cells past the end of the space, which run too in a nam with a "
                       "collective" HELP "make the space a multiple of its tile, or take the whole `T m[h][w]`",
                       SUBJECT_TEXT(subject));
    uint64_t row_length = word_at(borrow, slot->offset + offsetof(nam_variable_array, row_length));
    uint64_t length = saturating_mul(row_length, nam_part_cells(borrow->space));
    memcpy(borrow->arguments + slot->offset + offsetof(nam_variable_array, length), &length, sizeof length);
    return NAM_OK;
}

static nam_status cover_array(const Borrow *borrow, const nam_slot *slot, uint64_t room, const Subject *subject,
                              uint64_t *bytes) {
    uint64_t length = length_of(borrow, slot);
    *bytes = saturating_mul(length, slot->element_size);
    if (*bytes <= room) return NAM_OK;
    char wanted[32] = "a negative or huge number";
    if (length != UINT64_MAX) snprintf(wanted, sizeof wanted, "%" PRIu64, length);
    return failure(NAM_ERROR_TOO_FEW_CELLS,
                   "%s has %" PRIu64 " elements, but %s %s" HELP "check the arguments that give the lengths",
                   SUBJECT_TEXT(subject), room / slot->element_size,
                   slot->flags & NAM_SLOT_ROWS ? "a row for each cell takes" : "the lengths in its type make", wanted);
}

static nam_status cover(const Borrow *borrow, const nam_slot *slot, uint64_t handle, const Subject *subject,
                        Access *access) {
    const Vector *vector = borrow->flow->uses.at[access->resource].vector;
    uint64_t bytes, offset = handle_offset(handle);
    uint64_t count = slot->extent == NAM_EXTENT_SLICE ? length_of(borrow, slot) : slot->extent == NAM_EXTENT_ONE;
    if (slot->flags & NAM_SLOT_ARRAY)
        TRY(cover_array(borrow, slot, vector_bytes_after(vector, offset), subject, &bytes));
    else if (!is_shared(slot))
        TRY(cover_cells(borrow, slot, vector_bytes_after(vector, offset), subject, &bytes));
    else
        TRY(vector_check_range(vector, handle, count, slot->element_size, subject, &bytes));
    bool is_whole = slot->extent == NAM_EXTENT_VECTOR;
    access->begin = is_whole ? vector->begin : offset;
    access->end = is_whole ? vector->bytes : offset + bytes;
    return NAM_OK;
}

/* Whether a pointer goes to the nam unchanged, because it is no handle or is never used. */
static bool needs_no_vector(const nam_slot *slot, uint64_t word) {
    if (!(slot->flags & (NAM_SLOT_IN_GLOBAL | NAM_SLOT_UNFOLLOWED))) return false;
    return is_opaque_pointer(slot) || ((slot->flags & NAM_SLOT_PRESET) && word == NAM_PRESET_POINTER) ||
           ((slot->flags & NAM_SLOT_SPECULATIVE) && word == NAM_HOST_POINTER) ||
           ((slot->flags & NAM_SLOT_IN_UNION) && !is_handle(word));
}

static nam_status resolve(const Borrow *borrow, const nam_slot *slot, uint64_t handle, Access *access) {
    *access = (Access){.resource = NO_USE};
    Subject subject = {slot->flags & NAM_SLOT_IN_GLOBAL ? "the global pointer" : "argument",
                       name_of(borrow->kernel, slot), borrow->kernel->name};
    if (slot->flags & NAM_SLOT_ROWS) TRY(count_rows(borrow, slot, &subject));
    if ((!handle && may_be_null(borrow, slot)) || needs_no_vector(slot, handle)) return NAM_OK;
    access->mode =
        (slot->flags & NAM_SLOT_READ ? ACCESS_READ : 0) | (slot->flags & NAM_SLOT_WRITTEN ? ACCESS_WRITE : 0);
    uint32_t mode = access->mode | (slot->flags & NAM_SLOT_ESCAPES ? USE_ESCAPES : 0);
    if ((borrow->task->flags & NAM_MAY_FAULT) && !(slot->flags & NAM_SLOT_CONST)) mode |= USE_AWAITS_FAULT;
    TRY(flow_use(borrow->flow, handle, mode, &subject, &access->resource));
    if (handle_offset(handle) & (max(slot->element_align, 1) - 1))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "%s starts at byte %" PRId64 " of its vector, but its type is aligned to %" PRIu64 " bytes" HELP
                       "cast a pointer only where the offset is a multiple of the alignment",
                       SUBJECT_TEXT(&subject),
                       (int64_t)(handle_offset(handle) - borrow->flow->uses.at[access->resource].vector->begin),
                       slot->element_align);
    return cover(borrow, slot, handle, &subject, access);
}

/* A slice goes by its type, and a bare pointer by what the nam does, since few programs mark theirs const. */
static nam_status check_shared_write(const Kernel *kernel, const nam_slot *slot) {
    if (!is_shared(slot) || (slot->flags & (NAM_SLOT_CONST | NAM_SLOT_ATOMIC | NAM_SLOT_UNFOLLOWED))) return NAM_OK;
    if (slot->extent == NAM_EXTENT_VECTOR && !(slot->flags & NAM_SLOT_WRITABLE)) return NAM_OK;
    return failure(NAM_ERROR_SHARED_WRITE, "argument `%s` of `%s` is a writable %s that all cells share" UNCHECKED_HELP,
                   name_of(kernel, slot), kernel->name,
                   slot->flags & NAM_SLOT_ARRAY       ? "array"
                   : slot->extent == NAM_EXTENT_SLICE ? "slice"
                                                      : "pointer");
}

/* namcc compiles every nam for these overlaps; see with_overlaps in its points-to analysis. */
static bool may_overlap(const Borrow *borrow, const nam_slot *a, const Access *at_a, const nam_slot *b,
                        const Access *at_b) {
    if (!((a->flags | b->flags) & NAM_SLOT_WRITABLE) || (a->flags & b->flags & NAM_SLOT_ATOMIC)) return true;
    if ((a->flags | b->flags) & NAM_SLOT_UNFOLLOWED) return true;
    if (a->extent != b->extent) return false;
    if (a->extent == NAM_EXTENT_VECTOR) return borrow->is_unchecked;
    bool are_per_cell = a->extent == NAM_EXTENT_CELLS || (a->flags & b->flags & NAM_SLOT_ROWS);
    return are_per_cell && at_a->begin == at_b->begin && at_a->end == at_b->end && a->element_size == b->element_size;
}

static nam_status check_overlap(const Borrow *borrow, const nam_slot *a, const Access *at_a, const nam_slot *b,
                                const Access *at_b) {
    if (may_overlap(borrow, a, at_a, b, at_b)) return NAM_OK;
    const Kernel *kernel = borrow->kernel;
    uint64_t first = borrow->flow->uses.at[at_a->resource].vector->begin;
    return failure(NAM_ERROR_OVERLAP,
                   "arguments `%s` and `%s` of `%s` overlap, and `%s` is writable: they are bytes [%" PRIu64
                   ", %" PRIu64 ") and [%" PRIu64 ", %" PRIu64 ") of one vector" HELP
                   "one cell could write what another reads; write to a second vector, or %s",
                   name_of(kernel, a), name_of(kernel, b), kernel->name,
                   name_of(kernel, b->flags & NAM_SLOT_WRITABLE ? b : a), at_a->begin - first, at_a->end - first,
                   at_b->begin - first, at_b->end - first,
                   a->extent == NAM_EXTENT_VECTOR && b->extent == NAM_EXTENT_VECTOR
                       ? "use nam_run_unchecked, which lets bare pointers overlap"
                   : a->extent == NAM_EXTENT_VECTOR || b->extent == NAM_EXTENT_VECTOR
                       ? "take slices and part them with nam_sub: a bare pointer counts as its whole vector"
                       : "part the ranges with nam_sub");
}

nam_status borrow_arguments(Flow *flow, const Task *task, char *arguments, const nam_space *space, bool unchecked,
                            Access *accesses, uint64_t *offsets) {
    const Kernel *kernel = task->kernel;
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    Borrow borrow = {flow, task, kernel, arguments, space, unchecked};
    uint32_t flags_so_far = 0;
    *offsets = 0;
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        uint64_t handle = word_at(&borrow, slots[i].offset);
        nam_status status = resolve(&borrow, &slots[i], handle, &accesses[i]);
        if (status && (status == NAM_ERROR_OUT_OF_MEMORY || !(slots[i].flags & NAM_SLOT_UNFOLLOWED))) return status;
        if (status) accesses[i] = (Access){.resource = NO_USE};
        if (accesses[i].resource == NO_USE) continue;
        *offsets |= handle_offset(handle);
        if (!unchecked) TRY(check_shared_write(kernel, &slots[i]));
        flags_so_far |= slots[i].flags;
        for (uint32_t earlier = 0; earlier < i && (flags_so_far & NAM_SLOT_WRITABLE); earlier++)
            if (accesses_overlap(&accesses[earlier], &accesses[i]))
                TRY(check_overlap(&borrow, &slots[earlier], &accesses[earlier], &slots[i], &accesses[i]));
    }
    if (unchecked || !(descriptor->flags & NAM_NEEDS_UNCHECKED)) return NAM_OK;
    return failure(NAM_ERROR_SHARED_WRITE, "`%s` writes through a pointer that is stored in a vector" UNCHECKED_HELP,
                   kernel->name);
}

nam_status borrow_check_bytes(const Kernel *kernel, const Access *accesses, const size_t *bytes) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_param *params = nam_descriptor_array(descriptor, descriptor->params);
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0, slot = 0; i < descriptor->params.count; i++) {
        if (params[i].kind == NAM_PARAM_VALUE || params[i].kind == NAM_PARAM_TILE) continue;
        while (slots[slot].offset != params[i].offset) slot++;
        uint64_t needed = accesses[slot].end - accesses[slot].begin, size = max(slots[slot].element_size, 1);
        if (needed > bytes[i])
            return failure(NAM_ERROR_TOO_FEW_CELLS,
                           "argument `%s` of `%s` has %" PRIu64 " elements, but the launch needs %" PRIu64 HELP
                           "pass a longer array, or use a smaller space",
                           name_of(kernel, &slots[slot]), kernel->name, bytes[i] / size, needed / size);
    }
    return NAM_OK;
}
