/* What module.c, which loads modules, shares with module_launch.c. One lock guards all modules. It is held only for a
 * moment, and no other is taken under it. */
#ifndef NAM_RUNTIME_API_MODULE_H
#define NAM_RUNTIME_API_MODULE_H

#include "api.h"
#include "nam/module.h"
#include "runtime/module/library.h"

/* Gives the entry that a kernel now stands for, and adds a pin to its library. `version` is that of
 * nam_launch_options. */
nam_status module_pin_kernel(const nam_kernel *kernel, uint64_t version, const nam_entry_ **entry, Library **library);

#endif
