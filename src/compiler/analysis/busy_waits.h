/* Finds the loops in which a cell waits for another to write shared memory, as in taking a lock. Cells that run in
 * lockstep can deadlock there: the one that holds the lock has left the loop, and is held back until the others have
 * too. See ElTantawy and Aamodt, "MIMD synchronization on SIMT architectures", MICRO 2016. */
#pragma once

#include "kernel/kernel.h"

/* The polls: atomic or volatile reads that control a loop, and whose memory the nam also writes in some other way. A
 * loop that retries a compare-and-swap with the value that it found is lock-free, and has none. */
ValueList find_polls(const Kernel *nam);
