/* SPIR-V modules from lowered nams. */
#ifndef NAM_SPIRV_MODULE_H
#define NAM_SPIRV_MODULE_H

#include "lower/lower.h"
#include "spirv/builder.h"

/* Adds the variant as an entry point named after its nam. Returns the features that it needs. */
uint32_t add_entry_point(SpirvBuilder *out, const Variant *code);

/* The module's bytes, once the Khronos validator has accepted them; else E9999. */
Buffer finish_module(SpirvBuilder *out);

#endif
