/* For the programs that the scripts write: runs a nam of one `int *` on one cell, and prints the result. */
#include <nam.h>
#include <stdio.h>

static inline int print_result(void (*nam)(const nam_space *, int *), int value) {
    nam_device *device = nam_open(NULL);
    nam_vec(int) v = nam_vec_from(device, int, &value, 1);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, nam, nam_gpu_x(1), v.cells);
    bool failed = nam_flow_end(flow) || nam_read(v, &value);
    nam_close(device);
    printf("%d\n", value);
    return failed;
}
