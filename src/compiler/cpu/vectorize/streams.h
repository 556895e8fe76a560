/* Streams. Where each cell walks a row of its own, the lanes of an access lie far apart, but each lane's next element
 * lies beside its last. Such an access goes through a buffer that holds a window of every lane's row, transposed. */
#pragma once

#include "cpu/vectorize/shapes.h"

/* The elements of a row that a window holds. */
static inline unsigned window_length(uint64_t element_size) { return element_size < 8 ? 16 : 8; }

/* The bytes by which each iteration of its loop moves an access that can be buffered; 0 for any other instruction. */
int64_t stream_step(const GangShapes *shapes, Value access);

/* The slice that an access reads or writes, or NULL. */
const PointerSlot *slice_behind(const GangShapes *shapes, Value access);

/* Builds what a stream's address, or a part of it, will be so many iterations after the current one, from the header's
 * phis. */
Value address_after(const Loop *loop, Value value, int64_t iterations);
