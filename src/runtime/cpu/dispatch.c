/* Cuts units into the rows that an executor takes, and takes a tile's rows from barrier to barrier. */
#include "dispatch.h"

#include "abi/checked.h"
#include "combine.h"
#include "contest.h"
#include "host.h"
#include "non_temporal.h"
#include "private_counters.h"
#include "races.h"

#include <setjmp.h>
#include <string.h>

enum { STRIP_CELLS = 512, MIN_STRIP_TILES = 8 };

/* A unit is NAM_EXECUTOR_WIDEST cells only if each thread then has this many units. */
enum { MIN_WIDE_UNITS = 16 };

typedef struct {
    nam_row row; /* first, so that `fail` finds the rest */
    const CpuProgram *program;
    const nam_executor *executor; /* the program's, or its rival */
    char *memory;
    uint64_t unit_cells, frame_step;
    LineAlignment alignment;
    uint64_t origin[3], extent[3]; /* of the cells in bounds, in this piece of the space */
    uint64_t begin, end;           /* its units */
    jmp_buf *escape;
} Run;

static bool has_flag(const CpuProgram *program, uint64_t flag) { return program->executor.flags & flag; }

static bool detects_races(const CpuProgram *program) { return program->descriptor->flags & NAM_DETECTS_RACES; }

static uint64_t row_frame_bytes(const CpuProgram *program, const nam_executor *executor) {
    uint64_t cells = has_flag(program, NAM_EXECUTOR_WHOLE_TILES) ? program->tile[0] : 1;
    return divide_up(cells, executor->lanes) * executor->frame_bytes;
}

/* Returns the offset of so many more bytes in each thread's memory. */
static uint64_t reserve(CpuProgram *program, uint64_t bytes) {
    uint64_t offset = program->thread_bytes;
    program->thread_bytes += align_up(bytes, NAM_EXECUTOR_ALIGN);
    return offset;
}

void program_lay_out(CpuProgram *program, const nam_executor *executor, const nam_executor *rival,
                     const ProgramRequest *request) {
    const uint32_t *tile = &request->constants[NAM_SPEC_TILE_X];
    *program = (CpuProgram){*executor, rival, {tile[0], tile[1], tile[2]}, .descriptor = request->descriptor};
    const nam_executor *other = rival ?: executor;
    bool keeps_tile = has_flag(program, NAM_EXECUTOR_WHOLE_TILES);
    uint64_t rows = keeps_tile ? (uint64_t)tile[1] * tile[2] : 1, row_cells = keeps_tile ? tile[0] : 1;
    uint64_t factor = request->descriptor->flags & NAM_IS_CHECKED ? NAM_CHECKED_STACK_FACTOR : 1;
    if (has_flag(program, NAM_EXECUTOR_GROWS_STACK | NAM_EXECUTOR_RECURSES))
        program->stack_bytes = align_up(request->stack_bytes * factor, NAM_STACK_ALIGN);
    reserve(program, max(executor->tile_bytes, other->tile_bytes));
    program->frames_offset =
        reserve(program, rows * max(row_frame_bytes(program, executor), row_frame_bytes(program, other)));
    program->stacks_offset =
        reserve(program, has_flag(program, NAM_EXECUTOR_GROWS_STACK) ? rows * row_cells * program->stack_bytes : 0);
    program->contest_offset = reserve(program, rival ? sizeof(Contest) : 0);
    program->log_offset = reserve(program, executor->apply ? update_log_bytes() : 0);
    program->counters_offset =
        reserve(program, has_flag(program, NAM_EXECUTOR_ONLY_COUNTS) ? private_counters_bytes(program->descriptor) : 0);
}

static const nam_header *header_before(const char *arguments) { return (const nam_header *)arguments - 1; }

static uint64_t first_cell(const Dispatch *dispatch, int axis) {
    return (uint64_t)header_before(dispatch->arguments)->origin[axis] * dispatch->program->tile[axis];
}

static uint64_t cells_in_bounds(const Dispatch *dispatch, int axis) {
    return min((uint64_t)dispatch->tiles[axis] * dispatch->program->tile[axis],
               dispatch->size[axis] - first_cell(dispatch, axis));
}

uint64_t space_cells(const Dispatch *dispatch) {
    return saturating_mul((uint64_t)dispatch->size[0] * dispatch->size[1], dispatch->size[2]);
}

