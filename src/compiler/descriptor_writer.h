/* Writes the descriptor (see abi/descriptor.h) of a compiled nam. */
#ifndef NAM_DESCRIPTOR_WRITER_H
#define NAM_DESCRIPTOR_WRITER_H

#include "gpu/fusion/cell_function.h"
#include "gpu/lower/lower.h"

typedef struct {
    Variant code;
    Buffer spirv;
    uint32_t features, traits; /* that it needs; that it looks at */
} EmittedVariant;

typedef LIST(EmittedVariant) VariantList;

/* All of a nam's code for GPUs. */
typedef struct {
    VariantList variants, coarse_variants;
    uint32_t coarse_tiles;
    bool has_divergent_loop;
    const CellFunction *cell; /* or NULL */
} GpuCode;

Buffer write_descriptor(const Kernel *nam, const GpuCode *code);

#endif
