/* Turning a flow into commands, level by level. Here handles become addresses, and each piece of a dispatch gets its
 * header and arguments in the arena.
 *
 * The workspace is dealt out afresh after each barrier, so the dispatches of a level get separate parts of it, and it
 * adds a barrier only when it runs out. */
#include "flow.h"
#include "replay.h"
#include "runtime/checked/ranges.h"
#include "runtime/fusion/fusion.h"

#include "abi/checked.h"

#include <string.h>

/* Arena memory may be write-combined: whole lines, written in order, cross the bus fastest. */
enum { ARENA_LINE = 64 };

typedef struct {
    Flow *flow;
    nam_device *device;
    uint64_t status; /* the block's address */
    uint64_t workspace_used;
} Encoder;

static Place place_of(const Flow *flow, const Access *access) {
    return vector_place(flow->uses.at[access->resource].vector, access->begin);
}

static void give_bounds(const nam_descriptor *descriptor, uint32_t slot, const Access *access, uint64_t handle,
                        char *resolved) {
    nam_slot_bounds bounds = {handle_offset(handle) - access->begin, access->end - access->begin};
    memcpy(resolved + descriptor->argument_bytes - (descriptor->slots.count - slot) * sizeof bounds, &bounds,
           sizeof bounds);
}

static void barrier(Encoder *encoder) {
    encoder->device->backend->barrier(encoder->device->state);
    encoder->workspace_used = 0;
}

static uint64_t take_workspace(Encoder *encoder, uint64_t bytes) {
    const Range *workspace = encoder->device->workspace;
    if (bytes > workspace->size - encoder->workspace_used) barrier(encoder);
    encoder->workspace_used += bytes;
    return place_address(workspace->place) + encoder->workspace_used - bytes;
}

void flow_resolve_arguments(const Flow *flow, const Task *task, const Access *accesses, char *resolved) {
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    memcpy(resolved, flow->data.at + task->data, descriptor->argument_bytes);
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        if (accesses[i].resource == NO_USE) continue;
        uint64_t word;
        memcpy(&word, resolved + slots[i].offset, sizeof word);
        if (descriptor->flags & NAM_IS_CHECKED) give_bounds(descriptor, i, &accesses[i], word, resolved);
        word = place_address(vector_place(flow->uses.at[accesses[i].resource].vector, handle_offset(word)));
        word -= grid_bytes_before(&task->grid, &slots[i]);
        memcpy(resolved + slots[i].offset, &word, sizeof word);
    }
}

/* The resolved arguments lie in Flow.resolved, after room for the header. */
static nam_status encode_piece(Encoder *encoder, const Task *task, const Piece *piece) {
    nam_device *device = encoder->device;
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const Grid *grid = &task->grid;
    nam_push_constants ingress = {.size = {grid->domain[0], grid->domain[1], grid->domain[2]}};
    nam_header header = {.stack_stride = grid->stack_stride, .status = encoder->status, .tag = task->kernel->tag};
    for (int axis = 0; axis < 3; axis++) header.origin[axis] = grid->first_tile[axis] + piece->origin[axis];
    if (task->program->data) header.constants = place_address(task->program->data->range->place);
    if (grid->workspace_bytes) {
        uint64_t start = take_workspace(encoder, piece->stack_bytes + piece->scratch_bytes);
        if (piece->stack_bytes) ingress.stack = start;
        header.scratch = start + piece->stack_bytes;
    }
    Place arena;
    TRY(batch_arena(device, sizeof header, descriptor->argument_bytes, most(descriptor->argument_align, ARENA_LINE),
                    &arena));
    memcpy(encoder->flow->resolved.at, &header, sizeof header);
    memcpy(place_host(arena) - sizeof header, encoder->flow->resolved.at, sizeof header + descriptor->argument_bytes);
    if (encoder->flow->replay) TRY(replay_note_arguments(encoder->flow->replay, task, arena));
    ingress.arguments = place_address(arena);
    uint32_t groups[3] = {(uint32_t)divide_up(piece->tiles[0], grid->joined_tiles), piece->tiles[1], piece->tiles[2]};
    device->backend->dispatch(device->state, task->program->native, &ingress, groups);
    return NAM_OK;
}

/* The estimated time of a task, or of its first or next piece. */
static double seconds_of(const Flow *flow, const Task *task, const Access *accesses) {
    const Adapter *adapter = &flow->device->adapter;
    if (!has_watchdog(adapter) || task->kind == TASK_MARK) return 0;
    if (task->kind != TASK_DISPATCH) return transfer_seconds(accesses->end - accesses->begin);
    const Grid *grid = &task->grid;
    uint64_t cells = times(grid_volume(grid->step), grid_volume(grid->tile));
    if (grid->is_paced) cells = least(cells, pace_cells_in_list(&task->kernel->pace, adapter));
    return pace_seconds(&task->kernel->pace, cells);
}

