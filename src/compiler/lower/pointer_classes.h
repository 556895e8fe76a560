/* Sorts pointers into classes: two are in one class if a phi, a select, a call or arithmetic leads from one to the
 * other. Needs legal types, and constants exposed. */
#ifndef NAM_LOWER_POINTER_CLASSES_H
#define NAM_LOWER_POINTER_CLASSES_H

#include "kernel.h"

typedef struct pointer_class {
    struct pointer_class *merged_into;
    value_list objects; /* the allocas, cell variables and tile variables that its pointers start from */
    value_list accesses;
    /* Some pointer comes from elsewhere, or goes where the class cannot follow: to memory, or into an integer. */
    bool is_open;
    Value function;   /* that holds all its pointers; NULL if there are several */
    uint64_t strides; /* the `or` of all constants that its arithmetic adds or multiplies by */
} pointer_class;

typedef LIST(pointer_class *) class_list;

/* In the order of the module. */
class_list find_pointer_classes(const kernel *nam);

uint64_t object_size(Value object);

#endif
