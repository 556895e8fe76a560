/* The structs that describe a nam's parameters to the user, made from the block of abi/reflection.h. */
#ifndef NAM_RUNTIME_MODULE_REFLECTION_H
#define NAM_RUNTIME_MODULE_REFLECTION_H

#include "abi/reflection.h"
#include "nam/module.h"

/* One allocation, which needs nothing of the nam's library. */
typedef struct {
    const nam_reflection *block;
    const nam_parameter *parameters;
} Reflection;

/* For the caller to free. NULL if there is no memory. */
Reflection *reflection_new(const nam_reflection *original);

bool reflection_matches(const Reflection *reflection, const nam_reflection *block);

#endif
