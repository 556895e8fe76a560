/* The untyped launch: from a kernel, a space and the addresses of arguments to a checked task. Once a flow has met the
 * nam and the vectors, nothing here takes a lock or allocates. */
#include "flow.h"

#include "abi/checked.h"

#include <string.h>

#define MAX_STRIDE (2 * GIB)

/* With an entry, `function` is its stub. */
static nam_status find_kernel(Flow *flow, nam_function_ function, const nam_entry_ *entry, const char *name,
                              Kernel **kernel) {
    Kernel *found = flow->last_kernel;
    if (!found || found->function != function) found = (Kernel *)map_get(&flow->kernel_of, (uintptr_t)function);
    if (!found || found->unloaded) {
        KernelCache *cache = flow->pool->kernels;
        TRY(RESERVE(flow->kernels, 1));
        TRY(map_reserve(&flow->kernel_of));
        TRY(entry ? kernel_acquire_entry(cache, entry, &found) : kernel_acquire(cache, function, name, &found));
        flow->kernels.at[flow->kernels.count++] = found;
        map_set(&flow->kernel_of, (uintptr_t)function, (uintptr_t)found);
    }
    *kernel = flow->last_kernel = found;
    return NAM_OK;
}

nam_status flow_find_kernel(Flow *flow, nam_function_ function, const char *name, Kernel **kernel) {
    return find_kernel(flow, function, NULL, name, kernel);
}

nam_status flow_find_entry(Flow *flow, const nam_entry_ *entry, Kernel **kernel) {
    return find_kernel(flow, entry->stub, entry, NULL, kernel);
}

nam_status arguments_check(const Kernel *kernel, Arguments arguments) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_param *params = nam_descriptor_array(descriptor, descriptor->params);
    if (arguments.count != descriptor->params.count)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "`%s` takes %u arguments after the space, but was given %zu" HELP
                       "pass one for each parameter, with NAM_TILE_MEM for tile memory",
                       kernel->name, descriptor->params.count, arguments.count);
    for (uint32_t i = 0; i < descriptor->params.count; i++)
        if (!arguments.values || !arguments.values[i])
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "the address of argument `%s` of `%s` is NULL" HELP "pass a pointer to each argument",
                           nam_descriptor_string(descriptor, params[i].name), kernel->name);
    return NAM_OK;
}

static nam_status copy_arguments(const Kernel *kernel, Arguments arguments, char *buffer) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_param *params = nam_descriptor_array(descriptor, descriptor->params);
    memset(buffer, 0, descriptor->argument_bytes);
    for (uint32_t i = 0; i < descriptor->params.count; i++) {
        const void *value = arguments.values[i];
        if (params[i].kind != NAM_PARAM_TILE) {
            memcpy(buffer + params[i].offset, value, params[i].size);
            continue;
        }
        uintptr_t given;
        memcpy(&given, value, sizeof given);
        if (given != NAM_TILE_MEM_ADDRESS_)
            return failure(NAM_ERROR_BAD_ARGUMENT,
                           "argument `%s` of `%s` is tile memory, but was given a pointer" HELP
                           "pass NAM_TILE_MEM for it",
                           nam_descriptor_string(descriptor, params[i].name), kernel->name);
    }
    return NAM_OK;
}

static nam_status check_tile_given(const Kernel *kernel, const nam_space *space) {
    if (!(kernel->descriptor->flags & NAM_HAS_TILE_MEMORY) || space->tile_size_x) return NAM_OK;
    return failure(NAM_ERROR_NO_TILE,
                   "`%s` has tile memory or a per-tile argument, but its space of %zu x %zu x %zu cells "
                   "has no tile" HELP "give it the tile that they were sized for: nam_tiled(space, x[, y[, z]])",
                   kernel->name, space->size_x, space->size_y, space->size_z);
}

