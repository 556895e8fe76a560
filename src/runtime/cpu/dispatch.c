/* Cuts units into the rows that an executor takes, and takes a tile's rows from barrier to barrier. */
#include "dispatch.h"

#include "../checked/races.h"
#include "abi/checked.h"

#include <setjmp.h>

typedef struct {
    nam_row row; /* first, so that `fail` finds the rest */
    const CpuProgram *program;
    char *memory;
    uint64_t origin[3], extent[3]; /* of the cells in bounds, in this piece of the space */
    jmp_buf *escape;
} Run;

static bool has_flag(const CpuProgram *program, uint64_t flag) { return program->executor.flags & flag; }

void program_lay_out(CpuProgram *program, const nam_executor *executor, const ProgramRequest *request) {
    const uint32_t *tile = &request->constants[NAM_SPEC_TILE_X];
    *program = (CpuProgram){.executor = *executor, .tile = {tile[0], tile[1], tile[2]}};
    if (request->descriptor->flags & NAM_IS_WATCHING) program->watched = request->descriptor;
    bool keeps_tile = has_flag(program, NAM_EXECUTOR_WHOLE_TILES);
    uint64_t rows = keeps_tile ? (uint64_t)tile[1] * tile[2] : 1, row_cells = keeps_tile ? tile[0] : 1;
    uint64_t factor = request->descriptor->flags & NAM_IS_CHECKED ? NAM_CHECKED_STACK_FACTOR : 1;
    if (has_flag(program, NAM_EXECUTOR_GROWS_STACK))
        program->stack_bytes = align_up(request->stack_bytes * factor, NAM_STACK_ALIGN);
    program->row_frame_bytes = divide_up(row_cells, executor->lanes) * executor->frame_bytes;
    program->frames_offset = align_up(executor->tile_bytes, NAM_EXECUTOR_ALIGN);
    program->stacks_offset = align_up(program->frames_offset + rows * program->row_frame_bytes, NAM_EXECUTOR_ALIGN);
    program->thread_bytes =
        align_up(program->stacks_offset + rows * row_cells * program->stack_bytes, NAM_EXECUTOR_ALIGN);
}

static const nam_header *header_before(const char *arena) { return (const nam_header *)arena - 1; }

static uint64_t first_cell(const Dispatch *dispatch, int axis) {
    return (uint64_t)header_before(dispatch->arena)->origin[axis] * dispatch->program->tile[axis];
}

static uint64_t cells_in_bounds(const Dispatch *dispatch, int axis) {
    return least((uint64_t)dispatch->tiles[axis] * dispatch->program->tile[axis],
                 dispatch->size[axis] - first_cell(dispatch, axis));
}

static uint64_t count_units(const Dispatch *dispatch) {
    if (has_flag(dispatch->program, NAM_EXECUTOR_SEES_TILES))
        return (uint64_t)dispatch->tiles[0] * dispatch->tiles[1] * dispatch->tiles[2];
    return divide_up(cells_in_bounds(dispatch, 0), dispatch->program->executor.lanes) * cells_in_bounds(dispatch, 1) *
           cells_in_bounds(dispatch, 2);
}

uint64_t dispatch_units(const Dispatch *dispatch) { return dispatch->program->watched ? 1 : count_units(dispatch); }

uint64_t dispatch_cost(const Dispatch *dispatch) {
    const CpuProgram *program = dispatch->program;
    uint64_t cost = program->executor.steps ? program->executor.steps : UINT64_MAX;
    for (int axis = 0; axis < 3; axis++)
        cost = times(cost, has_flag(program, NAM_EXECUTOR_WHOLE_TILES)
                               ? (uint64_t)dispatch->tiles[axis] * program->tile[axis]
                               : cells_in_bounds(dispatch, axis));
    return cost;
}

static void fail(const nam_row *row, uint32_t site, uint64_t index) {
    const nam_header *header = header_before(row->arena);
    nam_status_block *status = (nam_status_block *)(uintptr_t)header->status;
    if (status && !__atomic_exchange_n(&status->fault.claimed, 1, __ATOMIC_RELAXED)) {
        status->fault.tag = header->tag;
        status->fault.site = site;
        for (int axis = 0; axis < 3; axis++) status->fault.cell[axis] = row->position[axis] + (axis ? 0 : index);
    }
    _longjmp(*((const Run *)row)->escape, 1);
}

