/* The cost of a dispatch that reads four small globals, beside one that takes the same values as arguments. */
#include "dispatch.h"
#include "workload.h"

static uint32_t factor, addend, mask, turn;

static NAM void with_arguments(const nam_space *space, nam_slice(uint32_t) from, uint32_t *to, uint32_t its_factor,
                               uint32_t its_addend, uint32_t its_mask, uint32_t its_turn) {
    *to = (from.ptr[(space->x + its_turn) % CELLS] * its_factor + its_addend) ^ its_mask;
}

static NAM void with_globals(const nam_space *space, nam_slice(uint32_t) from, uint32_t *to) {
    *to = (from.ptr[(space->x + turn) % CELLS] * factor + addend) ^ mask;
}

static void pass_arguments(const job *work, const uint32_t *from, uint32_t *to) {
    nam_slice(uint32_t) row = {from, CELLS};
    nam_run(work->queue, with_arguments, nam_gpu_x(CELLS), row, to, factor, addend, mask, turn);
}

static void leave_in_globals(const job *work, const uint32_t *from, uint32_t *to) {
    nam_slice(uint32_t) row = {from, CELLS};
    nam_run(work->queue, with_globals, nam_gpu_x(CELLS), row, to);
}

static void direct_step(const job *work, const uint32_t *from, uint32_t *to) {
    for (size_t i = 0; i < CELLS; i++) with_globals(POINT(i), (nam_slice(uint32_t)){from, CELLS}, to + i);
}

static void pose(problem *task) {
    task->width = CELLS;
    add_random_integers(task, FIRST, ELEMENT_UINT32, CELLS);
    add_buffer(task, ROWS, ROLE_OUTPUT, ELEMENT_UINT32, (size_t)DISPATCHES * CELLS);
    factor = random_bits(task), addend = random_bits(task), mask = random_bits(task), turn = random_bits(task);
}

static void record_arguments(const job *work) { fill_rows(work, pass_arguments, false); }
static void record_globals(const job *work) { fill_rows(work, leave_in_globals, false); }
static void direct(const job *work) { fill_rows(work, direct_step, false); }

WORKLOAD(four_arguments, .pose = pose, .record = record_arguments, .direct = direct, .dispatches = DISPATCHES);
WORKLOAD(four_globals, .pose = pose, .record = record_globals, .direct = direct, .dispatches = DISPATCHES);
