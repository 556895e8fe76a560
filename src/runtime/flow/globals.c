/* Sending global variables. A dispatch takes their values as it is recorded or, in a replay, at each run. */
#include "replay.h"

#include "abi/print.h"

#include <stdio.h>
#include <string.h>

static void copy_small_globals(const Kernel *kernel, char *arguments) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_global *globals = globals_of(descriptor);
    for (uint32_t i = 0; i < descriptor->globals.count; i++)
        if (!globals[i].length) memcpy(arguments + globals[i].offset, kernel->globals[i].address, globals[i].size);
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        char *word = arguments + slots[i].offset;
        if ((slots[i].flags & NAM_SLOT_PRESET) && !memcmp(word, &kernel->entry->initial_pointers[i], sizeof(uintptr_t)))
            memcpy(word, &(uintptr_t){NAM_PRESET_POINTER}, sizeof(uintptr_t));
    }
}

static void replace_host_streams(const nam_descriptor *descriptor, char *arguments) {
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (const nam_slot *slot = slots; slot < slots + descriptor->slots.count; slot++) {
        uint64_t word = pointer_of(arguments, slot);
        if (!(slot->flags & NAM_SLOT_UNFOLLOWED) || (word != (uintptr_t)stdout && word != (uintptr_t)stderr)) continue;
        word = word == (uintptr_t)stderr ? NAM_PRINT_STDERR : NAM_PRINT_STDOUT;
        memcpy(arguments + slot->offset, &word, sizeof word);
    }
}

static void mark_host_pointers(const nam_descriptor *descriptor, char *arguments) {
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (const nam_slot *slot = slots; slot < slots + descriptor->slots.count; slot++) {
        if (!(slot->flags & NAM_SLOT_SPECULATIVE) || is_opaque_pointer(slot)) continue;
        uint64_t word = pointer_of(arguments, slot);
        bool is_stream = word == NAM_PRINT_STDOUT || word == NAM_PRINT_STDERR;
        if (word > NAM_PRESET_POINTER && !is_stream && !is_handle(word))
            memcpy(arguments + slot->offset, &(uintptr_t){NAM_HOST_POINTER}, sizeof(uintptr_t));
    }
}

void replace_other_host_pointers(const nam_descriptor *descriptor, char *arguments) {
    if (descriptor->flags & NAM_MAY_PRINT) replace_host_streams(descriptor, arguments);
    if (descriptor->globals.count) mark_host_pointers(descriptor, arguments);
}

static const char *name_of(const Kernel *kernel, uint32_t index) {
    return nam_descriptor_string(kernel->descriptor, globals_of(kernel->descriptor)[index].name);
}

/* Unlocked. The flow's own reference keeps the mirror's vector alive. `arguments` is NULL for a mirror that only stored
 * pointers lead to, which a replay need not hold. */
static nam_status use_mirror(Flow *flow, const Kernel *kernel, uint32_t index, char *arguments) {
    const nam_global *global = &globals_of(kernel->descriptor)[index];
    Vector *vector;
    TRY(mirror_update(kernel->globals[index].mirror, name_of(kernel, index), &vector));
    if (arguments)
        memcpy(arguments + global->offset, (uint64_t[]){vector->handle.base, global->length}, 2 * sizeof(uint64_t));
    Subject subject = {"the global", name_of(kernel, index), kernel->name};
    nam_status status = NAM_OK;
    if (arguments || !flow->replay) status = flow_use(flow, vector->handle.base, ACCESS_READ, &subject, &(uint32_t){0});
    device_lock(flow->device);
    vector_release(vector);
    device_unlock(flow->device);
    return status;
}

/* Unlocked. */
static bool use_wrapped(const Flow *flow, const Kernel *kernel, uint32_t index, char *arguments) {
    if (!flow->pool->vectors->has_wrapped) return false;
    device_lock(flow->device);
    bool is_wrapped = global_use_wrapped(flow->pool->vectors, kernel, index, arguments);
    device_unlock(flow->device);
    return is_wrapped;
}

