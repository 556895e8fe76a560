/* Writes the descriptor (see abi/descriptor.h) of a compiled nam. */
#ifndef NAM_DESCRIPTOR_WRITER_H
#define NAM_DESCRIPTOR_WRITER_H

#include "cpu/executor.h"
#include "gpu/variant.h"

Buffer write_descriptor(const GpuCode *gpu, const CpuCode *cpu);

#endif
