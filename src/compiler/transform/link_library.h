/* For passes that call the device library after it was first linked. */
#ifndef NAM_TRANSFORM_LINK_LIBRARY_H
#define NAM_TRANSFORM_LINK_LIBRARY_H

#include "kernel/kernel.h"

/* Links the functions of the device library that a pass has called, and inlines those that ask for it. */
void inline_library_calls(Kernel *nam);

/* Replaces each instruction for which `lower` builds something, and links the libcalls that it makes. The library's
 * code is lowered in turn. `lower` returns NULL to keep an instruction. */
void lower_to_library(Kernel *nam, Value (*lower)(Value instruction));

#endif