uint64_t dispatch_cells(const Dispatch *dispatch) {
    return cells_in_bounds(dispatch, 0) * cells_in_bounds(dispatch, 1) * cells_in_bounds(dispatch, 2);
}

ByteRange dispatch_slot_range(const Dispatch *dispatch, const nam_slot *slot) {
    uint64_t address, count = slot->extent == NAM_EXTENT_CELLS ? space_cells(dispatch) : 1;
    memcpy(&address, dispatch->arguments + slot->offset, sizeof address);
    if (slot->extent == NAM_EXTENT_SLICE)
        memcpy(&count, dispatch->arguments + slot->offset + sizeof address, sizeof count);
    return (ByteRange){address, count * slot->element_size};
}

void dispatch_plan(Dispatch *dispatch, unsigned threads, uint64_t cache_bytes) {
    const CpuProgram *program = dispatch->program;
    bool is_large = dispatch_cells(dispatch) >= (uint64_t)threads * MIN_WIDE_UNITS * NAM_EXECUTOR_WIDEST;
    dispatch->unit_cells =
        is_large && program->executor.lanes > 1 ? NAM_EXECUTOR_WIDEST : (uint32_t)program->executor.lanes;
    dispatch->has_private_counters = private_counters_pay(dispatch, threads);
    dispatch->streams = non_temporal_stores_pay(dispatch, cache_bytes);
}

bool dispatch_bypasses_locks(const Dispatch *dispatch) {
    const CpuProgram *program = dispatch->program;
    if (program->executor.apply) return dispatch->has_private_counters;
    EACH_SLOT(slot, program->descriptor)
        if (slot->flags & NAM_SLOT_ATOMIC) return true;
    return program->descriptor->flags & NAM_WRITES_STORED;
}

static uint64_t count_units(const Dispatch *dispatch) {
    if (has_flag(dispatch->program, NAM_EXECUTOR_SEES_TILES))
        return (uint64_t)dispatch->tiles[0] * dispatch->tiles[1] * dispatch->tiles[2];
    return divide_up(cells_in_bounds(dispatch, 0), dispatch->unit_cells) * cells_in_bounds(dispatch, 1) *
           cells_in_bounds(dispatch, 2);
}

uint64_t dispatch_units(const Dispatch *dispatch) {
    return detects_races(dispatch->program) ? 1 : count_units(dispatch);
}

uint64_t dispatch_cost(const Dispatch *dispatch) {
    const CpuProgram *program = dispatch->program;
    uint64_t cost = program->executor.steps ? program->executor.steps : UINT64_MAX;
    for (int axis = 0; axis < 3; axis++)
        cost = saturating_mul(cost, has_flag(program, NAM_EXECUTOR_WHOLE_TILES)
                                        ? (uint64_t)dispatch->tiles[axis] * program->tile[axis]
                                        : cells_in_bounds(dispatch, axis));
    return cost;
}

static void fail(const nam_row *row, uint32_t site, uint64_t index) {
    const nam_header *header = header_before(row->arguments);
    nam_status_block *status = (nam_status_block *)(uintptr_t)header->status;
    if (status && !__atomic_exchange_n(&status->fault.claimed, 1, __ATOMIC_RELAXED)) {
        status->fault.tag = header->tag;
        status->fault.site = site;
        for (int axis = 0; axis < 3; axis++) status->fault.cell[axis] = row->position[axis] + (axis ? 0 : index);
    }
    _longjmp(*((const Run *)row)->escape, 1);
}

/* Peels off the cells before the first whole cache line, so that the rest can use non-temporal stores. */
static void peel_to_line_start(Run *run) {
    nam_row *row = &run->row;
    uint64_t index = row->position[0] + (row->position[1] + row->position[2] * row->size[1]) * row->size[0];
    uint64_t peeled = (run->alignment.phase - index) & (run->alignment.period - 1), count = row->count;
    if (!peeled || peeled >= count) return;
    row->count = peeled;
    run->executor->run(row);
    row->position[0] += peeled;
    row->count = count - peeled;
}

