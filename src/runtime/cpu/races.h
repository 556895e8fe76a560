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

/* What nam_watch_ does. */
typedef void (*WatchFunction)(uint64_t cell, uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes);
void watch_event(uint64_t cell, uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes);

/* Passes on the events of threads that are not this libnam's to another copy of libnam; see module/library.c. */
void watch_delegate(WatchFunction other);

#endif
