/* SPIR-V modules from lowered nams. */
#pragma once

#include "gpu/spirv/word_lists.h"
#include "gpu/variant.h"

/* Adds the variant as an entry point. Returns the features that it needs. */
uint32_t add_entry_point(SpirvBuilder *out, const Variant *code, const char *name);

/* The module's bytes, once the Khronos validator has accepted them; else E9999. */
Buffer finish_module(SpirvBuilder *out);

/* Ends the run with E9999 if the module is invalid. A huge one is checked only under NAMCC_VERIFY. */
void validate(Buffer module);

/* A bit for each word of the module, set where it is an id. */
WordList find_ids(Buffer module);

Buffer disassemble(Buffer module);
