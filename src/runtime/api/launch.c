/* nam_run, the typed form of flow_launch, and the registration of nams. nam/flow.h says how the stubs work. */
#include "api.h"

#include "runtime/kernel/registry.h"

/* nam_run calls this through any nam's prototype, which the calling conventions allow. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static void
do_nothing(void) {
}

nam_function_ nam_find_stub_(const nam_launch_ *launch, nam_function_ function, const char *name) {
    Site site = site_of(launch->file, launch->line);
    Flow *flow = flow_to_record(launch->flow, site, "nam_run");
    if (!flow) return do_nothing;
    Kernel *kernel;
    nam_status status = flow_find_kernel(flow, function, name, &kernel);
    flow_check(flow, site, status);
    return status ? do_nothing : kernel->stub;
}

void nam_record_(const nam_space *space, const nam_entry_ *entry, const void *const *values) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    const nam_launch_ *launch = (const nam_launch_ *)space;
    Site site = site_of(launch->file, launch->line);
    Flow *flow = flow_to_record(launch->flow, site, "nam_run");
    if (!flow) return;
    /* Evaluating the arguments may have launched another nam since the stub was found. */
    Kernel *kernel = flow->last_kernel;
    nam_status status = NAM_OK;
    if (!kernel || kernel->entry != entry) status = flow_find_kernel(flow, entry->function, "the function", &kernel);
    if (!status)
        status = flow_launch(flow, kernel, space,
                             (Arguments){values, kernel->descriptor->params.count, .unchecked = launch->unchecked});
    flow_check(flow, site, status);
}

void nam_register_(const nam_entry_ *entries, size_t count) { registry_add(entries, count); }

typedef struct {
    const nam_entry_ *entries;
    size_t count;
    bool is_unmapped; /* the program's own code stays mapped, and so does a library's at exit */
} Unloading;

static void unload(nam_device *device, const void *context) {
    const Unloading *object = context;
    kernels_unload(&device->kernels, object->entries, object->count, object->is_unmapped);
}

void nam_unregister_(const nam_entry_ *entries, size_t count) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (!registry_remove(entries)) return;
    devices_visit(unload, &(Unloading){entries, count, is_in_library(entries) && !exit_has_begun()});
}
