/* For passes that lower instructions to calls of the device library. */
#pragma once

#include "kernel/kernel.h"

/* Replaces each instruction for which `lower` builds something, and links the libcalls that it makes. The library's
 * code is lowered in turn. `lower` returns NULL to keep an instruction. */
void lower_to_library(Kernel *nam, Value (*lower)(Value instruction));

/* link_sources.c. Lets a module be linked into `own` though their flags differ. `file` tells it from other modules. */
void rename_conflicting_flags(Module helper, Module own, size_t file);
