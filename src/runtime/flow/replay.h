/* A replay is a flow that is recorded once and submitted many times; see nam/replay.h. It stays among the device's open
 * flows, and so keeps its vectors and kernels alive. Unlike an open flow, it does not keep the host from reading or
 * writing those vectors. */
#ifndef NAM_RUNTIME_FLOW_REPLAY_H
#define NAM_RUNTIME_FLOW_REPLAY_H

#include "flow.h"

/* Where the reusable list reads the arguments of a task, or of a piece of a task. */
typedef struct {
    size_t task;
    Place arguments;
} ArgumentSite;

/* Bits of Replay.tasks. */
enum { TASK_HAS_SITE = 1 << 0, TASK_IS_UPDATED = 1 << 1 };

struct Replay {
    Flow *flow;
    bool has_indirect_accesses, reads_globals;
    uint64_t last_run; /* a serial */

    ReusableList reusable;     /* empty until the first run, or for good */
    bool is_encoding_reusable; /* that list, just now */
    uint64_t workspace;        /* the Device.workspace_version that the list was encoded for */
    LIST(ArgumentSite) sites;
    bool is_updated; /* some task, since the list last ran */
    uint8_t tasks[];
};

/* Gives a dispatch new arguments, unless they differ in a pointer. */
nam_status replay_set_arguments(Replay *replay, size_t task, const char *arguments);

/* These need the device's lock. */

/* Makes a sealed flow a replay. */
nam_status replay_create(Flow *flow);

/* May give up the lock. */
nam_status replay_run(Replay *replay);

/* Gives each dispatch the present values of its nam's globals. May give up the lock. */
nam_status globals_refresh(Replay *replay);

/* Frees the reusable list, so that the next run encodes it again. */
void replay_forget_commands(Replay *replay);

/* For the encoder to call with the arguments of each piece of a replay's dispatch. */
nam_status replay_note_arguments(Replay *replay, const Task *task, Place arguments);

/* Frees the flow's replay, and leaves an ordinary open flow. Returns the serial of its last run. */
uint64_t replay_dissolve(Flow *flow);

#endif
