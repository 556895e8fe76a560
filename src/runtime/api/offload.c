/* The calls of offload.h. */
#include "offload.h"

#include "api.h"

static nam_status check_size(const Device *device, uint64_t lead, uint64_t bytes) {
    uint64_t most = device->adapter.info.max_vector_bytes - lead;
    if (bytes <= most) return NAM_OK;
    return failure(NAM_ERROR_OUT_OF_MEMORY,
                   "%" PRIu64 " bytes are more than the %" PRIu64 " that one allocation can have on %s" HELP
                   "work on the data in parts",
                   bytes, most, device->adapter.name);
}

/* Locked. */
static nam_status create(VectorPool *pool, MemoryKind kind, uint64_t lead, uint64_t bytes, Vector **vector) {
    TRY(check_size(pool->device, lead, bytes));
    Range *range;
    TRY(device_allocate(pool->device, kind, lead + bytes, &range));
    Vector *made;
    nam_status status = vector_create_bare(pool, lead + bytes, &made);
    if (status) {
        heap_free(range);
        return status;
    }
    made->range = range;
    if ((status = handle_assign(&made->handle))) {
        vector_release(made);
        return status;
    }
    made->begin = lead;
    *vector = made;
    return NAM_OK;
}

static Vector *make(Site site, nam_device *device, MemoryKind kind, uint64_t lead, uint64_t bytes) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (check_call(site, "an OpenMP construct", device, "device")) return NULL;
    Vector *vector = NULL;
    nam_status status = device_enter(&device->core);
    finish_call(&device->core, site, status ? status : create(&device->vectors, kind, lead, bytes, &vector));
    return vector;
}

static nam_view_ view_of(const Vector *vector) {
    if (!vector) return (nam_view_){0};
    return (nam_view_){(void *)(uintptr_t)(vector->handle.base + vector->begin), vector->bytes - vector->begin};
}

nam_view_ nam_section_new_(NAM_SITE_, nam_device *device, size_t lead, size_t bytes, uint64_t *address) {
    const Vector *vector = make(site_of(file, line), device, MEMORY_DEVICE, lead, bytes);
    if (vector) *address = place_address(vector_place(vector, vector->begin));
    return view_of(vector);
}

nam_view_ nam_readback_new_(NAM_SITE_, nam_device *device, size_t bytes) {
    return view_of(make(site_of(file, line), device, MEMORY_STAGING, 0, bytes));
}

nam_view_ nam_heap_view_(nam_device *device, uint64_t *address) {
    device_lock(&device->core);
    Vector *heap = device->vectors.cell_heap;
    if (heap && !heap->handle.base && handle_assign(&heap->handle)) heap = NULL;
    if (heap) *address = place_address(vector_place(heap, 0));
    device_unlock(&device->core);
    return view_of(heap);
}

uint32_t nam_flow_flags_(const nam_flow *handle) {
    const Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    return flow ? flow->nam_flags : 0;
}
