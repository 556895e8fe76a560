/* A flow's dealings with wrapped memory: host pointers among its arguments, and the mirrors that it needs. */
#include "flow.h"

#include "abi/cell_function.h"
#include "runtime/memory/wrapping.h"

#include <string.h>

/* ---- Host pointers ---- */

/* Whether one of the slots that `mask` has, as in nam_slot.partners, points into the vector of this handle. */
static bool some_slot_is_in(const VectorPool *pool, const nam_descriptor *descriptor, const char *arguments,
                            uint64_t mask, uint64_t handle) {
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        uint64_t word = mask >> i % NAM_PARTNER_BITS & 1 ? pointer_of(arguments, &slots[i]) : 0;
        if (handle_base(is_handle(word) ? word : wrapped_handle_of(pool, word)) == handle_base(handle)) return true;
    }
    return false;
}

/* Where one wrapped array ends, the next may begin. They are ordered as two, and may lie apart on the device. A bare
 * pointer to that place goes with the pointers that the nam compares it with. If it has none, it is the end only if it
 * is not used otherwise. */
static nam_status find_handle(const VectorPool *pool, const nam_descriptor *descriptor, const char *arguments,
                              const nam_slot *slot, uint64_t *handle) {
    enum { FOLLOWED = NAM_SLOT_READ | NAM_SLOT_WRITTEN };
    uint64_t address = pointer_of(arguments, slot);
    uint64_t start = *handle = wrapped_handle_of(pool, address), end = wrapped_handle_ending_at(pool, address);
    if (!end || end == start || slot->extent != NAM_EXTENT_VECTOR) return NAM_OK;
    if (!some_slot_is_in(pool, descriptor, arguments, slot->partners, end)) {
        bool is_idle = !slot->partners && !(slot->flags & (FOLLOWED | NAM_SLOT_ESCAPES));
        if (is_idle && some_slot_is_in(pool, descriptor, arguments, UINT64_MAX, end)) *handle = end;
        return NAM_OK;
    }
    if (!(slot->flags & FOLLOWED) && !some_slot_is_in(pool, descriptor, arguments, slot->partners, start))
        return *handle = end, NAM_OK;
    return failure(NAM_ERROR_BAD_ARGUMENT,
                   "`%s` of `%s` may be the end of one wrapped array or the start of the next" HELP
                   "wrap the two as one vector, or make the pointer from its vector's `.ptr`",
                   nam_descriptor_string(descriptor, slot->name), nam_descriptor_name(descriptor));
}

nam_status replace_host_pointers(const VectorPool *pool, const nam_descriptor *descriptor, char *arguments) {
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (const nam_slot *slot = slots; slot < slots + descriptor->slots.count; slot++) {
        if (is_handle(pointer_of(arguments, slot)) || is_opaque_pointer(slot)) continue;
        uint64_t handle;
        TRY(find_handle(pool, descriptor, arguments, slot, &handle));
        if (handle) memcpy(arguments + slot->offset, &handle, sizeof handle);
    }
    return NAM_OK;
}

/* ---- Mirrors ---- */

static Wrapping *mirror_of(const Vector *vector) {
    return vector->wrapping && vector->wrapping->is_mirrored ? vector->wrapping : NULL;
}

/* A nam with a cell function cannot fault, and namcc knows which bytes of its elements it always writes. */
static bool replaces_all(const Task *task, uint32_t access) {
    if (task->kind != TASK_DISPATCH) return access == 0;
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const nam_cell_function *function = nam_cell_function_of(descriptor);
    const nam_slot *slot = (const nam_slot *)nam_descriptor_array(descriptor, descriptor->slots) + access;
    if (!function || slot->extent != NAM_EXTENT_CELLS || slot->element_size > NAM_CELL_MAX_BYTES) return false;
    const nam_cell_element *element = (const nam_cell_element *)nam_descriptor_array(descriptor, function->elements);
    return !element[access].read && element[access].overwritten == nam_byte_mask(0, slot->element_size);
}

static nam_status note_need(Wrapping *mirror, Interval bytes) {
    for (Interval gap; !is_empty(gap = intervals_first_gap(&mirror->replaced, bytes)); bytes.begin = gap.end)
        TRY(intervals_add(&mirror->needed, gap));
    return NAM_OK;
}

