/* A device's kernels, from their first launch to the unloading of their library. */
#include "kernel.h"

#include "abi/executor.h"
#include "mirror.h"
#include "registry.h"
#include "runtime/checked/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void destroy(Kernel *kernel) {
    for (Program *program = kernel->programs, *next; program; program = next) {
        next = program->next;
        kernel->device->backend->destroy_program(kernel->device->state, program->native);
        vector_release(program->data);
        free(program);
    }
    for (uint32_t i = 0; i < kernel->descriptor->globals.count; i++)
        mirror_release(kernel->device, kernel->globals[i].mirror);
    free(kernel);
}

/* Another file's static has an accessor only if namcc knew, in compiling that file, that a nam might need one. */
static nam_status find_globals(Kernel *kernel) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_global *globals = nam_descriptor_array(descriptor, descriptor->globals);
    for (uint32_t i = 0; i < descriptor->globals.count; i++) {
        if (!kernel->entry->globals[i])
            return failure(NAM_ERROR_NOT_A_NAM,
                           "`%s` reads the static `%s` of another source, whose object does not say where it is" HELP
                           "compile that source with namcc too, and name it with --with there as well",
                           kernel->name, nam_descriptor_string(descriptor, globals[i].name));
        Global *global = &kernel->globals[i];
        global->address = kernel->entry->globals[i]();
        if (globals[i].length) TRY(mirror_acquire(kernel->device, global->address, &globals[i], &global->mirror));
    }
    return NAM_OK;
}

static nam_status add_kernel(nam_device *device, nam_function_ function, const nam_entry_ *entry, Kernel **kernel) {
    const nam_descriptor *original = entry->descriptor;
    TRY(map_reserve(&device->kernel_of));
    Kernel *made = calloc(1, sizeof *made + original->globals.count * sizeof(Global) + original->size);
    if (!made) return no_host_memory();
    Global *globals = (Global *)(made + 1);
    const nam_descriptor *descriptor = memcpy(globals + original->globals.count, original, original->size);
    *made = (Kernel){.device = device,
                     .function = function,
                     .stub = entry->stub,
                     .entry = entry,
                     .descriptor = descriptor,
                     .globals = globals,
                     .name = nam_descriptor_string(descriptor, descriptor->name),
                     .tag = ++device->last_tag,
                     .pace = pace_from_steps(((const nam_executor *)entry->executors[NAM_EXECUTOR_BASELINE])->steps),
                     .compile_lock = PTHREAD_MUTEX_INITIALIZER,
                     .next = device->kernels};
    nam_status status = find_globals(made);
    if (status) {
        destroy(made);
        return status;
    }
    map_set(&device->kernel_of, (uintptr_t)function, (uintptr_t)made);
    *kernel = device->kernels = made;
    return NAM_OK;
}

/* Adds the kernel only if it is given the entry; otherwise the result may be NULL. */
static nam_status take_kernel(nam_device *device, nam_function_ function, const nam_entry_ *entry, Kernel **kernel) {
    device_lock(device);
    *kernel = (Kernel *)map_get(&device->kernel_of, (uintptr_t)function);
    nam_status status = !*kernel && entry ? add_kernel(device, function, entry, kernel) : NAM_OK;
    if (*kernel) (*kernel)->open_uses++;
    device_unlock(device);
    return status;
}

nam_status kernel_acquire(nam_device *device, nam_function_ function, const char *name, Kernel **kernel) {
    TRY(take_kernel(device, function, NULL, kernel));
    if (*kernel) return NAM_OK;
    const nam_entry_ *entry;
    TRY(registry_find(function, name, &entry));
    return take_kernel(device, function, entry, kernel);
}

/* Its code is about to go, so a timeout cannot end this wait. */
static void outwait(const Kernel *kernel) {
    const nam_device *device = kernel->device;
    uint64_t completed = 0;
    device->backend->wait(device->state, kernel->last_use, device->timeout_seconds, &completed);
    if (completed >= kernel->last_use) return;
    warning("dlclose has waited %g s for `%s`, and must wait until it ends" HELP "look for an endless loop",
            device->timeout_seconds, kernel->name);
    device->backend->wait(device->state, kernel->last_use, INFINITY, &completed);
}

void kernels_unload(nam_device *device, const nam_entry_ *entries, size_t count, bool is_unmapped) {
    for (Kernel **link = &device->kernels, *kernel; (kernel = *link);) {
        if ((uintptr_t)kernel->entry - (uintptr_t)entries >= count * sizeof *entries) {
            link = &kernel->next;
            continue;
        }
        *link = kernel->next;
        kernel->next = device->unloaded_kernels;
        device->unloaded_kernels = kernel;
        kernel->unloaded = true;
        if (device->backend->runs_host_code && is_unmapped) outwait(kernel);
        map_set(&device->kernel_of, (uintptr_t)kernel->function, 0);
    }
}

