/* The nams of the process, as their objects register them on loading. */
#ifndef NAM_RUNTIME_REGISTRY_H
#define NAM_RUNTIME_REGISTRY_H

#include "nam/flow.h"
#include "runtime/support/error.h"

/* Slow: devices remember the answer. `name` is how the user spelt the function. Call it with no lock held. */
nam_status registry_find(nam_function_ function, const char *name, const nam_entry_ **entry);

#endif