/* A task may read through one argument what it replaces through another, so its needs are noted first. The step of a
 * fused dispatch counts other tasks' accesses too. */
static nam_status note_task(const Flow *flow, size_t index, bool notes_writes) {
    const Access *accesses = graph_accesses(&flow->graph, index);
    const Task *task = &flow->graph.tasks.at[index];
    uint32_t count = task->kind == TASK_DISPATCH ? task->kernel->descriptor->slots.count
                                                 : flow->graph.schedule.steps.at[index].access_count;
    for (uint32_t i = 0; i < count; i++) {
        Wrapping *mirror = accesses[i].mode ? mirror_of(flow->uses.at[accesses[i].resource].vector) : NULL;
        if (!mirror) continue;
        Interval bytes = {accesses[i].begin, accesses[i].end};
        bool is_replaced = replaces_all(task, i);
        if (!notes_writes && !is_replaced) TRY(note_need(mirror, bytes));
        if (notes_writes && is_replaced) TRY(intervals_add(&mirror->replaced, bytes));
        if (notes_writes && (accesses[i].mode & ACCESS_WRITE)) TRY(intervals_add(&mirror->written, bytes));
    }
    return NAM_OK;
}

/* The first word among these bytes that is the host's address of wrapped memory, or 0. Looking at only the first few
 * costs little, and cannot mistake a number for an address by chance. */
static uint64_t find_host_pointer(const Vector *vector, Interval bytes) {
    enum { MOST_BYTES = 4096, WORD = sizeof(uint64_t) };
    for (uint64_t at = align_up(bytes.begin, WORD), word; at + WORD <= min(bytes.end, bytes.begin + MOST_BYTES);
         at += WORD) {
        memcpy(&word, vector->wrapping->host + (at - vector->begin), WORD);
        if (wrapped_handle_of(vector->pool, word)) return word;
    }
    return 0;
}

/* Whether the host has the bytes that the flow will find in a wrapped vector. */
static bool is_current_on_host(const Flow *flow, const Vector *vector) {
    const Wrapping *wrapping = vector->wrapping;
    if (wrapping->is_mirrored) return !wrapping->dirty.count && !wrapping->written.count;
    return !wrapping->is_written && !flow_may_write(flow, vector);
}

/* A list or a table of rows that the host has linked would crash a nam on a device with addresses of its own. */
static nam_status check_stored_pointers(const Flow *flow, size_t index) {
    const Task *task = &flow->graph.tasks.at[index];
    if (task->kind != TASK_DISPATCH) return NAM_OK;
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    const Access *accesses = graph_accesses(&flow->graph, index);
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        if (!(slots[i].flags & NAM_SLOT_HOLDS_POINTERS) || !(accesses[i].mode & ACCESS_READ)) continue;
        const Vector *vector = flow->uses.at[accesses[i].resource].vector;
        if (!vector->wrapping || has_host_addresses(vector->wrapping) || !is_current_on_host(flow, vector)) continue;
        Interval bytes = {handle_offset(pointer_of(flow->data.at + task->data, &slots[i])), accesses[i].end};
        uint64_t pointer = find_host_pointer(vector, bytes);
        if (pointer)
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "`%s` follows stored pointers, and its argument `%s` holds the host's pointer %#" PRIx64
                           ", which %s cannot follow" HELP
                           "store indices, or pointers from nam_address; only arguments and globals are translated",
                           task->kernel->name, nam_descriptor_string(descriptor, slots[i].name), pointer,
                           flow->device->adapter.name);
    }
    return NAM_OK;
}

static Interval all_of(const Vector *vector) { return (Interval){vector->begin, vector->bytes}; }

