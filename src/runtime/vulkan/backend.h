/* The back end that runs the SPIR-V of nams on a Vulkan 1.3 device. */
#ifndef NAM_RUNTIME_VULKAN_BACKEND_H
#define NAM_RUNTIME_VULKAN_BACKEND_H

#include "runtime/backend/backend.h"

extern const Backend vulkan_backend;

#endif
