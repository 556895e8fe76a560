/* Turning a scheduled flow into commands, level by level. Here handles become addresses, and each piece of a dispatch
 * gets an argument buffer with its header. The workspace is shared out afresh after each barrier, so the dispatches of
 * a level get separate parts of it; running out adds a barrier. */
#include "flow.h"

#include "abi/checked.h"
#include "runtime/device/profile.h"
#include "runtime/kernel/tuner.h"

#include <string.h>

/* Argument buffers may be write-combined memory, where whole lines, written in order, cross the bus fastest. */
enum { WRITE_COMBINED_BYTES = 64 };

enum { FEWEST_REVERSED_CELLS = 1 << 16 }; /* fewer would all run at once */

typedef struct {
    Flow *flow;
    Device *device;
    uint64_t status; /* the address of the status block */
    uint64_t workspace_used;
    Launch launch; /* the latest dispatch that was not fused, in the form that it runs in */
} Encoder;

static Place place_of(const Flow *flow, const Access *access) {
    return vector_place(flow->uses.at[access->resource].vector, access->begin);
}

static void give_bounds(const nam_descriptor *descriptor, uint32_t slot, const Access *access, uint64_t offset,
                        char *resolved) {
    nam_slot_bounds bounds = {offset - access->begin, access->end - access->begin};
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

static void resolve_arguments(const Flow *flow, const Task *task, const Access *accesses, char *resolved) {
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    memcpy(resolved, flow->data.at + task->data, descriptor->argument_bytes);
    for (uint32_t i = 0; i < descriptor->slots.count; i++) {
        if (accesses[i].resource == NO_USE) continue;
        uint64_t word;
        memcpy(&word, resolved + slots[i].offset, sizeof word);
        uint64_t offset = handle_offset(word);
        if (task->grid.first_cell) offset -= bytes_before_part(&task->grid, &slots[i], resolved);
        if (descriptor->flags & NAM_IS_CHECKED) give_bounds(descriptor, i, &accesses[i], offset, resolved);
        word = place_address(vector_place(flow->uses.at[accesses[i].resource].vector, offset));
        memcpy(resolved + slots[i].offset, &word, sizeof word);
    }
}

static void write_arguments(Flow *flow, const Task *task, Place place) {
    resolve_arguments(flow, task, graph_accesses(&flow->graph, (size_t)(task - flow->graph.tasks.at)),
                      flow->resolved.at);
    memcpy(place_host(place), flow->resolved.at, task->kernel->descriptor->argument_bytes);
}

/* One dispatch for all members. Its workgroups are laid out in rows, since one axis may hold too few. */
static nam_status encode_fused(Flow *flow, const Task *first) {
    Device *device = flow->device;
    const FusedProgram *program = first->fused;
    Place arguments;
    TRY(batch_allocate(device, 0, program->argument_bytes, program->argument_align, &arguments));
    for (uint32_t i = 0; i < program->member_count; i++)
        write_arguments(flow, first + i, place_after(arguments, program->offsets[i]));
    const uint32_t *size = first->grid.size;
    uint64_t cells = grid_volume(size);
    uint64_t count = divide_up(cells / program->width + cells % program->width, program->tile);
    uint64_t rows = divide_up(count, device->adapter.max_tiles[0]);
    uint32_t groups[3] = {(uint32_t)divide_up(count, rows), (uint32_t)rows, 1};
    nam_push_constants push = {.arguments = place_address(arguments), .size = {size[0], size[1], size[2]}};
    device->backend->dispatch(device->state, program->native, &push, groups);
    return NAM_OK;
}

/* A cache holds what a dispatch touched last, so the next one starts there, and runs the other way. */
static uint32_t choose_reversal(const Encoder *encoder, const Task *task) {
    const Adapter *adapter = &encoder->device->adapter;
    KernelCache *kernels = encoder->flow->pool->kernels;
    if ((adapter->abilities & ABILITY_FUSION_THRESHOLDS) && grid_volume(task->grid.size) < FEWEST_REVERSED_CELLS)
        return 0;
    bool reverses = kernels->ran_forwards && (adapter->abilities & ABILITY_REVERSAL) &&
                    !(task->flags & (NAM_SEES_ORDER | NAM_MAY_FAULT | NAM_MAY_PRINT));
    kernels->ran_forwards = !reverses;
    return reverses ? UINT32_MAX : 0;
}

/* The resolved arguments lie in Flow.resolved, after room for the header. */
static nam_status encode_piece(Encoder *encoder, const Task *task, const Piece *piece) {
    Device *device = encoder->device;
    const nam_descriptor *descriptor = task->kernel->descriptor;
    const Program *program = encoder->launch.program;
    const Grid *grid = &encoder->launch.grid;
    nam_push_constants push = {.size = {grid->domain[0], grid->domain[1], grid->domain[2]},
                               .reversal = choose_reversal(encoder, task)};
    nam_header header = {
        .stack_stride = grid->stack_stride, .status = encoder->status, .tag = task->kernel->symbol.tag};
    for (int axis = 0; axis < 3; axis++) header.origin[axis] = grid->first_tile[axis] + piece->origin[axis];
    if (encoder->flow->pool->vectors->cell_heap) cell_heap_describe(encoder->flow->pool->vectors, &header);
    if (program->data) header.constants = place_address(program->data->range->place);
    if (grid->workspace_bytes) {
        uint64_t start = take_workspace(encoder, piece->stack_bytes + piece->scratch_bytes);
        if (piece->stack_bytes) push.stack = start;
        header.scratch = start + piece->stack_bytes;
    }
    Place arguments;
    TRY(batch_allocate(device, sizeof header, descriptor->argument_bytes,
                       max(descriptor->argument_align, WRITE_COMBINED_BYTES), &arguments));
    memcpy(encoder->flow->resolved.at, &header, sizeof header);
    memcpy(place_host(arguments) - sizeof header, encoder->flow->resolved.at,
           sizeof header + descriptor->argument_bytes);
    gather_pushed_words(descriptor, program->variant, encoder->flow->resolved.at + sizeof header, push.words);
    push.arguments = place_address(arguments);
    uint32_t groups[3] = {piece->tiles[0], piece->tiles[1], piece->tiles[2]};
    groups[program->variant->coarse_axis] =
        (uint32_t)divide_up(groups[program->variant->coarse_axis], program->variant->coarse_tiles);
    device->backend->dispatch(device->state, program->native, &push, groups);
    return NAM_OK;
}

/* The estimated time of a task, or of its first or next piece. */
static double seconds_of(const Flow *flow, const Task *task, const Access *accesses) {
    const Adapter *adapter = &flow->device->adapter;
    if (!has_watchdog(adapter) || task->kind == TASK_MARK) return 0;
    if (task->kind != TASK_DISPATCH) return transfer_seconds(accesses->end - accesses->begin);
    const Grid *grid = &task->grid;
    uint64_t cells = saturating_mul(grid_volume(grid->step), grid_volume(grid->tile));
    if (grid->is_paced) cells = min(cells, pace_cells_in_list(&task->kernel->pace, adapter));
    return pace_seconds(&task->kernel->pace, cells);
}

bool flow_fits_one_list(const Flow *flow) {
    double seconds = 0;
    for (size_t i = 0; has_watchdog(&flow->device->adapter) && i < flow->graph.tasks.count; i++) {
        const Task *task = &flow->graph.tasks.at[i];
        if (task->kind == TASK_DISPATCH) pace_update(&task->kernel->pace, flow->device);
        seconds += task->kind == TASK_DISPATCH ? pace_seconds(&task->kernel->pace, grid_volume(task->grid.size))
                                               : seconds_of(flow, task, graph_accesses(&flow->graph, i));
    }
    return seconds < SECONDS_IN_LIST;
}

static void time_cells(Device *device, const Task *task, const uint32_t tiles[3], const uint32_t tile[3]) {
    if (has_watchdog(&device->adapter))
        pace_note_cells(&task->kernel->pace, device, grid_volume(tiles) * grid_volume(tile));
}

static nam_status encode_pieces(Encoder *encoder, const Task *task) {
    const Grid *grid = &encoder->launch.grid;
    Piece piece = grid_first_piece(grid);
    for (;;) {
        TRY(encode_piece(encoder, task, &piece));
        time_cells(encoder->device, task, piece.tiles, grid->tile);
        if (!grid_next_piece(grid, &piece)) return NAM_OK;
        TRY(batch_pace(encoder->device, seconds_of(encoder->flow, task, NULL)));
    }
}

static nam_status encode_timed(Encoder *encoder, const Task *task, uint32_t slot) {
    Device *device = encoder->device;
    barrier(encoder);
    TRY(device->backend->mark(device->state, slot));
    TRY(encode_pieces(encoder, task));
    barrier(encoder);
    return device->backend->mark(device->state, slot + 1);
}

static nam_status encode_dispatch(Encoder *encoder, const Task *task, const Access *accesses) {
    Flow *flow = encoder->flow;
    Device *device = encoder->device;
    if (task->role != ROLE_ALONE) {
        flow->pool->kernels->ran_forwards = true;
        time_cells(device, task, task->grid.tiles, task->grid.tile);
        return task->role == ROLE_FIRST ? encode_fused(flow, task) : NAM_OK;
    }
    char *arguments = flow->resolved.at + sizeof(nam_header);
    resolve_arguments(flow, task, accesses, arguments);
    Launch *launch = &encoder->launch;
    *launch = (Launch){task->kernel, task->program, task->grid, task->slots, arguments};
    if (task->grid.is_paced)
        grid_limit_pieces(&launch->grid, &device->adapter, pace_cells_in_list(&task->kernel->pace, &device->adapter));
    Advice advice = tuner_advise(flow->pool->kernels, launch, !device->queue.is_encoding_reusable);
    flow->is_being_tuned |= advice.is_unsettled;
    return advice.is_timed ? encode_timed(encoder, task, advice.slot) : encode_pieces(encoder, task);
}

/* A mark whose slot a later one has taken is no longer valid, and is left out. */
static nam_status encode_mark(const FlowPool *pool, uint64_t number) {
    const Device *device = pool->device;
    uint32_t slot = number % USER_MARKS;
    return pool->marks[slot].number == number ? device->backend->mark(device->state, slot) : NAM_OK;
}

static nam_status encode_task(Encoder *encoder, const Task *task, const Access *accesses) {
    const Flow *flow = encoder->flow;
    Device *device = encoder->device;
    switch (task->kind) {
    case TASK_DISPATCH: return encode_dispatch(encoder, task, accesses);
    case TASK_MARK: return encode_mark(flow->pool, task->mark_number);
    case TASK_FILL:
        return batch_fill(device, place_of(flow, accesses), accesses->end - accesses->begin, flow->data.at + task->data,
                          task->element_size);
    case TASK_COPY:
        if (place_of(flow, accesses).memory->host) device->queue.for_host = true;
        device->backend->copy(device->state, place_of(flow, accesses), place_of(flow, accesses + 1),
                              accesses->end - accesses->begin);
    }
    return NAM_OK;
}

static bool has_commands_to_time(const Task *task) {
    return task->kind == TASK_DISPATCH ? task->role != ROLE_ABSORBED : task->kind != TASK_MARK;
}

static nam_status encode_profiled(Encoder *encoder, const Task *task, const Step *step, bool follows_barrier) {
    const Access *accesses = encoder->flow->graph.schedule.accesses.at + step->first_access;
    Work work = {task->kind == TASK_COPY ? "nam_copy" : "nam_fill", .follows_barrier = follows_barrier};
    if (task->kind == TASK_DISPATCH)
        work = (Work){task->kernel->name,    task->kernel->symbol.tag, 0, task->grid.size, task->grid.tile,
                      task->program->native, follows_barrier};
    for (const Access *access = accesses; access < accesses + step->access_count; access++)
        work.bytes += (access->end - access->begin) * (uint64_t)__builtin_popcount(access->mode);
    if (task->kind == TASK_DISPATCH && task->role == ROLE_FIRST) {
        work.name = task->fused->name;
        work.program = task->fused->native;
        work.bytes = grid_volume(task->grid.size) * task->fused->traffic;
    }
    TRY(profile_before(encoder->device));
    TRY(encode_task(encoder, task, accesses));
    if (task->kind == TASK_DISPATCH && task->role == ROLE_ALONE) {
        work.tile = encoder->launch.grid.tile;
        work.program = encoder->launch.program->native;
    }
    return profile_after(encoder->device, &work);
}

static nam_status add_status(const Flow *flow, uint64_t *address) {
    Device *device = flow->device;
    nam_status_block block = {.print_capacity = flow->nam_flags & NAM_MAY_PRINT ? (uint32_t)device->print_bytes : 0};
    if ((flow->nam_flags & NAM_IS_CHECKED) && (flow->nam_flags & (NAM_READS_STORED | NAM_WRITES_STORED)))
        TRY(list_valid_ranges(flow->pool->kernels, &block));
    return batch_add_status(device, &block, address);
}

nam_status flow_encode(Flow *flow) {
    Device *device = flow->device;
    const Schedule *schedule = &flow->graph.schedule;
    Encoder encoder = {.flow = flow, .device = device};
    if (flow->nam_flags & (NAM_MAY_FAULT | NAM_MAY_PRINT | NAM_USES_HEAP)) TRY(add_status(flow, &encoder.status));
    uint32_t level = 1;
    flow->is_being_tuned = false;
    for (size_t i = 0; i < schedule->order.count; i++) {
        uint32_t index = schedule->order.at[i];
        const Step *step = &schedule->steps.at[index];
        const Task *task = &flow->graph.tasks.at[index];
        const Access *accesses = graph_accesses(&flow->graph, index);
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
