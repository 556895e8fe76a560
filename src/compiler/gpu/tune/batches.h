/* The two ways in which tune_loops changes a loop. Each returns about how many instructions it adds, or 0 if the loop
 * does not suit it. They need early loads marked, and values to leave the loop through phis. */
#ifndef NAM_GPU_TUNE_BATCHES_H
#define NAM_GPU_TUNE_BATCHES_H

#include "gpu/tune/inner_loops.h"

/* Runs several iterations after one test. */
unsigned batch_loop(const InnerLoop *loop);

/* Starts the next iteration's loads after a barrier in this one. */
unsigned load_ahead(const InnerLoop *loop);

#endif
