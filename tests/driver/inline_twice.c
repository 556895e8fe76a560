/* The second file that defines the inline nam. */
#include "inline_nam.h"

void record_increment(nam_flow *flow, nam_vec(int) v) { nam_run(flow, increment, nam_gpu_x(v.len), v.cells); }
