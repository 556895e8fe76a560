/* nam_run: from a stub's arguments to a checked task. Once a flow has met the nam and the vectors, nothing here takes a
 * lock or allocates. */
#include "flow.h"

#include "abi/checked.h"

#include <string.h>

#define MAX_STRIDE (2 * GIB)

/* It is called with any nam's prototype, which the calling conventions allow. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static void
do_nothing(void) {
}

static nam_status find_kernel(Flow *flow, nam_function_ function, const char *name) {
    Kernel *kernel = flow->last_kernel;
    if (!kernel || kernel->function != function) kernel = (Kernel *)map_get(&flow->kernel_of, (uintptr_t)function);
    if (!kernel || kernel->unloaded) {
        TRY(RESERVE(flow->kernels, 1));
        TRY(map_reserve(&flow->kernel_of));
        TRY(kernel_acquire(flow->device, function, name, &kernel));
        flow->kernels.at[flow->kernels.count++] = kernel;
        map_set(&flow->kernel_of, (uintptr_t)function, (uintptr_t)kernel);
    }
    flow->last_kernel = kernel;
    return NAM_OK;
}

nam_function_ nam_find_stub_(const nam_launch_ *launch, nam_function_ function, const char *name) {
    Site site = {launch->file, launch->line};
    Flow *flow = flow_to_record(launch->flow, site, "nam_run");
    if (!flow) return do_nothing;
    nam_status status = find_kernel(flow, function, name);
    flow_check(flow, site, status);
    return status ? do_nothing : flow->last_kernel->stub;
}

static nam_status pack_arguments(const Kernel *kernel, const void *const *values, char *packed) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_param *params = nam_descriptor_array(descriptor, descriptor->params);
    memset(packed, 0, descriptor->argument_bytes);
    for (uint32_t i = 0; i < descriptor->params.count; i++) {
        if (params[i].kind != NAM_PARAM_TILE) {
            memcpy(packed + params[i].offset, values[i], params[i].size);
            continue;
        }
        uintptr_t given;
        memcpy(&given, values[i], sizeof given);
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
    const nam_device *device = kernel->device;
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

static nam_status record(Flow *flow, const nam_launch_ *launch, const nam_entry_ *entry, const void *const *values) {
    /* Evaluating the arguments may have launched another nam since the stub was found. */
    if (!flow->last_kernel || flow->last_kernel->entry != entry)
        TRY(find_kernel(flow, entry->function, "the function"));
    Kernel *kernel = flow->last_kernel;
    const nam_descriptor *descriptor = kernel->descriptor;
    const Adapter *adapter = &flow->device->adapter;
    TRY(flow_reserve(flow, descriptor->slots.count, descriptor->argument_bytes));
    TRY(RESERVE(flow->resolved, sizeof(nam_header) + descriptor->argument_bytes));
    Task *task = &flow->tasks.at[flow->tasks.count];
    Grid *grid = &task->grid;
    char *arguments = flow->data.at + flow->data.count;

    TRY(grid_shape(grid, &launch->space, adapter, descriptor->flags, kernel->name));
    TRY(check_tile_given(kernel, &launch->space));
    TRY(pack_arguments(kernel, values, arguments));
    if (descriptor->globals.count) TRY(globals_pack(flow, kernel, arguments));
    uint64_t cells = grid_volume(grid->size), offsets;
    task->kernel = kernel;
    task->flags = flags_of_dispatch(descriptor, grid, adapter);
    TRY(borrow_arguments(flow, task, arguments, &launch->space, launch->unchecked, flow_next_accesses(flow), &offsets));
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0; grid->first_cell && i < descriptor->slots.count; i++)
        offsets |= grid_bytes_before(grid, &slots[i]);
    const nam_variant *variant = NULL;
    TRY(kernel_choose_variant(kernel, offsets, &variant));
    TRY(size_workspace(kernel, variant, grid));
    flow->last_step = cells ? flow->tasks.count + 1 : 0;
    if (!cells) return NAM_OK;
    TRY(grid_split(grid, adapter, kernel->name));
    grid->is_paced = has_watchdog(adapter) && cells > pace_cells_in_list(&kernel->pace, adapter);
    kernel_coarsen(kernel, offsets, grid, &variant);
    TRY(kernel_program(kernel, variant, grid->tile, grid_traits(grid), &task->program));

    task->role = ROLE_ALONE;
    task->composite = NULL;
    Step *step = flow_commit(flow, TASK_DISPATCH, descriptor->slots.count, descriptor->argument_bytes);
    if (descriptor->flags & NAM_READS_STORED) step->stored |= ACCESS_READ;
    if (descriptor->flags & NAM_WRITES_STORED) step->stored |= ACCESS_WRITE;
    step->prints = descriptor->flags & NAM_MAY_PRINT;
    if (grid->workspace_bytes) flow->needs_workspace = true;
    flow_note_flags(flow, task->flags);
    return NAM_OK;
}

void nam_record_(const nam_space *space, const nam_entry_ *entry, const void *const *arguments) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    const nam_launch_ *launch = (const nam_launch_ *)space;
    Site site = {launch->file, launch->line};
    Flow *flow = flow_to_record(launch->flow, site, "nam_run");
    if (flow) flow_check(flow, site, record(flow, launch, entry, arguments));
}
