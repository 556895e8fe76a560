/* What libnam exports for libnam-openmp alone. The vectors that it makes are in bytes, and start with undefined
 * contents. They cannot be cloned or resized. `.ptr` is NULL on failure. */
#ifndef NAM_RUNTIME_API_OFFLOAD_H
#define NAM_RUNTIME_API_OFFLOAD_H

#include "nam/flow.h"

/* Its first byte has `*address`, which is `lead` bytes past the start of an allocation that is aligned to 256. Only
 * nam_address lets nams follow that address. */
NAM_API nam_view_ nam_section_new_(NAM_SITE_, nam_device *device, size_t lead, size_t bytes, uint64_t *address);

/* A vector in the host's memory, which is read, from its start, without a further submission. Only nam_copy may write
 * it. */
NAM_API nam_view_ nam_readback_new_(NAM_SITE_, nam_device *device, size_t bytes);

/* The heap behind malloc in nams, as a vector that must not be freed. `.ptr` is NULL until a flow has needed it. */
NAM_API nam_view_ nam_heap_view_(nam_device *device, uint64_t *address);

/* The nam_flag bits of all the dispatches that an open flow has recorded. */
NAM_API uint32_t nam_flow_flags_(const nam_flow *flow);

#endif
