/* Pacing keeps each submission well short of the system's watchdog, which resets a GPU whose job has run for 2 to 60
 * seconds. A list of commands is submitted once its estimated time reaches SECONDS_IN_LIST, and a longer dispatch is
 * cut into pieces.
 *
 * A nam without loops is estimated from its instruction count. Any other is timed on the host's clock, from its
 * submission until the host next finds it complete. A host that looks late overestimates, but that costs at most one
 * extra submission for each SECONDS_IN_LIST of the host's own time. */
#ifndef NAM_RUNTIME_DEVICE_PACE_H
#define NAM_RUNTIME_DEVICE_PACE_H

#include "device.h"

#define SECONDS_IN_LIST 0.1

/* What is known of one nam's speed on one device. */
typedef struct {
    uint64_t steps;                  /* as in nam_executor; a nam that has a count is not timed */
    _Atomic double seconds_per_cell; /* 0 until it has been timed */

    /* The timing in progress, under the device's lock. */
    uint64_t serial, cells; /* 0 if there is none */
    double start;
} Pace;

static inline bool has_watchdog(const Adapter *adapter) { return !(adapter->abilities & ABILITY_NO_WATCHDOG); }

/* Does no arithmetic, since nam_run looks its nam up in the caller's floating-point environment. */
static inline Pace pace_from_steps(uint64_t steps) { return (Pace){.steps = steps}; }

/* The most cells for one list, but never too few to fill the device. Needs no lock. */
uint64_t pace_cells_in_list(const Pace *pace, const Adapter *adapter);

/* Estimates. A nam of unknown speed counts as a whole list. */
double pace_seconds(const Pace *pace, uint64_t cells);
double transfer_seconds(uint64_t bytes);

/* Locked. Ends the timing in progress if its work is complete. */
void pace_update(Pace *pace, Device *device);

/* Locked. Notes cells that have just been added to the open list. */
void pace_note_cells(Pace *pace, const Device *device, uint64_t cells);

#endif
