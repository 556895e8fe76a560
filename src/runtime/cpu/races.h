/* The race detector. It follows one dispatch that one thread runs, tile after tile, through calls of nam_watch_. What
 * it finds depends on the accesses alone, and not on when they happened to be made. */
#ifndef NAM_RUNTIME_CPU_RACES_H
#define NAM_RUNTIME_CPU_RACES_H

#include "abi/descriptor.h"
#include "abi/launch.h"

typedef struct {
    const nam_descriptor *descriptor;
    const nam_header *header;
    const uint32_t *size, *tile; /* three of each */
} Watched;

/* Between these, the calling thread runs the dispatch. The first race becomes its fault; the cells go on. */
void watch_begin(Watched dispatch);
void watch_end(void);

#endif
