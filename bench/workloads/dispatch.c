/* The cost of a dispatch, with a nam that does next to nothing: in a chain, side by side, and one at a time.
 *
 * Each cell reads its neighbour's element, so that dependent dispatches cannot be merged. */
#include "dispatch.h"
#include "workload.h"

static NAM void step(const nam_space *space, nam_slice(uint32_t) from, uint32_t *to) {
    *to = from.ptr[(space->x + 1) % CELLS] + 1;
}

static void record_step(const job *work, const uint32_t *from, uint32_t *to) {
    nam_slice(uint32_t) row = {from, CELLS};
    nam_run(work->queue, step, nam_gpu_x(CELLS), row, to);
}

static void direct_step(const job *work, const uint32_t *from, uint32_t *to) {
    for (size_t i = 0; i < CELLS; i++) step(POINT(i), (nam_slice(uint32_t)){from, CELLS}, to + i);
}

static void pose_rows(problem *task, size_t rows) {
    task->width = CELLS;
    add_random_integers(task, FIRST, ELEMENT_UINT32, CELLS);
    add_buffer(task, ROWS, ROLE_OUTPUT, ELEMENT_UINT32, rows * CELLS);
}

static void pose_one(problem *task) { pose_rows(task, 1); }
static void pose_many(problem *task) { pose_rows(task, DISPATCHES); }

static void record_chained(const job *work) { fill_rows(work, record_step, true); }
static void record_apart(const job *work) { fill_rows(work, record_step, false); }

/* The first launch on a job's buffers records the chain, and every launch runs it. */
static void replay_chained(const job *work) {
    static nam_replay *replay;
    static const void *rows;
    if (rows != work->data[ROWS]) {
        job recording = *work;
        recording.queue = nam_flow_begin(nam_flow_device(work->queue));
        record_chained(&recording);
        nam_replay_free(replay);
        replay = nam_flow_keep(recording.queue);
        rows = work->data[ROWS];
    }
    nam_replay_run(replay);
}

static void direct_chained(const job *work) { fill_rows(work, direct_step, true); }
static void direct_apart(const job *work) { fill_rows(work, direct_step, false); }

WORKLOAD(dependent, .pose = pose_many, .record = record_chained, .direct = direct_chained, .dispatches = DISPATCHES);
WORKLOAD(replayed, .pose = pose_many, .record = replay_chained, .direct = direct_chained, .dispatches = DISPATCHES);
WORKLOAD(independent, .pose = pose_many, .record = record_apart, .direct = direct_apart, .dispatches = DISPATCHES);
WORKLOAD(round_trip, .pose = pose_one, .record = record_apart, .direct = direct_apart, .dispatches = 1);
