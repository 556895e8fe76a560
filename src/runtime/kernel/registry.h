/* The nams of the process, as their objects register them on loading. */
#ifndef NAM_RUNTIME_KERNEL_REGISTRY_H
#define NAM_RUNTIME_KERNEL_REGISTRY_H

#include "nam/flow.h"
#include "runtime/support/error.h"

/* For one object file's table of nams. Removing it returns whether its nams could have been launched. */
void registry_add(const nam_entry_ *entries, size_t count);
bool registry_remove(const nam_entry_ *entries);

typedef struct {
    const nam_entry_ *entries;
    size_t count; /* 0 if another release compiled them */
} EntryTable;

/* Gives up to `room` of the tables of the library in which an address lies, and returns how many it has. */
size_t registry_list(const void *address, EntryTable *tables, size_t room);

/* Whether an address lies in a shared library, and not in the program itself. */
bool is_in_library(const void *address);

/* Slow, so devices cache the answer. `name` is how the user spelt the function. Call this with no lock held. */
nam_status registry_find(nam_function_ function, const char *name, const nam_entry_ **entry);

#endif
