/* What map clauses do at the start and the end of a construct. All of this needs the device's lock. */
#ifndef NAM_OPENMP_MAP_H
#define NAM_OPENMP_MAP_H

#include "items.h"

/* `is_region` says that code runs between the two calls, with the lock held. */
void map_enter(Device *device, ItemList *items, bool is_region);
void map_exit(Device *device, ItemList *items, bool is_region);

/* After map_enter: the place that stands for an item's base, or for what the pointer there holds if the item is a
 * pointee. It is nowhere if the item is not present. `*host` is the address that it stands for. */
Place map_translate(Device *device, const Clauses *clauses, uint32_t index, uintptr_t *host);

/* Ends the program because of an item with the `present` modifier. */
_Noreturn void refuse_absent(const Item *item);

#endif
