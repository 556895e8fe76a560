/* The public calls of nam/vec.h. Each finds its vector, takes the device's lock, does its work in functions that can
 * simply return an error, and leaves. */
#include "api.h"

#include "runtime/device/profile.h"
#include "runtime/memory/wrapping.h"

typedef struct {
    Site site;
    Subject subject;
    Vector *vector;
} Call;

/* Whatever it returns, `leave` must follow. */
static nam_status enter(Call *call, uint64_t handle) {
    HandleEntry *entry;
    TRY(check_release(call->site));
    TRY(handle_acquire(handle, NULL, &call->subject, &entry));
    call->vector = (Vector *)entry;
    nam_status status = device_enter(call->vector->device);
    if (!call->vector->wrapping) return status;
    status = wrappings_enter(call->vector->pool);
    if (status || call->vector->handle.base) return status;
    return failure(NAM_ERROR_BAD_ARGUMENT, "%s was freed by another thread" HELP "free a vector after its last use",
                   SUBJECT_TEXT(&call->subject));
}

typedef struct {
    uint64_t address, handle;
    unsigned devices; /* that have wrapped the address */
} Search;

static void search_device(nam_device *device, const void *context) {
    Search *search = *(Search *const *)context;
    uint64_t handle = wrapped_handle_of(&device->vectors, search->address);
    if (handle) search->handle = handle, search->devices++;
}

/* These calls name no device, so a host pointer stands for a handle only if just one device has wrapped it. */
static uint64_t as_handle(uint64_t pointer) {
    Search search = {.address = pointer};
    if (pointer && !is_handle(pointer)) devices_visit(search_device, (const void *)&(Search *){&search});
    return search.devices == 1 ? search.handle : pointer;
}

static nam_status leave(Call *call, nam_status status) {
    if (!call->vector) return report(NULL, call->site, status, NULL);
    Device *device = call->vector->device;
    if (call->vector->wrapping) wrappings_leave(call->vector->pool);
    vector_release(call->vector);
    return finish_call(device, call->site, status);
}

static nam_view_ view_of(const Vector *vector, size_t len) {
    return (nam_view_){(void *)(uintptr_t)(vector->handle.base + vector->begin), len};
}

/* What stands for a vector that could not be made. With no length it would be an empty slice, which is no error. */
static nam_view_ no_vector(size_t len) { return (nam_view_){NULL, max(len, 1)}; }

static nam_status check_host(nam_host_ host, uint64_t bytes, const char *call) {
    if (bytes && (!host.ptr || is_handle((uintptr_t)host.ptr)))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the host pointer of %s is %s" HELP "pass %" PRIu64
                       " bytes of host memory; nam_copy copies between vectors",
                       call, host.ptr ? "a vector's handle" : "NULL", bytes);
    if (bytes <= host.room) return NAM_OK;
    return failure(NAM_ERROR_RANGE,
                   "%s copies %" PRIu64 " bytes, but the host's object has only %zu" HELP
                   "make the array longer, or copy fewer elements: nam_sub(v.slice, begin, end) is a part of a vector",
                   call, bytes, host.room);
}

static nam_status check_closed(const Call *call, bool to_write) {
    if (!(to_write ? call->vector->open_uses : call->vector->open_writes)) return NAM_OK;
    return failure(NAM_ERROR_OPEN_FLOW,
                   "%s is %s by a flow that is still open" HELP
                   "recorded work runs only after nam_flow_end: end the flow first",
                   SUBJECT_TEXT(&call->subject), to_write ? "used" : "written");
}

static nam_status check_whole(const Call *call, const nam_view_ *vec) {
    int64_t offset = (int64_t)(handle_offset((uintptr_t)vec->ptr) - call->vector->begin);
    if (!offset) return NAM_OK;
    return failure(NAM_ERROR_BAD_ARGUMENT,
                   "%s points %" PRId64 " bytes into a vector" HELP
                   "pass the vector with the .ptr that it was made with",
                   SUBJECT_TEXT(&call->subject), offset);
}

