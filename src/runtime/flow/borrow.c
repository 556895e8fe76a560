/* The borrow rules: every pointer lies in a live vector of this device, covers enough of it, and overlaps no other
 * where that could be a race. The rules go by what the types allow; the scheduler's accesses, by what the code does. */
#include "flow.h"
#include "nam/part.h"

#include <string.h>

#define UNCHECKED_HELP \
    HELP "use per-cell arguments or atomics, or keep the cells' writes apart and use nam_run_unchecked"

typedef struct {
    Flow *flow;
    const Task *task;
    const Kernel *kernel;
    const char *arguments;
    const nam_space *space;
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
    return slot->extent != NAM_EXTENT_CELLS && slot->extent != NAM_EXTENT_TILES;
}

/* A pointer or an empty slice inside a by-value struct may be NULL. */
static bool may_be_null(const Borrow *borrow, const nam_slot *slot) {
    if (slot->extent == NAM_EXTENT_SLICE && word_at(borrow, slot->offset + sizeof(void *))) return false;
    if (slot->flags & NAM_SLOT_IN_GLOBAL) return true;
    const nam_descriptor *descriptor = borrow->kernel->descriptor;
    const nam_param *params = nam_descriptor_array(descriptor, descriptor->params);
    for (uint32_t i = 0; i < descriptor->params.count; i++)
        if (params[i].kind == NAM_PARAM_VALUE && slot->offset - params[i].offset < params[i].size) return true;
    return false;
}

static nam_status cover_cells(const Borrow *borrow, const nam_slot *slot, const Vector *vector, uint64_t offset,
                              const Subject *subject, uint64_t *bytes) {
    bool per_tile = slot->extent == NAM_EXTENT_TILES;
    uint64_t count = per_tile ? nam_tile_count(borrow->space) : nam_part_cells(borrow->space);
    const char *unit = per_tile ? "tile" : "cell";
    *bytes = saturating_mul(count, slot->element_size);
    if (offset <= vector->bytes && *bytes <= vector->bytes - offset) return NAM_OK;
    return failure(NAM_ERROR_TOO_FEW_CELLS,
                   "%s has %" PRIu64 " elements, but the space has %" PRIu64 " %ss" HELP
                   "a per-%s argument needs an element for each %s; to share fewer among them, take a nam_slice",
                   SUBJECT_TEXT(subject), (vector->bytes - min(offset, vector->bytes)) / max(slot->element_size, 1),
                   count, unit, unit, unit);
}

static nam_status cover(const Borrow *borrow, const nam_slot *slot, uint64_t handle, const Subject *subject,
                        Access *access) {
    const Vector *vector = borrow->flow->uses.at[access->resource].vector;
    uint64_t bytes, count = slot->extent == NAM_EXTENT_ONE;
    if (slot->extent == NAM_EXTENT_SLICE) count = word_at(borrow, slot->offset + sizeof(void *));
    if (!is_shared(slot))
        TRY(cover_cells(borrow, slot, vector, handle_offset(handle), subject, &bytes));
    else
        TRY(vector_check_range(vector, handle, count, slot->element_size, subject, &bytes));
    bool is_whole = slot->extent == NAM_EXTENT_VECTOR;
    access->begin = is_whole ? 0 : handle_offset(handle);
    access->end = is_whole ? vector->bytes : access->begin + bytes;
    return NAM_OK;
}

/* Whether a pointer in a global goes to the nam unchanged, because it is no handle or is never followed. */
static bool needs_no_vector(const nam_slot *slot, uint64_t word) {
    if (!(slot->flags & NAM_SLOT_IN_GLOBAL)) return false;
    return is_opaque_pointer(slot) || ((slot->flags & NAM_SLOT_PRESET) && word == NAM_PRESET_POINTER) ||
           ((slot->flags & NAM_SLOT_IN_UNION) && !is_handle(word));
}

