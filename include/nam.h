/* Nam runs ordinary C functions on a GPU.
 *
 * A nam is a function marked NAM. It runs once for each cell of a space; cells are grouped in tiles; dispatches are
 * recorded in a flow, which behaves as if it ran in order.
 *
 *     NAM void scale(const nam_space *space, const float *in, float *out, float factor) { *out = *in * factor; }
 *
 *     nam_flow *flow = nam_flow_begin(gpu);
 *     nam_run(flow, scale, nam_gpu_x(in.len), in.cells, out.cells, 2.5f);
 *     nam_flow_end(flow);
 *
 * Names that end in an underscore serve the macros and are not for direct use. */
#ifndef NAM_H
#define NAM_H

#include "nam/algorithms.h"
#include "nam/bf16.h"
#include "nam/collectives.h"
#include "nam/device.h"
#include "nam/error.h"
#include "nam/flow.h"
#include "nam/mark.h"
#include "nam/matmul.h"
#include "nam/module.h"
#include "nam/part.h"
#include "nam/replay.h"
#include "nam/space.h"
#include "nam/types.h"
#include "nam/vec.h"
#include "nam/window.h"

#endif
