/* The regions and the variables that namcc's objects register. All of this needs the device's lock. */
#ifndef NAM_OPENMP_REGISTRY_H
#define NAM_OPENMP_REGISTRY_H

#include "abi/openmp.h"
#include "memory.h"

/* device_enter, which also tells the device of the files that have registered since its last use. */
Device *registry_enter(int64_t number, const Ident *site);

/* NULL if no file has the id. */
const nam_omp_region *region_find(Device *device, const void *id);

/* Allocates and initialises the variable on first use. */
Block *variable_block(Device *device, const nam_omp_variable *record);

#endif
