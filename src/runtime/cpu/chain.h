/* The cpu device's fusion, which is cache blocking. A chain is a run of dispatches on one space that pass the test of
 * backend/dependence.h. Each block of cells goes through all of them while its elements are in the cache. */
#ifndef NAM_RUNTIME_CPU_CHAIN_H
#define NAM_RUNTIME_CPU_CHAIN_H

#include "dispatch.h"

enum { MAX_CHAIN_LINKS = 16 };

typedef struct {
    Dispatch links[MAX_CHAIN_LINKS];
    size_t count;
} Chain;

/* False, with nothing changed, if the dispatch cannot go next, or has fewer cells than `min_cells`. */
bool chain_add(Chain *chain, const Dispatch *dispatch, uint64_t min_cells);

/* As dispatch_units and dispatch_run. */
uint64_t chain_units(const Chain *chain);
void chain_run(const Chain *chain, uint64_t begin, uint64_t end, unsigned thread);

#endif
