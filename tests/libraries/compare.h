/* The test that each library gets. Before including this, a file defines:
 *
 *     CELLS, input, output
 *     static NAM void use_library(const nam_space *, const input *, output *);    the output starts zeroed
 *     static void make_input(rng *, size_t cell, input *);                        and so does the input
 *     static void check_output(const input *, const output *);                    that the library did its job
 *
 * and LOOP_ITERATIONS, if a cell may come near a driver's cap on loops. */
#ifndef NAM_TEST_LIBRARIES_COMPARE_H
#define NAM_TEST_LIBRARIES_COMPARE_H

#include "harness.h"

#include <string.h>

NAM_TYPE(input);
NAM_TYPE(output);

static void matches_direct_calls(void **state) {
#ifdef LOOP_ITERATIONS
    skip_if_loops_capped(LOOP_ITERATIONS);
#endif
    static input inputs[CELLS];
    static output direct[CELLS], from_device[CELLS];
    rng random = {1};
    for (size_t i = 0; i < CELLS; i++) {
        nam_space point = nam_cpu_x(i, CELLS);
        make_input(&random, i, &inputs[i]);
        use_library(&point, &inputs[i], &direct[i]);
        check_output(&inputs[i], &direct[i]);
    }

    nam_vec(input) in = nam_vec_from(test_device, input, inputs, CELLS);
    nam_vec(output) out = nam_vec_new(test_device, output, CELLS);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, use_library, nam_gpu_x(CELLS), in.cells, out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, from_device));

    for (size_t i = 0; i < CELLS; i++) {
        if (memcmp(&from_device[i], &direct[i], sizeof(output)) != 0) print_error("cell %zu differs\n", i);
        assert_memory_equal(&from_device[i], &direct[i], sizeof(output));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_direct_calls)};
    return RUN_DEVICE_TESTS(tests);
}

#endif
