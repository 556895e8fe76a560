/* The objects that pointers come from: their extents, the names that reports give them, and their shadows. */
#ifndef NAM_SANITIZE_OBJECTS_H
#define NAM_SANITIZE_OBJECTS_H

#include "kernel/kernel.h"

typedef struct {
    Map extents;        /* of each variable, constant and tile array; for a variable-length array, an instruction */
    uint64_t *of_slots; /* extents without their sizes */
    uint64_t of_space;
    ValueList shadowed; /* the objects that have a shadow */
    bool has_watched;
} ObjectTable;

/* Lists the nam's objects in its descriptor, gives a shadow to those that hold pointers, and unpins the globals. */
ObjectTable describe_objects(Kernel *nam);

/* Has each function clear the shadows of its locals. These writes must not be checked, so this comes last. */
void clear_shadows(const ObjectTable *table);

#endif
