/* A replay is a flow that is recorded once and submitted many times; see nam/replay.h. It stays among the device's open
 * flows, and so keeps its vectors and kernels alive. Unlike an open flow, it does not keep the host from reading or
 * writing those vectors. */
#ifndef NAM_RUNTIME_FLOW_REPLAY_H
#define NAM_RUNTIME_FLOW_REPLAY_H

#include "flow.h"

struct Replay {
    Flow *flow;
    bool has_indirect_accesses, reads_globals;
    uint64_t last_run; /* a serial */

    ReusableList reusable; /* empty until the first run, or for good */
    uint64_t workspace;    /* the Device.workspace_version that the list was encoded for */
    bool is_updated;       /* some task, since the last run */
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

/* Frees the flow's replay, and leaves an ordinary open flow. Returns the serial of its last run. */
uint64_t replay_dissolve(Flow *flow);

#endif