bool flow_fits_one_list(const Flow *flow) {
    double seconds = 0;
    for (size_t i = 0; has_watchdog(&flow->device->adapter) && i < flow->tasks.count; i++) {
        const Task *task = &flow->tasks.at[i];
        if (task->kind == TASK_DISPATCH) pace_update(&task->kernel->pace, flow->device);
        seconds += task->kind == TASK_DISPATCH ? pace_seconds(&task->kernel->pace, grid_volume(task->grid.size))
                                               : seconds_of(flow, task, flow_accesses_of(flow, i));
    }
    return seconds < SECONDS_IN_LIST;
}

static void time_cells(nam_device *device, const Task *task, const uint32_t tiles[3]) {
    if (has_watchdog(&device->adapter))
        pace_note_cells(&task->kernel->pace, device, grid_volume(tiles) * grid_volume(task->grid.tile));
}

static nam_status encode_pieces(Encoder *encoder, const Task *task, const Grid *grid) {
    Piece piece = grid_first_piece(grid);
    for (;;) {
        TRY(encode_piece(encoder, task, &piece));
        time_cells(encoder->device, task, piece.tiles);
        if (!grid_next_piece(grid, &piece)) return NAM_OK;
        TRY(batch_pace(encoder->device, seconds_of(encoder->flow, task, NULL)));
    }
}

static nam_status encode_dispatch(Encoder *encoder, const Task *task, const Access *accesses) {
    if (task->role != ROLE_ALONE) {
        time_cells(encoder->device, task, task->grid.tiles);
        return task->role == ROLE_FIRST ? composite_encode(encoder->flow, task) : NAM_OK;
    }
    flow_resolve_arguments(encoder->flow, task, accesses, encoder->flow->resolved.at + sizeof(nam_header));
    if (!task->grid.is_paced) return encode_pieces(encoder, task, &task->grid);
    const Adapter *adapter = &encoder->device->adapter;
    Grid paced = task->grid;
    grid_limit_pieces(&paced, adapter, pace_cells_in_list(&task->kernel->pace, adapter));
    return encode_pieces(encoder, task, &paced);
}

/* A mark whose slot a later one has taken is no longer valid, and is left out. */
static nam_status encode_mark(nam_device *device, uint64_t number) {
    uint32_t slot = number % VALID_MARKS;
    return device->marks[slot].number == number ? device->backend->mark(device->state, slot) : NAM_OK;
}

static nam_status encode_task(Encoder *encoder, const Task *task, const Access *accesses) {
    const Flow *flow = encoder->flow;
    nam_device *device = encoder->device;
    switch (task->kind) {
    case TASK_DISPATCH: return encode_dispatch(encoder, task, accesses);
    case TASK_MARK: return encode_mark(device, task->mark_number);
    case TASK_FILL:
        return batch_fill(device, place_of(flow, accesses), accesses->end - accesses->begin, flow->data.at + task->data,
                          task->element_size);
    case TASK_COPY:
        device->backend->copy(device->state, place_of(flow, accesses), place_of(flow, accesses + 1),
                              accesses->end - accesses->begin);
    }
    return NAM_OK;
}

static bool has_commands_to_time(const Task *task) {
    return task->kind == TASK_DISPATCH ? task->role != ROLE_ABSORBED : task->kind != TASK_MARK;
}

static nam_status encode_profiled(Encoder *encoder, const Task *task, const Step *step, bool follows_barrier) {
    const Access *accesses = encoder->flow->schedule.accesses.at + step->first_access;
    Work work = {task->kind == TASK_COPY ? "nam_copy" : "nam_fill", .follows_barrier = follows_barrier};
    if (task->kind == TASK_DISPATCH)
        work = (Work){task->kernel->name, task->kernel->tag, 0, &task->grid, task->program->native, follows_barrier};
    for (const Access *access = accesses; access < accesses + step->access_count; access++)
        work.bytes += (access->end - access->begin) * (uint64_t)__builtin_popcount(access->mode);
    if (task->kind == TASK_DISPATCH && task->role == ROLE_FIRST) composite_describe(task, &work);
    TRY(profile_before(encoder->device));
    TRY(encode_task(encoder, task, accesses));
    return profile_after(encoder->device, &work);
}

static nam_status add_status(const Flow *flow, uint64_t *address) {
    nam_device *device = flow->device;
    nam_status_block block = {.print_capacity = flow->nam_flags & NAM_MAY_PRINT ? (uint32_t)device->print_bytes : 0};
    if ((flow->nam_flags & NAM_IS_CHECKED) && (flow->nam_flags & (NAM_READS_STORED | NAM_WRITES_STORED)))
        TRY(list_vector_ranges(device, &block));
    return batch_add_status(device, &block, address);
}

