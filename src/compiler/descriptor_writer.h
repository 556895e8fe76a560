/* Writes the descriptor (see abi/descriptor.h) of a compiled nam. */
#pragma once

#include "cpu/executor.h"
#include "gpu/variant.h"

Buffer write_descriptor(const GpuCode *gpu, const CpuCode *cpu);
