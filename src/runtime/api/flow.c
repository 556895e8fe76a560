/* The calls of nam/flow.h, but for nam_run, which is in launch.c. */
#include "api.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

nam_flow *nam_flow_begin_(NAM_SITE_, nam_device *device) {
    Site site = site_of(file, line);
    if (check_call(site, "nam_flow_begin", device, "device")) return NULL;
    nam_flow *handle = NULL;
    nam_status status = device_enter(&device->core);
    finish_call(&device->core, site, status ? status : flow_open(&device->flows, site, &handle));
    return handle;
}

/* An algorithm makes many calls in the name of its caller's one line, and that is one mistake. */
static bool was_just_reported(const nam_flow *handle, Site site) {
    static _Thread_local const nam_flow *last_handle;
    static _Thread_local Site last_site;
    const nam_error *last = nam_last_error();
    bool is_same = handle == last_handle && site.file == last_site.file && site.line == last_site.line;
    last_handle = handle;
    last_site = site;
    return is_same && site.file && last->code == NAM_ERROR_BAD_ARGUMENT && last->line == site.line;
}

/* Where there is a line to show, `call` may be one that an algorithm makes, which the user has never heard of. */
Flow *flow_find(const nam_flow *handle, Site site, const char *call) {
    Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    if (flow || !handle || was_just_reported(handle, site)) return flow;
    nam_status status = failure(NAM_ERROR_BAD_ARGUMENT,
                                "the flow of %s has already ended, or is the parent process's" HELP
                                "nam_flow_end, nam_flow_keep, nam_flow_cancel and nam_close end a flow; begin another",
                                site.file ? "this call" : call);
    report(NULL, site, status, NULL);
    return NULL;
}

nam_status nam_flow_end_(NAM_SITE_, nam_flow *handle) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    TRY(check_call(site, "nam_flow_end", handle, "flow"));
    Flow *flow = flow_find(handle, site, "nam_flow_end");
    if (!flow) return NAM_ERROR_BAD_ARGUMENT;
    Device *core = flow->device;
    nam_status status = flow_seal(flow, false);
    if (!status) status = flow_submit(flow);
    flow_close(flow, status ? 0 : core->queue.submitted);
    return finish_call(core, site, status);
}

void flow_cancel(Flow *flow) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Device *core = flow->device;
    device_lock(core);
    flow_close(flow, 0);
    device_unlock(core);
}

void nam_flow_cancel(nam_flow *handle) {
    Flow *flow = flow_find(handle, (Site){0}, "nam_flow_cancel");
    if (flow) flow_cancel(flow);
}

void nam_copy_(NAM_SITE_, nam_flow *handle, uintptr_t to, size_t to_len, size_t size, uintptr_t from, size_t from_len) {
    Site site = site_of(file, line);
    Flow *flow = flow_to_record(handle, site, "nam_copy");
    if (flow) flow_check(flow, site, flow_copy(flow, to, to_len, size, from, from_len));
}

void nam_fill_(NAM_SITE_, nam_flow *handle, uintptr_t to, size_t len, size_t size, const void *value, bool indirect) {
    Site site = site_of(file, line);
    Flow *flow = flow_to_record(handle, site, "nam_fill");
    if (flow && indirect) memcpy(&value, value, sizeof value);
    if (flow) flow_check(flow, site, flow_fill(flow, to, len, size, value));
}

nam_mark nam_flow_mark_(NAM_SITE_, nam_flow *handle) {
    Site site = site_of(file, line);
    nam_mark mark = {nam_flow_device(handle), 0};
    Flow *flow = flow_to_record(handle, site, "nam_flow_mark");
    if (flow) flow_check(flow, site, flow_mark(flow, &mark.serial_));
    return mark;
}

double nam_elapsed_(NAM_SITE_, nam_mark from, nam_mark to) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    nam_device *device = from.device_;
    double seconds = NAN;
    if (check_call(site, "a mark of nam_elapsed", device, "flow")) return seconds;
    nam_status status = device_enter(&device->core);
    if (!status && to.device_ != device)
        status = failure(NAM_ERROR_BAD_ARGUMENT,
                         "the marks of nam_elapsed are not of one device" HELP "each device has a clock of its own");
    if (!status) status = marks_elapsed(&device->flows, from.serial_, to.serial_, &seconds);
    finish_call(&device->core, site, status);
    return seconds;
}

nam_device *nam_flow_device(const nam_flow *handle) {
    const Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    return flow ? device_of(flow->device) : NULL;
}

nam_status nam_flow_status(const nam_flow *handle) {
    const Flow *flow = flow_handle_find(handle, HANDLE_OF_FLOW);
    return flow ? flow->error.code : NAM_ERROR_BAD_ARGUMENT;
}

nam_view_ nam_flow_scratch_(NAM_SITE_, nam_flow *handle, size_t size, size_t len) {
    Site site = site_of(file, line);
    uint64_t bytes = saturating_mul(size, len);
    Flow *flow = flow_to_record(handle, site, "nam_flow_scratch");
    if (flow && (!flow->scratch.ptr || flow->scratch.len < bytes)) {
        USE_DEFAULT_FLOAT_ENVIRONMENT();
        flow_check(flow, site, flow_replace_scratch(flow, bytes));
    }
    return flow && !flow->error.code ? (nam_view_){flow->scratch.ptr, len} : (nam_view_){0};
}

void nam_flow_fail_(NAM_SITE_, nam_flow *handle, nam_status code, const char *format, ...) {
    Site site = site_of(file, line);
    Flow *flow = flow_to_record(handle, site, "nam_flow_fail");
    if (!flow || !code) return;
    char message[sizeof flow->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    flow_check(flow, site, failure(code, "%s", message));
}