static nam_status check_size(const Device *device, uint64_t len, size_t size) {
    const nam_device_info *info = &device->adapter.info;
    if (saturating_mul(len, size) <= info->max_vector_bytes) return NAM_OK;
    return failure(NAM_ERROR_OUT_OF_MEMORY,
                   "%" PRIu64 " elements of %zu bytes are more than the %zu bytes that a vector can have on %s" HELP
                   "split the data among several vectors, and check for a negative length",
                   len, size, info->max_vector_bytes, info->name);
}

/* Runs one of the two transfers, on the profile's clock if there is one. */
static nam_status transfer(Vector *vector, uint64_t offset, const void *source, void *target, uint64_t bytes) {
    if (vector->wrapping)
        return source ? wrapping_write(vector, offset, source, bytes) : wrapping_read(vector, offset, target, bytes);
    Device *device = vector->device;
    double start = device->profile ? seconds_now() : 0;
    TRY(source ? transfer_write(vector, offset, source, bytes) : transfer_read(vector, offset, target, bytes));
    if (device->profile) profile_host_call(device, &(Work){source ? "upload" : "download", .bytes = bytes}, start);
    return NAM_OK;
}

/* Sets the bytes from `offset` to `end`: from `host`, or to zero. */
static nam_status set_bytes(Vector *vector, uint64_t offset, uint64_t end, const void *host) {
    if (offset >= end) return NAM_OK;
    return host ? transfer(vector, offset, host, NULL, end - offset) : transfer_zero(vector, offset, end - offset);
}

/* A new vector with a handle, holding as much of `head` as fits, if any, and then `host` or zeros. */
static nam_status build(VectorPool *pool, uint64_t bytes, uint64_t capacity, Vector *head, const void *host,
                        Vector **vector) {
    Vector *made;
    TRY(vector_create(pool, bytes, capacity, &made));
    uint64_t kept = head ? min(head->bytes, bytes) : 0;
    nam_status status = kept ? transfer_copy(made, head, kept) : NAM_OK;
    if (!status) status = set_bytes(made, kept, bytes, host);
    if (!status) status = handle_assign(&made->handle);
    if (status)
        vector_release(made);
    else
        *vector = made;
    return status;
}

static nam_view_ make(Site site, const char *call, nam_device *device, size_t size, size_t len, const nam_host_ *host) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (check_call(site, call, device, "device")) return no_vector(len);
    Vector *vector = NULL;
    nam_status status = device_enter(&device->core);
    if (!status) status = check_size(&device->core, len, size);
    if (!status && host) status = check_host(*host, len * size, call);
    if (!status) status = build(&device->vectors, len * size, len * size, NULL, host ? host->ptr : NULL, &vector);
    finish_call(&device->core, site, status);
    return vector ? view_of(vector, len) : no_vector(len);
}

nam_view_ nam_vec_new_(NAM_SITE_, nam_device *device, size_t size, size_t len) {
    return make(site_of(file, line), "nam_vec_new", device, size, len, NULL);
}

nam_view_ nam_vec_from_(NAM_SITE_, nam_device *device, size_t size, nam_host_ host, size_t len) {
    return make(site_of(file, line), "nam_vec_from", device, size, len, &host);
}

static nam_status wrap(VectorPool *pool, size_t size, nam_host_ host, size_t len, Vector **vector) {
    TRY(check_size(pool->device, len, size));
    TRY(check_host(host, len * size, "nam_vec_wrap"));
    nam_status status = wrappings_enter(pool);
    if (!status) status = vector_wrap(pool, (void *)host.ptr, len * size, vector);
    wrappings_leave(pool);
    return status;
}