nam_status globals_capture(Flow *flow, const Kernel *kernel, char *arguments) {
    copy_small_globals(kernel, arguments);
    for (uint32_t i = 0; i < kernel->descriptor->globals.count; i++)
        if (kernel->globals[i].mirror && !use_wrapped(flow, kernel, i, arguments))
            TRY(use_mirror(flow, kernel, i, arguments));
    return NAM_OK;
}

/* Locked, but gives up the lock. */
static nam_status update_pinned_of(Flow *flow, Kernel *kernel) {
    nam_status status = NAM_OK;
    kernel->open_uses++;
    for (uint32_t i = 0; !status && i < kernel->descriptor->globals.count; i++) {
        if (kernel->unloaded || !mirror_is_addressed(kernel->globals[i].mirror)) continue;
        device_unlock(flow->device);
        status = use_mirror(flow, kernel, i, NULL);
        device_lock(flow->device);
    }
    kernel->open_uses--;
    return status;
}

nam_status globals_update_pinned(Flow *flow) {
    const KernelCache *cache = flow->pool->kernels;
    for (Kernel *kernel = cache->loaded; kernel; kernel = kernel->unloaded ? cache->loaded : kernel->next)
        TRY(update_pinned_of(flow, kernel));
    return NAM_OK;
}

/* Locked, but gives up the lock. Puts the mirror's present vector in the place of the one that the task has. */
static nam_status refresh_mirror(Replay *replay, size_t task, uint32_t index) {
    Flow *flow = replay->flow;
    const Kernel *kernel = flow->graph.tasks.at[task].kernel;
    const nam_slot *slots = nam_descriptor_array(kernel->descriptor, kernel->descriptor->slots), *slot = slots;
    while (slot->offset != globals_of(kernel->descriptor)[index].offset) slot++;
    uint32_t resource = graph_accesses(&flow->graph, task)[slot - slots].resource;
    if (resource == NO_USE || flow->uses.at[resource].vector->wrapping) return NAM_OK;
    Use *use = &flow->uses.at[resource];
    Vector *vector;
    device_unlock(flow->device);
    nam_status status = mirror_update(kernel->globals[index].mirror, name_of(kernel, index), &vector);
    device_lock(flow->device);
    TRY(status);
    if (vector != use->vector) replay_forget_commands(replay);
    vector_release(use->vector);
    use->vector = vector;
    use->base = vector->handle.base;
    return NAM_OK;
}

static nam_status refresh_task(Replay *replay, size_t task) {
    Flow *flow = replay->flow;
    const Kernel *kernel = flow->graph.tasks.at[task].kernel;
    memcpy(flow->resolved.at, flow->data.at + flow->graph.tasks.at[task].data, kernel->descriptor->argument_bytes);
    copy_small_globals(kernel, flow->resolved.at);
    if (flow->pool->vectors->has_wrapped)
        TRY(replace_host_pointers(flow->pool->vectors, kernel->descriptor, flow->resolved.at));
    replace_other_host_pointers(kernel->descriptor, flow->resolved.at);
    TRY(replay_set_arguments(replay, task, flow->resolved.at));
    TRY(globals_check_aliases(flow, kernel, flow->resolved.at, graph_accesses(&flow->graph, task)));
    for (uint32_t i = 0; i < kernel->descriptor->globals.count; i++)
        if (kernel->globals[i].mirror) TRY(refresh_mirror(replay, task, i));
    return NAM_OK;
}

nam_status globals_refresh(Replay *replay) {
    const Flow *flow = replay->flow;
    for (size_t i = 0; i < flow->graph.tasks.count; i++)
        if (flow->graph.tasks.at[i].kind == TASK_DISPATCH && flow->graph.tasks.at[i].kernel->descriptor->globals.count)
            TRY(refresh_task(replay, i));
    return NAM_OK;
}
