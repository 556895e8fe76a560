/* Runs a nam of the form (space, const In *, Out *) over host arrays. */
#ifndef NAM_TEST_CELLS_H
#define NAM_TEST_CELLS_H

#include "harness.h"

#define RUN_CELLS(nam, In, inputs, Out, outputs, count)                  \
    do {                                                                 \
        nam_vec(In) from = nam_vec_from(test_device, In, inputs, count); \
        nam_vec(Out) to = nam_vec_new(test_device, Out, count);          \
        nam_flow *flow = nam_flow_begin(test_device);                    \
        nam_run(flow, nam, nam_gpu_x(count), from.cells, to.cells);      \
        assert_ok(nam_flow_end(flow));                                   \
        assert_ok(nam_read(to, outputs));                                \
        nam_vec_free(&from);                                             \
        nam_vec_free(&to);                                               \
    } while (0)

#endif