static nam_status size_workspace(const Kernel *kernel, const nam_variant *variant, Grid *grid) {
    const Device *device = kernel->device;
    uint32_t flags = kernel->descriptor->flags;
    uint64_t allowed = device->stack_bytes * (flags & NAM_IS_CHECKED ? NAM_CHECKED_STACK_FACTOR : 1);
    if (device->stack_was_given && variant->stack_bytes > allowed)
        return failure(NAM_ERROR_STACK_OVERFLOW,
                       "`%s` needs %u bytes of stack for each cell, and nam_options.stack_bytes is %" PRIu64 HELP
                       "raise nam_options.stack_bytes, or make the nam's local arrays smaller",
                       kernel->name, variant->stack_bytes, device->stack_bytes);
    if (device->backend->runs_host_code) return NAM_OK;
    uint64_t stride = align_up(variant->stack_bytes + (flags & NAM_GROWS_STACK ? allowed : 0), NAM_STACK_ALIGN);
    grid->stack_stride = (uint32_t)stride;
    grid->scratch_bytes = flags & NAM_IS_COLLECTIVE ? kernel->descriptor->scratch_bytes : 0;
    if (stride <= MAX_STRIDE && stride * grid_volume(grid->tile) <= device->adapter.info.max_vector_bytes)
        return NAM_OK;
    return failure(NAM_ERROR_OUT_OF_MEMORY,
                   "`%s` needs %" PRIu64 " bytes of stack for each of a tile's %" PRIu64
                   " cells, which is more than %s can give" HELP
                   "use a smaller tile, smaller local arrays or a lower nam_options.stack_bytes",
                   kernel->name, stride, grid_volume(grid->tile), device->adapter.name);
}

static uint32_t flags_of_dispatch(const nam_descriptor *descriptor, const Grid *grid, const Adapter *adapter) {
    uint32_t checks = adapter->info.max_loop_iterations ? NAM_CHECKS_LOOP_CAP : 0;
    if (grid_volume(grid->tile) & (adapter->info.subgroup_size - 1)) checks |= NAM_CHECKS_LANES;
    return descriptor->flags | (descriptor->flags & checks ? NAM_MAY_FAULT : 0);
}

/* Cuts a grid that is not empty into pieces, and finds the program that runs them. */
static nam_status choose_program(Task *task, const nam_variant *variant) {
    Kernel *kernel = task->kernel;
    const Adapter *adapter = &kernel->device->adapter;
    Grid *grid = &task->grid;
    TRY(grid_split(grid, adapter, kernel->name));
    grid->is_paced = has_watchdog(adapter) && grid_volume(grid->size) > pace_cells_in_list(&kernel->pace, adapter);
    variant = kernel_choose_coarse_variant(kernel, task->slots, grid) ?: variant;
    return kernel_program(kernel, variant, grid->tile, grid_traits(grid), NULL, &task->program);
}

/* `offsets` are those of the handles. A nam gets lower addresses for a part. */
static SlotFacts survey_slots(const Task *task, const char *arguments, const Access *accesses, uint64_t offsets) {
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    uint32_t holds = NAM_ASSUMES_SHORT_SLOTS | NAM_ASSUMES_SMALL_ATOMICS;
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        uint64_t before = bytes_before_part(&task->grid, &slots[i], arguments),
                 bytes = accesses[i].end - accesses[i].begin;
        offsets |= before;
        if (before + bytes > NAM_SHORT_SLOT_BYTES) holds &= ~(uint32_t)NAM_ASSUMES_SHORT_SLOTS;
        if (bytes > NAM_SMALL_ATOMIC_BYTES && (slots[i].flags & NAM_SLOT_ATOMIC))
            holds &= ~(uint32_t)NAM_ASSUMES_SMALL_ATOMICS;
    }
    return (SlotFacts){offsets % MEMORY_ALIGN, holds};
}

static nam_status check_aliases(Flow *flow, const Kernel *kernel, const char *arguments) {
    const nam_descriptor *descriptor = kernel->descriptor;
    if (!(descriptor->flags & NAM_COMPARES_GLOBALS) && !(descriptor->globals.count && flow->pool->vectors->has_wrapped))
        return NAM_OK;
    device_lock(flow->device);
    nam_status status = globals_check_aliases(flow, kernel, arguments, flow_next_accesses(flow));
    device_unlock(flow->device);
    return status;
}

