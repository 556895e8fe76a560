/* Decoupled look-back (Merrill and Garland, 2016), with fallback (Smith, Levien and Owens, 2025). A tile takes the next
 * chunk, and publishes the chunk's own total in a status. It then adds up the statuses of the chunks before, going back
 * until one holds an inclusive total, and publishes its own inclusive total.
 *
 * Vulkan does not promise that another tile makes progress. So a status that stays empty is given up on, and the
 * waiting subgroup works out that chunk's total from the input, which therefore must not be overwritten.
 *
 * Each word of a status is valid by itself, so relaxed atomics are enough. Statuses start as zeros. */
#ifndef NAM_ALGORITHMS_LOOK_BACK_H
#define NAM_ALGORITHMS_LOOK_BACK_H

#include "common.h"

#include <stdatomic.h>

/* How often an empty status is read before the fallback. */
#ifndef PATIENCE
#define PATIENCE 128
#endif

/* The tests define this, to have some chunks act as if their tiles had stalled. */
#ifndef PUBLISHES
#define PUBLISHES(chunk) true
#endif

static inline uint32_t get(_Atomic uint32_t *word) { return atomic_load_explicit(word, memory_order_relaxed); }
static inline void set(_Atomic uint32_t *word, uint32_t to) { atomic_store_explicit(word, to, memory_order_relaxed); }
static inline uint32_t add(_Atomic uint32_t *word, uint32_t more) {
    return atomic_fetch_add_explicit(word, more, memory_order_relaxed);
}

/* Tiles may start in any order. Tickets give out the chunks in order, so that a tile waits only for ones that have
 * started. `shared` is tile memory. Acts as a nam_sync. */
static inline uint32_t take_ticket(const nam_space *s, _Atomic uint32_t *tickets, uint32_t *shared) {
    if (s->cell_x == 0) *shared = add(tickets, 1);
    nam_sync(s);
    return *shared;
}

#endif