nam_view_ nam_vec_wrap_(NAM_SITE_, nam_device *device, size_t size, nam_host_ host, size_t len) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    if (check_call(site, "nam_vec_wrap", device, "device")) return no_vector(len);
    Vector *vector = NULL;
    nam_status status = device_enter(&device->core);
    finish_call(&device->core, site, status ? status : wrap(&device->vectors, size, host, len, &vector));
    return vector ? view_of(vector, len) : no_vector(len);
}

static nam_status clone_of(Vector *original, uint64_t bytes, Vector **clone) {
    if (!original->wrapping) return build(original->pool, bytes, bytes, original, NULL, clone);
    TRY(wrapping_settle(original, false));
    return build(original->pool, bytes, bytes, NULL, original->wrapping->host, clone);
}

nam_view_ nam_vec_clone_(NAM_SITE_, nam_view_ vec, size_t size) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Call call = {site_of(file, line), {"the vector", NULL, "nam_vec_clone"}, NULL};
    Vector *clone = NULL;
    uint64_t bytes = 0;
    nam_status status = enter(&call, (uintptr_t)vec.ptr);
    if (!status) status = check_whole(&call, &vec);
    if (!status) status = vector_check_range(call.vector, (uintptr_t)vec.ptr, vec.len, size, &call.subject, &bytes);
    if (!status) status = check_closed(&call, false);
    if (!status) status = clone_of(call.vector, bytes, &clone);
    leave(&call, status);
    return clone ? view_of(clone, vec.len) : no_vector(vec.len);
}

/* The call's own reference keeps the vector until it leaves. */
static void drop_handle(const Call *call) {
    if (handle_revoke(&call->vector->handle)) call->vector->handle.references--;
}

/* Grows by half at least, unless only the exact size can be had. */
static nam_status move_to_larger(const Call *call, uint64_t bytes, const void *host, Vector **vector) {
    Vector *old = call->vector;
    uint64_t roomy = min(old->range->size + old->range->size / 2, old->device->adapter.info.max_vector_bytes);
    nam_status status = build(old->pool, bytes, max(bytes, roomy), old, host, vector);
    if (status == NAM_ERROR_OUT_OF_MEMORY && roomy > bytes) status = build(old->pool, bytes, bytes, old, host, vector);
    if (!status) drop_handle(call);
    return status;
}

static nam_status check_resizable(const Call *call) {
    if (!call->vector->wrapping) return NAM_OK;
    return failure(NAM_ERROR_BAD_ARGUMENT,
                   "%s wraps the program's own memory, so its length is fixed" HELP
                   "free the vector, reallocate the memory, and wrap it again",
                   SUBJECT_TEXT(&call->subject));
}

/* New elements come from `host`, or are zero. Nothing that the user can see changes until nothing can fail. */
static nam_status resize(const Call *call, nam_view_ *vec, size_t size, uint64_t len, const void *host) {
    Vector *vector = call->vector;
    TRY(check_resizable(call));
    TRY(check_whole(call, vec));
    TRY(check_closed(call, true));
    TRY(check_size(vector->device, len, size));
    uint64_t bytes = len * size;
    if (bytes > vector->range->size) {
        TRY(move_to_larger(call, bytes, host, &vector));
    } else {
        TRY(set_bytes(vector, vector->bytes, bytes, host));
        TRY(check_closed(call, true)); /* again, for the lock was given up */
        vector->bytes = bytes;
        handle_renew(&vector->handle);
    }
    *vec = view_of(vector, len);
    return NAM_OK;
}

nam_status nam_vec_resize_(NAM_SITE_, nam_view_ *vec, size_t size, size_t len) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    TRY(check_call(site_of(file, line), "nam_vec_resize", vec, "vector"));
    Call call = {site_of(file, line), {"the vector", NULL, "nam_vec_resize"}, NULL};
    nam_status status = enter(&call, (uintptr_t)vec->ptr);
    return leave(&call, status ? status : resize(&call, vec, size, len, NULL));
}

