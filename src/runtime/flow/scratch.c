/* nam_flow_scratch: temporary memory that a flow owns. */
#include "flow.h"

static nam_status make_vector(VectorPool *pool, uint64_t bytes, Vector **vector) {
    const Device *device = pool->device;
    if (bytes > device->adapter.info.max_vector_bytes)
        return failure(NAM_ERROR_OUT_OF_MEMORY,
                       "%" PRIu64 " bytes of scratch are more than the %zu bytes that a vector can have on %s" HELP
                       "work on the data in parts",
                       bytes, device->adapter.info.max_vector_bytes, device->adapter.name);
    TRY(vector_create(pool, bytes, bytes, vector));
    return handle_assign(&(*vector)->handle);
}

/* Closing the flow drops the handle, as nam_vec_free would. */
nam_status flow_replace_scratch(Flow *flow, uint64_t bytes) {
    Device *device = flow->device;
    Vector *vector = NULL;
    uint32_t index;
    nam_status status = device_enter(device);
    if (!status) status = make_vector(flow->pool->vectors, bytes, &vector);
    device_unlock(device);
    if (!status)
        status = flow_use(flow, vector->handle.base, USE_OWNED, &(Subject){"the scratch", NULL, "a flow"}, &index);
    if (!status) flow->scratch = (nam_view_){(void *)(uintptr_t)vector->handle.base, bytes};
    device_lock(device);
    if (status && vector) handle_revoke(&vector->handle);
    if (status) vector_release(vector);
    device_unlock(device);
    return status;
}
