/* Launches the nam from C that namcc does not compile. */
#include "gain.h"

#include <stdio.h>

int main(void) {
    int value = 21;
    nam_device *device = nam_open(NULL);
    nam_vec(int) values = nam_vec_from(device, int, &value, 1);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, gain, nam_gpu_x(1), values.cells);
    if (nam_flow_end(flow) || nam_read(values, &value)) return 1;
    printf("%d\n", value);
    nam_close(device);
}