static nam_status append(const Call *call, nam_view_ *vec, size_t size, nam_host_ host, size_t count) {
    TRY(check_resizable(call));
    if (saturating_mul(vec->len, size) != call->vector->bytes)
        return failure(NAM_ERROR_RANGE,
                       "%s says that it has %zu elements of %zu bytes, but has %" PRIu64 " bytes" HELP
                       "change a vector's length with nam_vec_resize only",
                       SUBJECT_TEXT(&call->subject), vec->len, size, call->vector->bytes);
    TRY(check_size(call->vector->device, count, size));
    TRY(check_host(host, saturating_mul(count, size), "nam_vec_append"));
    return resize(call, vec, size, count > SIZE_MAX - vec->len ? SIZE_MAX : vec->len + count, host.ptr);
}

nam_status nam_vec_append_(NAM_SITE_, nam_view_ *vec, size_t size, nam_host_ host, size_t count) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    TRY(check_call(site_of(file, line), "nam_vec_append", vec, "vector"));
    Call call = {site_of(file, line), {"the vector", NULL, "nam_vec_append"}, NULL};
    nam_status status = enter(&call, (uintptr_t)vec->ptr);
    return leave(&call, status ? status : append(&call, vec, size, host, count));
}

void nam_vec_free_(NAM_SITE_, nam_view_ *vec) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (vec && !vec->ptr) vec->len = 0;
    if (!vec || !vec->ptr) return;
    Call call = {site_of(file, line), {"the vector", NULL, "nam_vec_free"}, NULL};
    nam_status status = enter(&call, (uintptr_t)vec->ptr);
    if (call.vector) status = check_whole(&call, vec); /* a lost device still frees */
    if (call.vector && !status && call.vector->wrapping) status = vector_unwrap(call.vector);
    if (call.vector && !status) drop_handle(&call);
    if (!call.vector || !call.vector->handle.base) *vec = (nam_view_){0};
    leave(&call, status);
}

static nam_status check_transfer(const Call *call, uint64_t handle, size_t len, size_t size, nam_host_ host,
                                 bool to_write) {
    uint64_t bytes;
    TRY(vector_check_range(call->vector, handle, len, size, &call->subject, &bytes));
    TRY(check_host(host, bytes, call->subject.call));
    return check_closed(call, to_write);
}

nam_status nam_read_(NAM_SITE_, uintptr_t handle, size_t len, size_t size, nam_host_ host) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Call call = {site_of(file, line), {"the view", NULL, "nam_read"}, NULL};
    handle = as_handle(handle);
    nam_status status = enter(&call, handle);
    if (!status) status = check_transfer(&call, handle, len, size, host, false);
    if (!status) status = transfer(call.vector, handle_offset(handle), NULL, (void *)host.ptr, len * size);
    if (!status && call.vector->device->fault.code) status = error_repeat(&call.vector->device->fault);
    return leave(&call, status);
}

nam_status nam_write_(NAM_SITE_, uintptr_t handle, size_t len, size_t size, nam_host_ host) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Call call = {site_of(file, line), {"the view", NULL, "nam_write"}, NULL};
    handle = as_handle(handle);
    nam_status status = enter(&call, handle);
    if (!status) status = check_transfer(&call, handle, len, size, host, true);
    if (!status) status = set_bytes(call.vector, handle_offset(handle), handle_offset(handle) + len * size, host.ptr);
    return leave(&call, status);
}

void *nam_address_(NAM_SITE_, uintptr_t handle) {
    if (!handle) return NULL;
    Call call = {site_of(file, line), {"the element", NULL, "nam_address"}, NULL};
    uint64_t address = 0, bytes;
    handle = as_handle(handle);
    nam_status status = enter(&call, handle);
    if (!status) status = vector_check_range(call.vector, handle, 0, 1, &call.subject, &bytes);
    if (!status) {
        call.vector->addressed = true;
        address = place_address(vector_place(call.vector, handle_offset(handle)));
    }
    leave(&call, status);
    return (void *)(uintptr_t)address;
}
