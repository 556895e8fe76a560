/* What the Khronos library tells of a finished module. */
#ifndef NAM_GPU_SPIRV_TOOLS_H
#define NAM_GPU_SPIRV_TOOLS_H

#include "gpu/spirv/builder.h"

/* Ends the run with E9999 if the module is invalid. One with a huge function is checked only under NAMCC_VERIFY. */
void validate(Buffer module);

/* A bit for each word of the module, set where it is an id. */
WordList find_ids(Buffer module);

Buffer disassemble(Buffer module);

#endif
