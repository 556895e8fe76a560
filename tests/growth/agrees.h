/* Follows what shapes.sh writes: runs the nam `k`, and compares each cell with a direct call. */
#include <stdio.h>

enum { CELLS = 200 };

int main(void) {
    unsigned want[CELLS], got[CELLS];
    for (unsigned i = 0; i < CELLS; i++) want[i] = i % 2 ? i * 2654435761u : i * i / 2;
    nam_device *device = nam_open(NULL);
    nam_vec(unsigned) numbers = nam_vec_from(device, unsigned, want, CELLS);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, k, nam_gpu_x(CELLS), numbers.cells);
    if (nam_flow_end(flow) || nam_read(numbers, got)) return 2;
    nam_close(device);
    for (unsigned i = 0; i < CELLS; i++) {
        nam_space at = nam_cpu_x(i, CELLS);
        k(&at, want + i);
        if (got[i] != want[i]) return printf("cell %u: %u, where a direct call gives %u\n", i, got[i], want[i]), 1;
    }
    return 0;
}
