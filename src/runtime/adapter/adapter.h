/* Lists the devices, chooses the one that a request means, and applies NAM_DISABLE to it. */
#ifndef NAM_RUNTIME_ADAPTER_ADAPTER_H
#define NAM_RUNTIME_ADAPTER_ADAPTER_H

#include "runtime/backend/backend.h"

/* Vulkan's devices come first, and the cpu device last. `count` is what adapter_count gave. */
size_t adapter_count(void);
const Adapter *adapter_at(size_t index, size_t count);

/* Fills `chosen`, which must then not move, for nam_options.device. */
nam_status adapter_choose(const char *request, Adapter *chosen);

/* Applies $NAM_DISABLE. */
void adapter_mask_capabilities(Adapter *adapter);

/* Sets what the info says of matrix units, from the features. */
void adapter_note_matrix_units(Adapter *adapter);

/* Writes a list such as "float64 (shaderFloat64), int8 (shaderInt8)". */
void features_describe(uint32_t features, char *text, size_t size);

#endif
