/* The list items of one construct, with its mappers applied. */
#ifndef NAM_OPENMP_ITEMS_H
#define NAM_OPENMP_ITEMS_H

#include "mappings.h"

typedef struct {
    uintptr_t base;
    Range host;
    uint64_t type;
    const char *name;
    bool is_only_pointers; /* it covers just the pointers through which the next items are reached */
    Mapping *mapping;      /* for the caller's use */
} Item;

enum { USUAL_ITEMS = 32 };

/* Must not be copied. */
typedef struct {
    Item *at;
    size_t count, room;
    Item usual[USUAL_ITEMS];
} ItemList;

/* Leaves out what is private or passed by value. */
void items_gather(ItemList *items, const Clauses *clauses, bool is_region);
void items_free(ItemList *items);

static inline const char *name_in(const Clauses *clauses, uint32_t index) {
    return clauses->names ? clauses->names[index] : NULL;
}

#endif