static void run_gangs(Run *run, uint64_t begin, uint64_t end) {
    nam_row *row = &run->row;
    uint64_t lanes = run->program->executor.lanes, in_row = divide_up(run->extent[0], lanes);
    uint64_t gang = begin % in_row, y = begin / in_row % run->extent[1], z = begin / in_row / run->extent[1];
    for (uint64_t left = end - begin; left; gang = 0) {
        uint64_t gangs = least(left, in_row - gang);
        row->position[0] = run->origin[0] + gang * lanes;
        row->position[1] = run->origin[1] + y;
        row->position[2] = run->origin[2] + z;
        row->count = least(gangs * lanes, run->extent[0] - gang * lanes);
        run->program->executor.run(row);
        left -= gangs;
        if (++y == run->extent[1]) y = 0, z++;
    }
}

static void run_rows(Run *run, const uint64_t box[3]) {
    const CpuProgram *program = run->program;
    nam_row *row = &run->row;
    bool keeps_tile = has_flag(program, NAM_EXECUTOR_WHOLE_TILES);
    row->frames = run->memory + program->frames_offset;
    row->stacks = run->memory + program->stacks_offset;
    for (row->cell[2] = 0; row->cell[2] < box[2]; row->cell[2]++) {
        row->position[2] = row->tile[2] * row->tile_size[2] + row->cell[2];
        for (row->cell[1] = 0; row->cell[1] < box[1]; row->cell[1]++) {
            row->position[1] = row->tile[1] * row->tile_size[1] + row->cell[1];
            program->executor.run(row);
            if (!keeps_tile) continue;
            row->frames += program->row_frame_bytes;
            row->stacks += row->count * program->stack_bytes;
        }
    }
}

static void run_tile(Run *run) {
    nam_row *row = &run->row;
    uint64_t box[3];
    for (int axis = 0; axis < 3; axis++) {
        uint64_t in_bounds = row->size[axis] - row->tile[axis] * row->tile_size[axis];
        box[axis] = has_flag(run->program, NAM_EXECUTOR_WHOLE_TILES) ? row->tile_size[axis]
                                                                     : least(row->tile_size[axis], in_bounds);
    }
    row->count = box[0];
    row->position[0] = row->tile[0] * row->tile_size[0];
    do {
        row->waiting = 0;
        run_rows(run, box);
        row->resumes = row->waiting;
    } while (row->waiting);
}

static void run_tiles(Run *run, uint64_t begin, uint64_t end) {
    nam_row *row = &run->row;
    for (uint64_t unit = begin; unit < end; unit++) {
        uint32_t rest = (uint32_t)unit; /* a piece has at most 2^31 cells */
        for (int axis = 0; axis < 3; axis++) {
            row->tile[axis] = header_before(row->arena)->origin[axis] + rest % (uint32_t)row->tile_count[axis];
            rest /= (uint32_t)row->tile_count[axis];
        }
        run_tile(run);
    }
}

static void run_until_failure(Run *run, uint64_t begin, uint64_t end) {
    if (_setjmp(*run->escape)) return;
    (has_flag(run->program, NAM_EXECUTOR_SEES_TILES) ? run_tiles : run_gangs)(run, begin, end);
}

static void run_units(const Dispatch *dispatch, uint64_t begin, uint64_t end, unsigned thread) {
    const CpuProgram *program = dispatch->program;
    char *memory = program->memory + NAM_EXECUTOR_MARGIN + thread * program->thread_bytes;
    jmp_buf escape;
    Run run = {.row = {.arena = dispatch->arena,
                       .tile_memory = memory,
                       .frames = memory + program->frames_offset,
                       .stacks = memory + program->stacks_offset,
                       .stack_bytes = program->stack_bytes,
                       .fail = fail},
               .program = program,
               .memory = memory,
               .escape = &escape};
    for (int axis = 0; axis < 3; axis++) {
        run.row.size[axis] = dispatch->size[axis];
        run.row.tile_size[axis] = program->tile[axis];
        run.row.tile_count[axis] = dispatch->tiles[axis];
        run.origin[axis] = first_cell(dispatch, axis);
        run.extent[axis] = cells_in_bounds(dispatch, axis);
    }
    run_until_failure(&run, begin, end);
}

void dispatch_run(const Dispatch *dispatch, uint64_t begin, uint64_t end, unsigned thread) {
    const CpuProgram *program = dispatch->program;
    if (!program->watched) return run_units(dispatch, begin, end, thread);
    watch_begin((Watched){program->watched, header_before(dispatch->arena), dispatch->size, program->tile});
    run_units(dispatch, 0, count_units(dispatch), thread);
    watch_end();
}