void kernels_collect(nam_device *device) {
    for (Kernel **link = &device->unloaded_kernels, *kernel; (kernel = *link);) {
        if (kernel->open_uses || kernel->last_use > device->queue.completed) {
            link = &kernel->next;
            continue;
        }
        *link = kernel->next;
        destroy(kernel);
    }
}

void kernels_free_all(nam_device *device) {
    kernels_collect(device);
    for (Kernel *kernel = device->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        destroy(kernel);
    }
    free(device->kernel_of.entries);
    for (size_t i = 0; i < COUNT_OF(device->probes); i++)
        if (device->probes[i]) device->backend->destroy_program(device->state, device->probes[i]);
}

/* Walks the loaded kernels and then the unloaded ones; starts from NULL. */
static const Kernel *next_kernel(const nam_device *device, const Kernel *kernel) {
    const Kernel *next = kernel ? kernel->next : device->kernels;
    return next || (kernel && kernel->unloaded) ? next : device->unloaded_kernels;
}

const char *kernels_in_flight(const nam_device *device, char names[NAMES_BYTES]) {
    size_t used = 0;
    for (const Kernel *kernel = NULL; (kernel = next_kernel(device, kernel)) && used < NAMES_BYTES;)
        if (kernel->last_use > device->queue.completed)
            used += (size_t)snprintf(names + used, NAMES_BYTES - used, "%s`%s`", used ? ", " : "", kernel->name);
    return used ? names : "no nam";
}

static const char *fault_help(uint32_t code) {
    switch (code) {
    case NAM_ERROR_STACK_OVERFLOW: return "raise nam_options.stack_bytes, or look for endless recursion";
    case NAM_ERROR_OUT_OF_BOUNDS: return "to index a vector, take a nam_slice or a nam_slice_mut";
    default: return "call the nam directly on that cell, with nam_cpu_xyz, to see it fail in a debugger";
    }
}

/* Returns false if the fault is the nam's own. */
static bool describe_driver_fault(const Kernel *kernel, const nam_fault *fault, Error *error) {
    const nam_device_info *info = &kernel->device->adapter.info;
    if (fault->site == NAM_SITE_LOOP_CAP)
        error_format(error, NAM_ERROR_LIMIT,
                     "%s ended the loops of `%s` after %zu iterations in all, which is as many as it allows" HELP
                     "use a GPU, the cpu device, or lavapipe from Mesa 26 or later",
                     info->driver, kernel->name, info->max_loop_iterations);
    else if (fault->site == NAM_SITE_LANES)
        error_format(error, NAM_ERROR_LIMIT,
                     "%s did not give the cells of `%s` to its subgroups in order" HELP
                     "use a tile whose number of cells is a multiple of %zu",
                     info->driver, kernel->name, info->subgroup_size);
    else
        return false;
    const nam_descriptor *descriptor = kernel->descriptor;
    error_locate(error, (Site){nam_descriptor_string(descriptor, descriptor->file), (int)descriptor->line});
    return true;
}

void kernels_describe_fault(const nam_device *device, const nam_fault *fault, Error *error) {
    const Kernel *kernel = next_kernel(device, NULL);
    while (kernel && kernel->tag != fault->tag) kernel = next_kernel(device, kernel);
    if (kernel && describe_driver_fault(kernel, fault, error)) return;
    if (kernel && describe_finding(kernel->descriptor, fault, error)) return;
    if (!kernel || fault->site >= kernel->descriptor->sites.count) {
        error_format(error, NAM_ERROR_OUT_OF_BOUNDS,
                     "a nam wrote over the runtime's own memory" HELP "namcc --checked finds writes out of bounds");
        return;
    }
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_fault_site *site =
        (const nam_fault_site *)nam_descriptor_array(descriptor, descriptor->sites) + fault->site;
    const char *file = nam_descriptor_string(descriptor, site->file);
    char stack[64] = "";
    if (site->code == NAM_ERROR_STACK_OVERFLOW)
        snprintf(stack, sizeof stack, ", which has %" PRIu64 " bytes of stack", device->stack_bytes);
    error_format(error, (nam_status)site->code,
                 "%.400s at %s:%u, in `%s`, in cell (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")%s" HELP "%s",
                 nam_descriptor_string(descriptor, site->text), file, site->line, kernel->name, fault->cell[0],
                 fault->cell[1], fault->cell[2], stack, fault_help(site->code));
    error_locate(error, (Site){file, (int)site->line});
}
