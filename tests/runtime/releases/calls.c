/* Host code that calls libnam and defines no nam. */
#include "parts.h"

static nam_status status_of(const void *made) { return made ? NAM_OK : nam_last_error()->code; }

int make_calls(nam_device *device, nam_vec(int) cells) {
    int host[CELLS] = {0};
    nam_status statuses[] = {nam_read(cells, host),
                             nam_write(cells, host),
                             nam_wait(device),
                             status_of(nam_vec_from(device, int, host, CELLS).ptr),
                             nam_flow_end(nam_flow_begin(device)),
                             nam_replay_run(nam_flow_keep(nam_flow_begin(device)))};
    for (size_t i = 1; i < sizeof statuses / sizeof *statuses; i++)
        if (statuses[i] != statuses[0]) return -1;
    return (int)statuses[0];
}
