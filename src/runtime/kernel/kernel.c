/* A device's kernels, from their first launch to the unloading of their library. */
#include "kernel.h"

#include "abi/executor.h"
#include "registry.h"
#include "tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void destroy(KernelCache *cache, Kernel *kernel) {
    for (Program *program = kernel->programs, *next; program; program = next) {
        next = program->next;
        kernel->device->backend->destroy_program(kernel->device->state, program->native);
        vector_release(program->data);
        free(program);
    }
    for (uint32_t i = 0; i < kernel->descriptor->globals.count; i++)
        mirror_release(&cache->mirrors, kernel->globals[i].mirror);
    tuner_forget(cache, kernel);
    symbols_remove(&kernel->device->symbols, &kernel->symbol);
    free(kernel);
}

/* Another file's static has an accessor only if namcc knew, in compiling that file, that a nam might read it. */
static nam_status find_globals(KernelCache *cache, Kernel *kernel) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_global *globals = nam_descriptor_array(descriptor, descriptor->globals);
    for (uint32_t i = 0; i < descriptor->globals.count; i++) {
        if (!kernel->entry->globals[i])
            return failure(NAM_ERROR_NOT_A_NAM,
                           "`%s` reads the static `%s` of another source, whose object does not say where it is" HELP
                           "compile that source with namcc too, and leave out --with",
                           kernel->name, nam_descriptor_string(descriptor, globals[i].name));
        Global *global = &kernel->globals[i];
        global->address = kernel->entry->globals[i]();
        if (globals[i].is_pinned) cache->has_pinned_mirrors = true;
        if (globals[i].length)
            TRY(mirror_acquire(&cache->mirrors, cache->vectors, global->address, &globals[i], &global->mirror));
    }
    return NAM_OK;
}

static nam_status add_kernel(KernelCache *cache, nam_function_ function, const nam_entry_ *entry, Kernel **kernel) {
    const nam_descriptor *original = entry->descriptor;
    if (entry->overridden)
        return failure(NAM_ERROR_NOT_A_NAM,
                       "`%s` was compiled with another definition of `%s` than the program has" HELP
                       "link the program with namcc",
                       nam_descriptor_name(original), entry->overridden);
    TRY(map_reserve(&cache->by_function));
    Kernel *made = calloc(1, sizeof *made + original->globals.count * sizeof(Global) + original->size);
    if (!made) return no_host_memory();
    Global *globals = (Global *)(made + 1);
    const nam_descriptor *descriptor = memcpy(globals + original->globals.count, original, original->size);
    *made = (Kernel){.device = cache->device,
                     .vectors = cache->vectors,
                     .function = function,
                     .stub = entry->stub,
                     .entry = entry,
                     .descriptor = descriptor,
                     .globals = globals,
                     .name = nam_descriptor_name(descriptor),
                     .pace = pace_from_steps(((const nam_executor *)entry->executors[NAM_EXECUTOR_BASELINE])->steps),
                     .compile_lock = PTHREAD_MUTEX_INITIALIZER,
                     .next = cache->loaded};
    symbols_add(&cache->device->symbols, &made->symbol, descriptor);
    nam_status status = find_globals(cache, made);
    if (status) {
        destroy(cache, made);
        return status;
    }
    map_set(&cache->by_function, (uintptr_t)function, (uintptr_t)made);
    *kernel = cache->loaded = made;
    return NAM_OK;
}

/* Finds the function's kernel, or adds one if given the entry. Without an entry, the result may be NULL. */
static nam_status take_kernel(KernelCache *cache, nam_function_ function, const nam_entry_ *entry, Kernel **kernel) {
    device_lock(cache->device);
    *kernel = (Kernel *)map_get(&cache->by_function, (uintptr_t)function);
    nam_status status = !*kernel && entry ? add_kernel(cache, function, entry, kernel) : NAM_OK;
    if (*kernel) (*kernel)->open_uses++;
    device_unlock(cache->device);
    return status;
}

nam_status kernel_acquire(KernelCache *cache, nam_function_ function, const char *name, Kernel **kernel) {
    TRY(take_kernel(cache, function, NULL, kernel));
    if (*kernel) return NAM_OK;
    const nam_entry_ *entry;
    TRY(registry_find(function, name, &entry));
    return take_kernel(cache, function, entry, kernel);
}

nam_status kernel_acquire_entry(KernelCache *cache, const nam_entry_ *entry, Kernel **kernel) {
    return take_kernel(cache, entry->stub, entry, kernel);
}

static bool is_among(const Kernel *kernel, const nam_entry_ *entries, size_t count) {
    return (uintptr_t)kernel->entry - (uintptr_t)entries < count * sizeof *entries;
}

static bool is_used(const Kernel *kernel) {
    return kernel->open_uses || kernel->symbol.last_use > kernel->device->queue.completed;
}

bool kernels_are_used(const KernelCache *cache, const nam_entry_ *entries, size_t count) {
    for (const Kernel *kernel = cache->loaded; kernel; kernel = kernel->next)
        if (is_among(kernel, entries, count) && is_used(kernel)) return true;
    return false;
}

/* The kernel's code is about to be unmapped, so a timeout cannot end this wait. */
static void wait_for_last_use(const Kernel *kernel) {
    const Device *device = kernel->device;
    uint64_t completed = 0;
    device->backend->wait(device->state, kernel->symbol.last_use, device->timeout_seconds, &completed);
    if (completed >= kernel->symbol.last_use) return;
    warning("dlclose has waited %g s for `%s`, and must wait until it ends" HELP "look for an endless loop",
            device->timeout_seconds, kernel->name);
    device->backend->wait(device->state, kernel->symbol.last_use, INFINITY, &completed);
}

void kernels_unload(KernelCache *cache, const nam_entry_ *entries, size_t count, bool is_unmapped) {
    for (Kernel **link = &cache->loaded, *kernel; (kernel = *link);) {
        if (!is_among(kernel, entries, count)) {
            link = &kernel->next;
            continue;
        }
        *link = kernel->next;
        kernel->next = cache->unloaded;
        cache->unloaded = kernel;
        kernel->unloaded = true;
        if (cache->device->backend->runs_host_code && is_unmapped) wait_for_last_use(kernel);
        map_set(&cache->by_function, (uintptr_t)kernel->function, 0);
    }
}

void kernels_collect(KernelCache *cache) {
    for (Kernel **link = &cache->unloaded, *kernel; (kernel = *link);) {
        if (is_used(kernel)) {
            link = &kernel->next;
            continue;
        }
        *link = kernel->next;
        destroy(cache, kernel);
    }
}

void kernel_cache_free(KernelCache *cache) {
    kernels_collect(cache);
    for (Kernel *kernel = cache->loaded, *next; kernel; kernel = next) {
        next = kernel->next;
        destroy(cache, kernel);
    }
    free(cache->by_function.entries);
    free(cache->tuner);
}
