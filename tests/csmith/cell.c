/* Runs the Csmith program in the file PROGRAM as a nam of one cell, and compares its checksum with EXPECTED. The
 * program prints its own line, and the last starts with the verdict. Only the device's code holds the program, which
 * keeps the result small. */
#include <nam.h>
#include <stdio.h>

#ifdef __NAM_DEVICE__
#define main csmith_main
#include PROGRAM
#undef main
#endif

static NAM void run_program(const nam_space *space, uint32_t *checksum) {
    (void)space, (void)checksum;
#ifdef __NAM_DEVICE__
    csmith_main();
    *checksum = crc32_context ^ 0xFFFFFFFFu;
#endif
}

int main(void) {
    nam_device *device = nam_open(NULL);
    uint32_t checksum = ~(uint32_t)EXPECTED;
    nam_vec(uint32_t) cell = nam_vec_from(device, uint32_t, &checksum, 1);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, run_program, nam_gpu_x(1), cell.cells);
    bool failed = nam_flow_end(flow) || nam_read(cell, &checksum) || nam_wait(device);
    bool capped = nam_info(device)->max_loop_iterations != 0;
    nam_close(device);
    if (failed) return 1;

    const char *verdict = capped ? "capped" : "wrong";
    printf("%s %X, and %X on the host\n", checksum == EXPECTED ? "agree" : verdict, checksum, EXPECTED);
    return checksum != EXPECTED;
}
