/* Sorts pointers into classes: two are in one class if a phi, a select, a call or arithmetic leads from one to the
 * other. Needs legal types, and constants exposed. */
#ifndef NAM_GPU_LOWER_POINTER_CLASSES_H
#define NAM_GPU_LOWER_POINTER_CLASSES_H

#include "kernel/kernel.h"

typedef struct PointerClass {
    struct PointerClass *merged_into;
    ValueList objects; /* the allocas, cell variables and tile variables that its pointers start from */
    ValueList accesses;
    /* Some pointer comes from elsewhere, or goes where the class cannot follow: to memory, or into an integer. */
    bool is_open;
    Value function;   /* that holds all its pointers; NULL if there are several */
    uint64_t strides; /* the `or` of all constants that its arithmetic adds or multiplies by */
} PointerClass;

typedef LIST(PointerClass *) ClassList;

/* In the order of the module. */
ClassList find_pointer_classes(const Kernel *nam);

uint64_t object_size(Value object);

#endif
