/* The OpenCL twin of dispatch.c. A buffer is no pointer, so rows go by their offsets. */
#include "peers/opencl.h"

#ifdef DEVICE_SIDE
kernel void next_row(global const uint *from, ulong from_start, global uint *to, ulong to_start) {
    to[to_start + get_global_id(0)] = from[from_start + (get_global_id(0) + 1) % get_local_size(0)] + 1;
}
#else
#include "dispatch.h"

static void launch_rows(const job *work, bool chained) {
    for (size_t i = 0; i < COUNT(uint32_t, ROWS); i += CELLS) {
        bool follows = chained && i;
        LAUNCH(next_row, ((range){{CELLS}, {CELLS}}), BUFFER(follows ? ROWS : FIRST), NUMBER(follows ? i - CELLS : 0),
               BUFFER(ROWS), NUMBER(i));
    }
}

TWIN(dependent) { launch_rows(work, true); }
TWIN(independent) { launch_rows(work, false); }
TWIN(round_trip) { launch_rows(work, false); }
#endif
