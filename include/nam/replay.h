/* Replays: flows that are recorded once and submitted many times. One thread at a time may use a replay.
 *
 *     nam_flow *flow = nam_flow_begin(gpu);
 *     nam_run(flow, advance, nam_gpu_x(n), bodies.cells, 0.0f);
 *     nam_step step = nam_flow_step(flow);
 *     nam_replay *frame = nam_flow_keep(flow);
 *
 *     nam_replay_update(frame, step, advance, bodies.cells, dt);
 *     nam_replay_run(frame); */
#ifndef NAM_REPLAY_H
#define NAM_REPLAY_H

#include "flow.h"

typedef struct nam_replay nam_replay;

/* Names a dispatch in a flow, and in the replay that is made from it. */
typedef struct nam_step {
    size_t number_;
} nam_step;

/* The flow's latest nam_run. */
NAM_API nam_step nam_flow_step(const nam_flow *flow);

/* nam_replay *nam_flow_keep(nam_flow *): ends the recording as nam_flow_end does, but runs nothing. NULL on failure,
 * which the calls below accept. */
#define nam_flow_keep(flow) nam_flow_keep_(NAM_HERE_, flow)

/* nam_status nam_replay_run(nam_replay *): submits the work without waiting. E1011 if one of its vectors has been freed
 * or resized since it was recorded. */
#define nam_replay_run(replay) nam_replay_run_(NAM_HERE_, replay)

/* nam_status nam_replay_update(replay, step, nam, arguments...): gives a dispatch new arguments for the runs from now
 * on. They are checked and converted as in nam_run. Values may change; the nam, pointers and slices may not. */
#define nam_replay_update(replay, step, nam, ...)                                       \
    __extension__({                                                                     \
        nam_update_ nam_change_ = {replay, step, NULL, nam_gpu_x(0)};                   \
        nam_update_begin_(NAM_HERE_, &nam_change_);                                     \
        NAM_RUN_(true, nam_change_.trial, nam, #nam, nam_change_.space, ##__VA_ARGS__); \
        nam_update_end_(NAM_HERE_, &nam_change_);                                       \
    })

/* Takes NULL. Runs that were submitted still complete. nam_close frees a device's replays too. */
NAM_API void nam_replay_free(nam_replay *replay);

/* An update records the dispatch again, in a flow that never runs, and takes the arguments from there. */
typedef struct nam_update_ {
    nam_replay *replay;
    nam_step step;
    nam_flow *trial;
    nam_space space;
} nam_update_;

NAM_API nam_replay *nam_flow_keep_(NAM_SITE_, nam_flow *flow);
NAM_API nam_status nam_replay_run_(NAM_SITE_, nam_replay *replay);
NAM_API void nam_update_begin_(NAM_SITE_, nam_update_ *update);
NAM_API nam_status nam_update_end_(NAM_SITE_, nam_update_ *update);

#endif
