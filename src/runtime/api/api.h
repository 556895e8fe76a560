/* The public calls, in one file for each header of include/nam. Only this layer knows the whole nam_device, turns the
 * user's handles into objects, and publishes errors; the layers below only draft them. */
#ifndef NAM_RUNTIME_API_API_H
#define NAM_RUNTIME_API_API_H

#include "runtime/flow/flow.h"
#include "runtime/support/float_environment.h"

/* One part for each layer. Each part points at the parts below it that it uses. */
struct nam_device {
    Device core; /* first, so that device_of can find the rest */
    VectorPool vectors;
    KernelCache kernels;
    FusionCache fusion;
    Window window;
    FlowPool flows;

    Handler handler;
    pthread_t opener;
    bool is_inherited;  /* from the parent of this process */
    bool has_seen_exit; /* under the core's lock */
    nam_device *next;   /* among the open devices */
};

static inline nam_device *device_of(Device *core) { return (nam_device *)core; }

/* From the two values of NAM_HERE_. A binding, which has no place to give, passes NULL and 0. */
static inline Site site_of(const char *file, int line) {
    return (Site){file, line & (NAM_LINES_ - 1), .is_foreign = (unsigned)line / NAM_LINES_ != NAM_RELEASE_ && file};
}

/* The process's open devices. `visit` is called with each one's lock held. */
void devices_add(nam_device *device);
void devices_remove(nam_device *device);
void devices_visit(void (*visit)(nam_device *device, const void *context), const void *context);

/* Unlocked. Publishes the drafted error, and returns `status`; see error_publish. With no device, the error goes to the
 * handler of the last open device that this thread opened. */
nam_status report(Device *core, Site site, nam_status status, Error *kept);

/* Drafts an error if the call was compiled with the headers of another release. No argument can be trusted then. */
nam_status refuse_release(void);
static inline nam_status check_release(Site site) { return site.is_foreign ? refuse_release() : NAM_OK; }

/* Begins a public call: reports one from another release, and one whose `object`, which is a `what`, is NULL. */
nam_status refuse_call(Site site, const char *call, const char *what);
static inline nam_status check_call(Site site, const char *call, const void *object, const char *what) {
    return site.is_foreign || !object ? refuse_call(site, call, what) : NAM_OK;
}

/* Ends a public call: unlocks, prints what nams have printed, and reports `status` unless it is NAM_OK. */
static inline nam_status finish_call(Device *core, Site site, nam_status status) {
    device_unlock(core);
    output_print_if_due(&core->output);
    return status ? report(core, site, status, NULL) : NAM_OK;
}

/* The flow behind a handle that the user passed to `call`. If the handle is stale, it reports that and gives NULL. */
Flow *flow_find(const nam_flow *handle, Site site, const char *call);

/* Reports a failure in recording, and makes it stick to the flow. Does nothing for NAM_OK. */
static inline void flow_check(Flow *flow, Site site, nam_status status) {
    if (status) report(flow->device, site, status, &flow->error);
}

/* flow_find for a call that records. Such a call does nothing once the flow has failed, so this gives NULL then too. */
static inline Flow *flow_to_record(const nam_flow *handle, Site site, const char *call) {
    Flow *flow = flow_find(handle, site, call);
    if (!flow || flow->error.code) return NULL;
    flow_check(flow, site, check_release(site));
    return site.is_foreign ? NULL : flow;
}

/* Unlocked. Discards a flow or a replay. */
void flow_cancel(Flow *flow);

/* With no lock held. Unloads the code of modules that has been replaced or freed, and that no work needs any more. */
void modules_collect(void);

/* For when a device is abandoned, whose work may run any module's code for ever. */
void modules_keep_all(void);

/* Makes sure that the exit handler runs. Call it for each device that is opened. */
void exit_watch(const Adapter *adapter);
bool exit_has_begun(void);

#endif
