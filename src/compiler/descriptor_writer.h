/* Writes the descriptor (see abi/descriptor.h) of a compiled nam. */
#ifndef NAM_DESCRIPTOR_WRITER_H
#define NAM_DESCRIPTOR_WRITER_H

#include "fusion/cell_function.h"
#include "lower/lower.h"

typedef struct {
    variant code;
    buffer spirv;
    uint32_t features, traits; /* that it needs; that it looks at */
} emitted_variant;

typedef LIST(emitted_variant) variant_list;

buffer write_descriptor(const kernel *nam, variant_list variants, const cell_function *cell);

#endif
