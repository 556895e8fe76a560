/* Estimates of how long a dispatch or a transfer takes; see pace.h. */
#include "pace.h"

#include <math.h>

/* The speeds of a small integrated GPU. */
static const double STEPS_PER_SECOND = 1e11, BYTES_PER_SECOND = 1e10;

enum { FILLS_INTEGRATED = 1 << 16, FILLS_DISCRETE = 1 << 18 }; /* the cells that keep each kind of GPU busy */

/* 0 if the speed is not known. */
static double seconds_per_cell(const Pace *pace) {
    return pace->steps ? (double)pace->steps * (1 / STEPS_PER_SECOND) : pace->seconds_per_cell;
}

uint64_t pace_cells_in_list(const Pace *pace, const Adapter *adapter) {
    double each = seconds_per_cell(pace);
    uint64_t cells = each ? (uint64_t)fmin(SECONDS_IN_LIST / each, 0x1p63) : 0;
    return max(cells, adapter->kind == ADAPTER_DISCRETE ? FILLS_DISCRETE : FILLS_INTEGRATED);
}

double pace_seconds(const Pace *pace, uint64_t cells) {
    double each = seconds_per_cell(pace);
    return each ? each * (double)cells : SECONDS_IN_LIST;
}

double transfer_seconds(uint64_t bytes) { return (double)bytes / BYTES_PER_SECOND; }

/* Polls the driver only for a nam of unknown speed. A failure is ignored, since the next wait meets it again. */
void pace_update(Pace *pace, Device *device) {
    if (!pace->serial || pace->serial > device->queue.submitted) return;
    uint64_t completed = device->queue.completed;
    if (!pace->seconds_per_cell && device->backend->wait(device->state, pace->serial, 0, &completed)) return;
    if (completed < pace->serial) return;
    pace->seconds_per_cell = (seconds_now() - pace->start) / (double)pace->cells;
    pace->serial = pace->cells = 0;
}

void pace_note_cells(Pace *pace, const Device *device, uint64_t cells) {
    if (pace->steps) return;
    if (!pace->serial) {
        pace->serial = device->queue.submitted + 1;
        pace->start = seconds_now();
    }
    if (pace->serial == device->queue.submitted + 1) pace->cells += cells;
}