static void run_gangs(Run *run, uint64_t begin, uint64_t end) {
    nam_row *row = &run->row;
    uint64_t in_row = divide_up(run->extent[0], run->unit_cells);
    uint64_t unit = begin % in_row, y = begin / in_row % run->extent[1], z = begin / in_row / run->extent[1];
    for (uint64_t left = end - begin; left; unit = 0) {
        uint64_t units = min(left, in_row - unit), x = unit * run->unit_cells;
        row->position[0] = run->origin[0] + x;
        row->position[1] = run->origin[1] + y;
        row->position[2] = run->origin[2] + z;
        row->count = min(units * run->unit_cells, run->extent[0] - x);
        if (row->streams) peel_to_line_start(run);
        run->executor->run(row);
        left -= units;
        if (++y == run->extent[1]) y = 0, z++;
    }
}

static void run_rows(Run *run, const uint64_t box[3]) {
    const CpuProgram *program = run->program;
    nam_row *row = &run->row;
    void (*run_row)(nam_row *) = run->executor->run;
    uint64_t keeps_tile = has_flag(program, NAM_EXECUTOR_WHOLE_TILES), top = row->tile[1] * row->tile_size[1];
    uint64_t frame_step = run->frame_step, stack_step = (keeps_tile && has_flag(program, NAM_EXECUTOR_GROWS_STACK)) *
                                                        row->count * program->stack_bytes;
    row->frames = run->memory + program->frames_offset;
    row->stacks = run->memory + program->stacks_offset;
    for (uint64_t z = 0; z < box[2]; z++) {
        row->cell[2] = z;
        row->position[2] = row->tile[2] * row->tile_size[2] + z;
        for (uint64_t y = 0; y < box[1]; y++) {
            row->cell[1] = y;
            row->position[1] = top + y;
            run_row(row);
            row->frames += frame_step;
            if (stack_step) row->stacks += stack_step;
        }
    }
}

static void run_tile(Run *run) {
    nam_row *row = &run->row;
    uint64_t box[3];
    for (int axis = 0; axis < 3; axis++) {
        uint64_t in_bounds = row->size[axis] - row->tile[axis] * row->tile_size[axis];
        box[axis] = has_flag(run->program, NAM_EXECUTOR_WHOLE_TILES) ? row->tile_size[axis]
                                                                     : min(row->tile_size[axis], in_bounds);
    }
    row->count = box[0];
    row->position[0] = row->tile[0] * row->tile_size[0];
    do {
        row->waiting = 0;
        run_rows(run, box);
        if (row->waiting == NAM_AT_BARRIER && (run->executor->flags & NAM_EXECUTOR_COMBINES))
            combine_if_requested(row->tile_memory, box[0] * box[1] * box[2], run->executor->flags & NAM_EXECUTOR_SCANS);
        row->resumes = row->waiting;
    } while (row->waiting);
}

/* Collective tiles often multiply blocks of matrices. In vertical strips, rows and columns both stay in the caches. */
static uint32_t strip_width(const Run *run) {
    const CpuProgram *program = run->program;
    bool has_strips = has_flag(program, NAM_EXECUTOR_WHOLE_TILES) && program->executor.lanes > 1;
    return (uint32_t)min(has_strips ? max(STRIP_CELLS / program->tile[0], MIN_STRIP_TILES) : UINT32_MAX,
                         run->row.tile_count[0]);
}

/* A piece of a space has at most 2^31 cells. */
static void run_tiles(Run *run, uint64_t begin, uint64_t end) {
    nam_row *row = &run->row;
    const uint32_t *origin = header_before(row->arguments)->origin;
    uint32_t across = (uint32_t)row->tile_count[0], down = (uint32_t)row->tile_count[1], widest = strip_width(run);
    for (uint32_t unit = (uint32_t)begin; unit < end;) {
        uint32_t in_plane = unit % (across * down), left = in_plane / (widest * down) * widest;
        uint32_t width = (uint32_t)min(widest, across - left), in_strip = in_plane - left * down;
        row->tile[1] = origin[1] + in_strip / width;
        row->tile[2] = origin[2] + unit / (across * down);
        for (uint32_t x = in_strip % width; x < width && unit < end; x++, unit++) {
            row->tile[0] = origin[0] + left + x;
            run_tile(run);
        }
    }
}

