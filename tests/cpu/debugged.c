/* The program that debugger.sh stops in, and that docs/debugging.md shows. */
#include <nam.h>

static float squared(float value) {
    float result = value * value;
    return result; /* in a helper */
}

NAM void add_neighbour(const nam_space *s, float *cell, NAM_TILE float seen[4]) {
    float own = squared(*cell);
    seen[s->cell_x] = own;
    nam_sync(s);
    *cell = own + seen[(s->cell_x + 1) % 4]; /* after the barrier */
}

int main(void) {
    float host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    nam_device *device = nam_open(NULL);
    nam_vec(float) values = nam_vec_from(device, float, host, 8);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, add_neighbour, nam_tiled(nam_gpu_x(8), 4), values.cells, NAM_TILE_MEM);
    bool is_right = !nam_flow_end(flow) && !nam_read(values, host) && host[5] == 36 + 49;
    nam_close(device);
    return !is_right;
}
