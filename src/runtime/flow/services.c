/* What a library that records into its caller's flow needs: the device, temporary memory, and a way to refuse. */
#include "flow.h"

#include <stdarg.h>
#include <stdio.h>

nam_device *nam_flow_device(const nam_flow *handle) {
    const Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    return flow ? flow->device : NULL;
}

void nam_flow_fail_(NAM_SITE_, nam_flow *handle, nam_status code, const char *format, ...) {
    Flow *flow = flow_to_record(handle, (Site){file, line}, "nam_flow_fail");
    if (!flow || !code) return;
    char message[sizeof flow->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    flow_check(flow, (Site){file, line}, failure(code, "%s", message));
}

static nam_status make_vector(nam_device *device, uint64_t bytes, Vector **vector) {
    if (bytes > device->adapter.info.max_vector_bytes)
        return failure(NAM_ERROR_OUT_OF_MEMORY,
                       "%" PRIu64 " bytes of scratch are more than the %zu bytes that a vector can have on %s" HELP
                       "work on the data in parts",
                       bytes, device->adapter.info.max_vector_bytes, device->adapter.name);
    TRY(vector_create(device, bytes, bytes, vector));
    return handle_assign(&(*vector)->named);
}

/* Closing the flow drops the handle, as nam_vec_free would. */
static nam_status replace_scratch(Flow *flow, uint64_t bytes) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    nam_device *device = flow->device;
    Vector *vector = NULL;
    uint32_t index;
    nam_status status = device_enter(device);
    if (!status) status = make_vector(device, bytes, &vector);
    device_unlock(device);
    if (!status)
        status = flow_use(flow, vector->named.base, USE_OWNED, &(Subject){"the scratch", NULL, "a flow"}, &index);
    if (!status) flow->scratch = (nam_view_){(void *)(uintptr_t)vector->named.base, bytes};
    device_lock(device);
    if (status && vector) handle_revoke(&vector->named);
    if (status) vector_release(vector);
    device_unlock(device);
    return status;
}

nam_view_ nam_flow_scratch_(NAM_SITE_, nam_flow *handle, size_t size, size_t len) {
    Site site = {file, line};
    uint64_t bytes = times(size, len);
    Flow *flow = flow_to_record(handle, site, "nam_flow_scratch");
    if (flow && (!flow->scratch.ptr || flow->scratch.len < bytes)) flow_check(flow, site, replace_scratch(flow, bytes));
    return flow && !flow->error.code ? (nam_view_){flow->scratch.ptr, len} : (nam_view_){0};
}