static void run_with(Run *run, const nam_executor *executor, uint64_t begin, uint64_t end) {
    run->executor = executor;
    run->frame_step = has_flag(run->program, NAM_EXECUTOR_WHOLE_TILES) ? row_frame_bytes(run->program, executor) : 0;
    (has_flag(run->program, NAM_EXECUTOR_SEES_TILES) ? run_tiles : run_gangs)(run, begin, end);
}

static void run_contest(Run *run, uint64_t begin, uint64_t end) {
    const CpuProgram *program = run->program;
    Contest *contest = (Contest *)(run->memory + program->contest_offset);
    bool favours_rival = has_flag(program, NAM_EXECUTOR_LIKELY_LOSES);
    double start = seconds_now();
    while (begin < end) {
        Turn turn = contest_next_turn(contest, end - begin);
        run_with(run, turn.is_favourites == favours_rival ? program->rival : &program->executor, begin,
                 begin + turn.units);
        double now = seconds_now();
        contest_record(contest, turn, now - start);
        start = now;
        begin += turn.units;
    }
}

static void run_until_failure(Run *run) {
    if (_setjmp(*run->escape)) return;
    if (run->program->rival)
        run_contest(run, run->begin, run->end);
    else
        run_with(run, &run->program->executor, run->begin, run->end);
}

static void run_and_update(void *argument) {
    Run *run = argument;
    run_until_failure(run);
    if (run->row.log) update_log_close(run->row.log);
}

static void run_guarded(Run *run, CrashRecord *crash) {
    int number = crashes_guard(run_and_update, run);
    if (!number) return;
    if (run->row.log) update_log_abandon(run->row.log);
    crash_record(crash, number, header_before(run->row.arguments)->tag);
}

static char *memory_of(const CpuProgram *program, unsigned thread) {
    return program->memory + NAM_EXECUTOR_MARGIN + thread * program->thread_bytes;
}

static PrivateCounters *counters_of(const CpuProgram *program, unsigned thread) {
    return (PrivateCounters *)(memory_of(program, thread) + program->counters_offset);
}

static void run_units(const Dispatch *dispatch, uint64_t begin, uint64_t end, unsigned thread) {
    const CpuProgram *program = dispatch->program;
    char *memory = memory_of(program, thread);
    jmp_buf escape;
    Run run = {.row = {.arguments = dispatch->has_private_counters
                                        ? private_counters_open(counters_of(program, thread), dispatch)
                                        : dispatch->arguments,
                       .tile_memory = memory,
                       .frames = memory + program->frames_offset,
                       .stacks = memory + program->stacks_offset,
                       .stack_bytes = program->stack_bytes,
                       .fail = fail,
                       .has_private_counters = dispatch->has_private_counters,
                       .streams = dispatch->streams},
               .program = program,
               .memory = memory,
               .unit_cells = dispatch->unit_cells,
               .begin = begin,
               .end = end,
               .escape = &escape};
    for (int axis = 0; axis < 3; axis++) {
        run.row.size[axis] = dispatch->size[axis];
        run.row.tile_size[axis] = program->tile[axis];
        run.row.tile_count[axis] = dispatch->tiles[axis];
        run.origin[axis] = first_cell(dispatch, axis);
        run.extent[axis] = cells_in_bounds(dispatch, axis);
    }
    if (dispatch->streams) run.alignment = line_alignment_of(dispatch);
    if (has_flag(program, NAM_EXECUTOR_RECURSES)) run.row.stack_floor = host_stack_floor();
    if (program->executor.apply)
        run.row.log = update_log_open(memory + program->log_offset, &program->executor, dispatch->locks);
    dispatch->crash ? run_guarded(&run, dispatch->crash) : run_and_update(&run);
    if (dispatch->streams) host_finish_streaming();
}

void dispatch_run(const Dispatch *dispatch, uint64_t begin, uint64_t end, unsigned thread) {
    const CpuProgram *program = dispatch->program;
    if (!detects_races(program)) return run_units(dispatch, begin, end, thread);
    watch_begin((Watched){program->descriptor, header_before(dispatch->arguments), dispatch->size, program->tile});
    run_units(dispatch, 0, count_units(dispatch), thread);
    watch_end();
}

void dispatch_finish(const Dispatch *dispatch, unsigned threads) {
    for (unsigned thread = 0; dispatch->has_private_counters && thread < threads; thread++)
        private_counters_close(counters_of(dispatch->program, thread));
}
