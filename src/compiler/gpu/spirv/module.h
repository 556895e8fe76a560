/* SPIR-V modules from lowered nams. */
#pragma once

#include "gpu/spirv/word_lists.h"
#include "gpu/variant.h"

#define CAPABILITY_MATRICES ((SpvCapability)6022) /* newer than some distributions' headers */

/* Adds the variant as an entry point. Returns the features that it needs. */
uint32_t add_entry_point(SpirvBuilder *out, const Variant *code, const char *name);

/* The module's bytes, once the Khronos validator has accepted them; else E9999. */
Buffer finish_module(SpirvBuilder *out);

/* Whether SPIRV-Tools is new enough to read cooperative matrices and bfloat16. */
bool tools_know_matrices(void);

/* Ends the run with E9999 if the module is invalid. A huge one is checked only under NAMCC_VERIFY, and one that the
 * tools are too old for not at all. */
void validate(Buffer module);

/* A bit for each word of the module, set where it is an id. */
WordList find_ids(Buffer module);

Buffer disassemble(Buffer module);