nam_status flow_encode(Flow *flow) {
    nam_device *device = flow->device;
    const Schedule *schedule = &flow->schedule;
    Encoder encoder = {.flow = flow, .device = device};
    if (flow->nam_flags & (NAM_MAY_FAULT | NAM_MAY_PRINT)) TRY(add_status(flow, &encoder.status));
    uint32_t level = 1;
    for (size_t i = 0; i < schedule->order.count; i++) {
        uint32_t index = schedule->order.at[i];
        const Step *step = &schedule->steps.at[index];
        const Task *task = &flow->tasks.at[index];
        const Access *accesses = flow_accesses_of(flow, index);
        if (task->kind == TASK_DISPATCH) pace_update(&task->kernel->pace, device);
        TRY(batch_pace(device, seconds_of(flow, task, accesses)));
        if (step->level != level) barrier(&encoder);
        if (device->profile && has_commands_to_time(task))
            TRY(encode_profiled(&encoder, task, step, step->level != level));
        else
            TRY(encode_task(&encoder, task, accesses));
        level = step->level;
    }
    return NAM_OK;
}

/* Enough for the hungriest level, up to the device's allowance, and for any one piece. */
static uint64_t workspace_wanted(const Flow *flow) {
    const Schedule *schedule = &flow->schedule;
    uint64_t wanted = 0, in_level = 0;
    uint32_t level = 0;
    for (size_t i = 0; i < schedule->order.count; i++) {
        uint32_t index = schedule->order.at[i];
        const Task *task = &flow->tasks.at[index];
        if (task->kind != TASK_DISPATCH) continue;
        if (schedule->steps.at[index].level != level) in_level = 0;
        level = schedule->steps.at[index].level;
        in_level = least(in_level + task->grid.workspace_bytes, flow->device->adapter.workspace_bytes);
        wanted = most(wanted, most(in_level, task->grid.workspace_bytes));
    }
    return wanted;
}

static nam_status provide_workspace(nam_device *device, uint64_t bytes) {
    if (device->workspace && device->workspace->size >= bytes) return NAM_OK;
    device_replace_workspace(device, NULL);
    Range *workspace;
    TRY(device_allocate(device, MEMORY_DEVICE, bytes, &workspace));
    device_replace_workspace(device, workspace); /* another thread may have put one there meanwhile */
    return NAM_OK;
}

static void note_submitted(const Flow *flow) {
    nam_device *device = flow->device;
    uint64_t serial = device->queue.last_flow = device->queue.submitted;
    for (size_t i = 0; i < flow->uses.count; i++)
        vector_touch(flow->uses.at[i].vector, flow->uses.at[i].mode & (ACCESS_WRITE | USE_AWAITS_FAULT));
    for (size_t i = 0; i < flow->kernels.count; i++) flow->kernels.at[i]->last_use = serial;
    if (flow->follower || (flow->nam_flags & NAM_MAY_FAULT)) device->stored_use = serial;
    if (flow->nam_flags & (NAM_WRITES_STORED | NAM_MAY_FAULT)) device->stored_write = serial;
}

static nam_status check_still_loaded(const Flow *flow) {
    for (size_t i = 0; i < flow->kernels.count; i++)
        if (flow->kernels.at[i]->unloaded)
            return failure(NAM_ERROR_NOT_A_NAM,
                           "the library of `%s` was unloaded while this flow was open, and its code with it" HELP
                           "on the cpu device, end the flow before dlclose",
                           flow->kernels.at[i]->name);
    return NAM_OK;
}

nam_status flow_plan(Flow *flow) {
    if (flow->device->backend->runs_host_code) TRY(check_still_loaded(flow));
    for (size_t i = 0; i < flow->uses.count; i++)
        flow->schedule.resources.at[i].addressed = flow->uses.at[i].vector->addressed;
    TRY(schedule_build(&flow->schedule));
    return flow->needs_workspace ? provide_workspace(flow->device, workspace_wanted(flow)) : NAM_OK;
}

nam_status flow_send(Flow *flow, nam_status (*encode)(Flow *flow)) {
    nam_device *device = flow->device;
    uint64_t before = device->queue.submitted;
    nam_status status = batch_begin(device);
    status = batch_end(device, status ? status : encode(flow));
    if (device->queue.submitted != before) note_submitted(flow);
    return status;
}

nam_status flow_submit(Flow *flow) {
    TRY(queue_make_room(flow->device));
    TRY(flow_plan(flow));
    return flow_send(flow, flow_encode);
}
