/* The routines of <omp.h> that ask about threads, teams and devices, or set how later constructs run. */
#include "device/openmp/openmp.h"

int omp_get_thread_num(void) { return (int)self.task.thread; }
int omp_get_num_threads(void) { return (int)self.task.threads; }
int omp_get_team_num(void) { return (int)self.tile; }
int omp_get_num_teams(void) { return (int)self.tiles; }
int omp_get_max_teams(void) { return (int)self.tiles; }
int omp_get_thread_limit(void) { return self.thread_limit; }
int omp_get_teams_thread_limit(void) { return self.thread_limit; }
int omp_get_num_procs(void) { return NAM_OMP_MOST_THREADS; }

int omp_in_parallel(void) { return self.task.active_level != 0; }
int omp_get_level(void) { return (int)self.task.level; }
int omp_get_active_level(void) { return self.task.active_level != 0; }
int omp_in_final(void) { return (int)self.task.is_final; }
int omp_in_explicit_task(void) { return (int)self.task.is_explicit; }

INLINE int at_level(int level, uint32_t if_active, int otherwise) {
    if ((uint32_t)level > self.task.level) return -1;
    return level && (uint32_t)level == self.task.active_level ? (int)if_active : otherwise;
}

int omp_get_ancestor_thread_num(int level) { return at_level(level, self.task.active_thread, 0); }
int omp_get_team_size(int level) { return at_level(level, self.task.active_threads, 1); }

void omp_set_num_threads(int count) { self.task.wanted_threads = count > 0 ? (uint32_t)count : 1; }
int omp_get_max_threads(void) { return (int)self.task.wanted_threads; }
void omp_set_dynamic(int is_dynamic) { self.task.is_dynamic = is_dynamic != 0; }
int omp_get_dynamic(void) { return (int)self.task.is_dynamic; }

int omp_get_supported_active_levels(void) { return 1; }
void omp_set_max_active_levels(int count) { self.task.max_active_levels = count > 0; }
int omp_get_max_active_levels(void) { return (int)self.task.max_active_levels; }
void omp_set_nested(int is_nested) { (void)is_nested; }
int omp_get_nested(void) { return false; }

void omp_set_schedule(uint32_t kind, int chunk) {
    self.task.schedule = kind;
    self.task.chunk = chunk > 0 ? (uint32_t)chunk : 0;
}

void omp_get_schedule(uint32_t *kind, int *chunk) {
    *kind = self.task.schedule;
    *chunk = (int)self.task.chunk;
}

double omp_get_wtick(void) { return 1e-9; }
int omp_get_cancellation(void) { return false; }
int omp_get_max_task_priority(void) { return 0; }
void omp_fulfill_event(uintptr_t event) { (void)event; }

/* Threads are bound to no places. */
int omp_get_proc_bind(void) { return 0; }
int omp_get_num_places(void) { return 0; }
int omp_get_place_num(void) { return -1; }
int omp_get_place_num_procs(int place) { return (void)place, 0; }
int omp_get_partition_num_places(void) { return 0; }
void omp_get_place_proc_ids(int place, int *processors) { (void)place, (void)processors; }
void omp_get_partition_place_nums(int *places) { (void)places; }

int omp_is_initial_device(void) { return false; }
int omp_get_device_num(void) { return self.device_number; }
int omp_get_num_devices(void) { return self.device_count; }
int omp_get_initial_device(void) { return self.device_count; }
int omp_get_default_device(void) { return self.task.default_device; }
void omp_set_default_device(int device) { self.task.default_device = device; }