static nam_status resolve(const Borrow *borrow, const nam_slot *slot, uint64_t handle, Access *access) {
    *access = (Access){.resource = NO_USE};
    if ((!handle && may_be_null(borrow, slot)) || needs_no_vector(slot, handle)) return NAM_OK;
    Subject subject = {slot->flags & NAM_SLOT_IN_GLOBAL ? "the global pointer" : "argument",
                       name_of(borrow->kernel, slot), borrow->kernel->name};
    if (slot->flags & NAM_SLOT_FUNCTION)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "%s was set by the host, whose functions are not on the device" HELP
                       "keep an enum in the global, and choose the function inside the nam",
                       SUBJECT_TEXT(&subject));
    access->mode =
        (slot->flags & NAM_SLOT_READ ? ACCESS_READ : 0) | (slot->flags & NAM_SLOT_WRITTEN ? ACCESS_WRITE : 0);
    uint32_t mode = access->mode | (slot->flags & NAM_SLOT_ESCAPES ? USE_ESCAPES : 0);
    if ((borrow->task->flags & NAM_MAY_FAULT) && !(slot->flags & NAM_SLOT_CONST)) mode |= USE_AWAITS_FAULT;
    TRY(flow_use(borrow->flow, handle, mode, &subject, &access->resource));
    if (handle_offset(handle) & (max(slot->element_align, 1) - 1))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "%s starts at byte %" PRIu64 " of its vector, but its type is aligned to %" PRIu64 " bytes" HELP
                       "cast a pointer only where the offset is a multiple of the alignment",
                       SUBJECT_TEXT(&subject), handle_offset(handle), slot->element_align);
    return cover(borrow, slot, handle, &subject, access);
}

static nam_status check_shared_write(const Kernel *kernel, const nam_slot *slot) {
    if (!is_shared(slot) || (slot->flags & (NAM_SLOT_WRITABLE | NAM_SLOT_ATOMIC)) != NAM_SLOT_WRITABLE) return NAM_OK;
    return failure(NAM_ERROR_SHARED_WRITE, "argument `%s` of `%s` is a writable %s that all cells share" UNCHECKED_HELP,
                   name_of(kernel, slot), kernel->name, slot->extent == NAM_EXTENT_SLICE ? "slice" : "pointer");
}

static nam_status check_overlap(const Kernel *kernel, const nam_slot *a, const Access *at_a, const nam_slot *b,
                                const Access *at_b) {
    if (!((a->flags | b->flags) & NAM_SLOT_WRITABLE) || (a->flags & b->flags & NAM_SLOT_ATOMIC)) return NAM_OK;
    if (a->extent == NAM_EXTENT_CELLS && b->extent == NAM_EXTENT_CELLS && at_a->begin == at_b->begin &&
        a->element_size == b->element_size)
        return NAM_OK;
    return failure(NAM_ERROR_OVERLAP,
                   "arguments `%s` and `%s` of `%s` overlap, and `%s` is writable: they are bytes [%" PRIu64
                   ", %" PRIu64 ") and [%" PRIu64 ", %" PRIu64 ") of one vector" HELP
                   "one cell could write what another reads; write to a second vector, or %s",
                   name_of(kernel, a), name_of(kernel, b), kernel->name,
                   name_of(kernel, b->flags & NAM_SLOT_WRITABLE ? b : a), at_a->begin, at_a->end, at_b->begin,
                   at_b->end,
                   a->extent == NAM_EXTENT_VECTOR || b->extent == NAM_EXTENT_VECTOR
                       ? "take slices and part them with nam_sub: a bare pointer counts as its whole vector"
                       : "part the ranges with nam_sub");
}

nam_status borrow_arguments(Flow *flow, const Task *task, const char *arguments, const nam_space *space, bool unchecked,
                            Access *accesses, uint64_t *offsets) {
    const Kernel *kernel = task->kernel;
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    Borrow borrow = {flow, task, kernel, arguments, space};
    *offsets = 0;
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        uint64_t handle = word_at(&borrow, slots[i].offset);
        TRY(resolve(&borrow, &slots[i], handle, &accesses[i]));
        if (accesses[i].resource == NO_USE) continue;
        *offsets |= handle_offset(handle);
        if (!unchecked) TRY(check_shared_write(kernel, &slots[i]));
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (accesses_overlap(&accesses[earlier], &accesses[i]))
                TRY(check_overlap(kernel, &slots[earlier], &accesses[earlier], &slots[i], &accesses[i]));
    }
    if (unchecked || !(descriptor->flags & NAM_NEEDS_UNCHECKED)) return NAM_OK;
    return failure(NAM_ERROR_SHARED_WRITE, "`%s` writes through a pointer that is stored in a vector" UNCHECKED_HELP,
                   kernel->name);
}
