/* Writes the descriptor (see abi/descriptor.h) of a compiled nam. */
#ifndef NAM_DESCRIPTOR_WRITER_H
#define NAM_DESCRIPTOR_WRITER_H

#include "fusion/cell_function.h"
#include "lower/lower.h"

typedef struct {
    Variant code;
    Buffer spirv;
    uint32_t features, traits; /* that it needs; that it looks at */
} EmittedVariant;

typedef LIST(EmittedVariant) VariantList;

Buffer write_descriptor(const Kernel *nam, VariantList variants, const CellFunction *cell);

#endif