/* Completes the arguments with what the host has in globals and in wrapped memory. */
static nam_status add_host_data(Flow *flow, const Kernel *kernel, char *arguments) {
    const nam_descriptor *descriptor = kernel->descriptor;
    if (descriptor->globals.count) TRY(globals_capture(flow, kernel, arguments));
    bool has_wrapped = flow->pool->vectors->has_wrapped, has_pinned = may_reach_pinned(flow, descriptor->flags);
    if (has_wrapped || has_pinned) {
        device_lock(flow->device);
        nam_status status = has_pinned ? globals_update_pinned(flow) : NAM_OK;
        if (!status && has_wrapped) status = replace_host_pointers(flow->pool->vectors, descriptor, arguments);
        device_unlock(flow->device);
        TRY(status);
    }
    replace_other_host_pointers(descriptor, arguments);
    return NAM_OK;
}

static void commit_dispatch(Flow *flow, Task *task) {
    const nam_descriptor *descriptor = task->kernel->descriptor;
    task->role = ROLE_ALONE;
    task->fused = NULL;
    Step *step = flow_commit(flow, TASK_DISPATCH, descriptor->slots.count, descriptor->argument_bytes);
    if (descriptor->flags & NAM_READS_STORED) step->indirect |= ACCESS_READ;
    if (descriptor->flags & NAM_WRITES_STORED) step->indirect |= ACCESS_WRITE;
    if (descriptor->flags & NAM_USES_HEAP) step->indirect |= ACCESS_READ | ACCESS_WRITE;
    step->prints = descriptor->flags & NAM_MAY_PRINT;
    if (task->grid.workspace_bytes) flow->needs_workspace = true;
    flow->nam_flags |= task->flags;
    if (!step->indirect || flow->indirect.epoch) return;
    device_lock(flow->device);
    vectors_begin_indirect(flow->pool->vectors, &flow->indirect);
    device_unlock(flow->device);
}

nam_status flow_launch(Flow *flow, Kernel *kernel, const nam_space *space, Arguments arguments) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const Adapter *adapter = &flow->device->adapter;
    if (kernel->unloaded) return flow_check_loaded(flow);
    TRY(flow_reserve(flow, descriptor->slots.count, descriptor->argument_bytes));
    TRY(RESERVE(flow->resolved, sizeof(nam_header) + align_up(descriptor->argument_bytes, sizeof(uint32_t))));
    Task *task = flow_next_task(flow);
    Grid *grid = &task->grid;
    TRY(grid_shape(grid, space, adapter, descriptor->flags, kernel->name));
    TRY(check_tile_given(kernel, space));
    task->kernel = kernel;
    task->flags = flags_of_dispatch(descriptor, grid, adapter);

    char *buffer = flow->data.at + flow->data.count;
    uint64_t offsets;
    TRY(copy_arguments(kernel, arguments, buffer));
    TRY(add_host_data(flow, kernel, buffer));
    TRY(borrow_arguments(flow, task, buffer, space, arguments.unchecked, flow_next_accesses(flow), &offsets));
    if (arguments.bytes) TRY(borrow_check_bytes(kernel, flow_next_accesses(flow), arguments.bytes));
    TRY(check_aliases(flow, kernel, buffer));
    task->slots = survey_slots(task, buffer, flow_next_accesses(flow), offsets);

    const nam_variant *variant = NULL;
    TRY(kernel_choose_variant(kernel, task->slots, &variant));
    TRY(size_workspace(kernel, variant, grid));
    flow->last_step = grid_volume(grid->size) ? flow->graph.tasks.count + 1 : 0;
    if (!flow->last_step) return NAM_OK;
    TRY(choose_program(task, variant));
    commit_dispatch(flow, task);
    return NAM_OK;
}
