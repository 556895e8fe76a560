/* The constants that a variant reads at run time, laid out as the bytes that the runtime uploads. */
#ifndef NAM_GPU_LOWER_CONSTANT_DATA_H
#define NAM_GPU_LOWER_CONSTANT_DATA_H

#include "gpu/variant.h"

/* Fills in the variant's constants and relocations. Returns each constant's offset. */
Map lay_out_constants(Variant *code);

#endif
