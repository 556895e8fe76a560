/* Parallel regions, and the constructs that choose or join their threads. Only a region that no other encloses has more
 * than one thread, and those are the first cells of the tile. */
#include "device/openmp/openmp.h"

#include <nam/space.h>

enum { DEFAULT_ALLOCATOR = 1 };

/* Without threads each cell is a team, whatever the tile. */
void __nam_omp_start(const nam_space *space, const nam_omp_context *context, uint32_t has_threads) {
    self.cell = has_threads ? (uint32_t)space->cell_x : 0;
    self.cells = has_threads ? (uint32_t)space->tile_size_x : 1;
    self.tile = (uint32_t)(has_threads ? space->tile_x : space->x);
    self.tiles = (uint32_t)space->size_x / self.cells;
    self.thread_limit = context->thread_limit;
    self.device_number = context->device_number;
    self.device_count = context->device_count;
    self.task = (Task){.threads = 1,
                       .active_threads = 1,
                       .wanted_threads = self.cells,
                       .max_active_levels = 1,
                       .schedule = STATIC_SCHEDULE,
                       .default_device = context->device_number,
                       .allocator = DEFAULT_ALLOCATOR};
}

uint32_t __nam_omp_cell(void) { return self.cell; }
uint32_t __nam_omp_cells(void) { return self.cells; }
uint32_t __nam_omp_tile(void) { return self.tile; }
uint32_t __nam_omp_threads(void) { return self.task.threads; }

void __nam_omp_begin_serial(Task *saved) {
    *saved = self.task;
    self.task.thread = 0;
    self.task.threads = 1;
    self.task.level++;
    self.task.is_explicit = self.task.is_final = false;
}

/* Returns whether the cell is one of the region's threads. `is_over` is NULL unless the region ends with
 * __nam_omp_join_team. */
uint32_t __nam_omp_begin_team(Task *saved, uint32_t wanted, uint32_t *is_over) {
    __nam_omp_begin_serial(saved);
    if (!wanted) wanted = self.task.wanted_threads;
    if (!self.task.max_active_levels) wanted = 1;
    uint32_t threads = wanted >= self.cells ? self.cells : wanted;
    if (is_over && self.cell == 0) *is_over = false;
    self.task.has_idle_cells = is_over != NULL;
    self.task.thread = self.task.active_thread = self.cell;
    self.task.threads = self.task.active_threads = threads;
    self.task.active_level = threads > 1 ? self.task.level : 0;
    return (threads == self.cells) | (self.cell < threads);
}

/* A barrier is for the whole tile, so cells that are no threads of a region pass barriers here until its threads join
 * them. Barriers come in pairs, and the flag is read only within a pair, so all cells leave after the same one. */
void __nam_omp_join_team(uint32_t *is_over) {
    if (self.cell == 0) *is_over = true;
    for (bool leaves = false; !leaves;) {
        __nam_sync();
        leaves = *is_over;
        __nam_sync();
    }
}

void __nam_omp_end_parallel(const Task *saved) { self.task = *saved; }

void __nam_omp_barrier(void) {
    if (self.task.threads > 1) sync_team();
}

uint32_t __nam_omp_is_thread(uint32_t number) { return self.task.thread == number; }