/* Stored pointers may lead anywhere in a vector whose address was taken. */
static nam_status prepare_for_indirect_accesses(const Flow *flow) {
    const VectorPool *pool = flow->pool->vectors;
    if (!(flow->nam_flags & (NAM_READS_STORED | NAM_WRITES_STORED))) return NAM_OK;
    for (size_t i = 0; i < pool->wrapped.count; i++) {
        Vector *vector = pool->wrapped.at[i];
        Wrapping *mirror = vector->addressed ? mirror_of(vector) : NULL;
        if (mirror) TRY(wrapping_upload(vector, all_of(vector)));
        if (!mirror || !(flow->nam_flags & NAM_WRITES_STORED)) continue;
        mirror->is_dirt_assumed = true;
        TRY(intervals_add(&mirror->dirty, all_of(vector)));
    }
    return NAM_OK;
}

static nam_status check_still_wrapped(const Use *use) {
    if (!use->vector->wrapping || use->vector->handle.base == use->base) return NAM_OK;
    return failure(NAM_ERROR_BAD_ARGUMENT, "this flow uses wrapped memory whose vector has been freed" HELP
                                           "the memory is the program's again: end the flow before nam_vec_free");
}

/* Also makes room for what note_writes adds, which must not fail, after one more interval for indirect accesses. */
static nam_status fill_mirror(Vector *vector, Wrapping *mirror) {
    for (size_t i = 0; i < mirror->needed.count; i++) TRY(wrapping_upload(vector, mirror->needed.at[i]));
    TRY(RESERVE(mirror->resident, mirror->replaced.count + 1));
    return RESERVE(mirror->dirty, mirror->written.count + 1);
}

static nam_status prepare_mirrors(const Flow *flow) {
    const Use *uses = flow->uses.at, *end = uses + flow->uses.count;
    bool has_own_addresses = false;
    for (const Use *use = uses; use < end; use++) {
        TRY(check_still_wrapped(use));
        has_own_addresses |= use->vector->wrapping && !has_host_addresses(use->vector->wrapping);
        Wrapping *mirror = mirror_of(use->vector);
        if (!mirror) continue;
        mirror->needed.count = mirror->replaced.count = mirror->written.count = 0;
        if (use->mode & USE_PRESENTED) TRY(intervals_add(&mirror->needed, all_of(use->vector)));
    }
    for (size_t i = 0; has_own_addresses && i < flow->graph.tasks.count; i++) {
        TRY(check_stored_pointers(flow, i));
        TRY(note_task(flow, i, false));
        TRY(note_task(flow, i, true));
    }
    for (const Use *use = uses; use < end; use++)
        if (mirror_of(use->vector)) TRY(fill_mirror(use->vector, use->vector->wrapping));
    return prepare_for_indirect_accesses(flow);
}

static void add_all(IntervalSet *set, const IntervalSet *more) {
    for (size_t i = 0; i < more->count; i++) (void)intervals_add(set, more->at[i]);
}

bool flow_may_write(const Flow *flow, const Vector *vector) {
    uintptr_t use = map_get(&flow->use_of, vector->handle.base);
    return (use && (flow->uses.at[use - 1].mode & ACCESS_WRITE)) ||
           (vector->addressed && (flow->nam_flags & NAM_WRITES_STORED));
}

/* A flow that fails may have run in part. */
static void note_writes(const Flow *flow, bool has_run_whole) {
    const VectorPool *pool = flow->pool->vectors;
    for (size_t i = 0; (flow->nam_flags & NAM_WRITES_STORED) && i < pool->wrapped.count; i++)
        pool->wrapped.at[i]->wrapping->is_written |= flow_may_write(flow, pool->wrapped.at[i]);
    for (size_t i = 0; i < flow->uses.count; i++) {
        Wrapping *wrapping = flow->uses.at[i].vector->wrapping;
        if (wrapping && (flow->uses.at[i].mode & ACCESS_WRITE)) wrapping->is_written = true;
        Wrapping *mirror = mirror_of(flow->uses.at[i].vector);
        if (mirror) add_all(&mirror->dirty, &mirror->written);
        if (mirror && has_run_whole) add_all(&mirror->resident, &mirror->replaced);
    }
}

nam_status flow_submit_wrapped(Flow *flow, nam_status (*submit)(Flow *flow)) {
    nam_status status = wrappings_enter(flow->pool->vectors);
    if (!status) status = prepare_mirrors(flow);
    if (!status) note_writes(flow, (status = submit(flow)) == NAM_OK);
    wrappings_leave(flow->pool->vectors);
    return status;
}
