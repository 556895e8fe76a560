/* The list of devices is made once, and lives as long as the process. A failure to make it is not remembered. */
#include "adapter.h"

#include "fork.h"
#include "runtime/cpu/backend.h"
#include "runtime/support/handle.h"
#include "runtime/vulkan/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Adapter vulkan_adapters[MAX_ADAPTERS], cpu_adapter;
static size_t vulkan_count, cpu_count;

IN_FORKED_CHILD { pthread_mutex_init(&list_lock, NULL); }

static void point_at_strings(Adapter *adapter) {
    adapter->info.name = adapter->name;
    adapter->info.driver = adapter->driver;
}

static nam_status list_adapters(const Backend *backend, Adapter *adapters, size_t *known, size_t *count) {
    pthread_mutex_lock(&list_lock);
    nam_status status = NAM_OK;
    if (!*known) {
        size_t found = 0;
        status = backend->list(adapters, &found);
        for (size_t i = 0; i < found; i++) {
            point_at_strings(&adapters[i]);
            adapter_note_matrix_units(&adapters[i]);
            adapters[i].info.max_vector_bytes = min(adapters[i].info.max_vector_bytes, HANDLE_MAX_BYTES);
        }
        if (!status) *known = found;
    }
    *count += *known;
    pthread_mutex_unlock(&list_lock);
    return status;
}

/* Counts Vulkan's devices if asked to, and then the cpu device, which is always there. The status is Vulkan's. */
static nam_status count_adapters(bool with_vulkan, size_t *count) {
    *count = 0;
    TRY(list_adapters(&cpu_backend, &cpu_adapter, &cpu_count, count));
    if (!with_vulkan) return NAM_OK;
    if (!fork_allows_vulkan())
        return failure(NAM_ERROR_NO_DEVICE,
                       "the parent of this process has loaded Vulkan, which does not survive a fork" HELP
                       "fork before nam_open, or use the cpu device in the child");
    TRY(list_adapters(&vulkan_backend, vulkan_adapters, &vulkan_count, count));
    static atomic_bool is_guarded;
    if (!atomic_exchange(&is_guarded, true)) fork_guard_exit();
    return NAM_OK;
}

const Adapter *adapter_at(size_t index, size_t count) {
    return index + 1 < count ? &vulkan_adapters[index] : &cpu_adapter;
}

size_t adapter_count(void) {
    size_t count;
    count_adapters(true, &count);
    return count;
}

static bool matches(const Adapter *adapter, size_t index, const char *request) {
    if (!request[0] || !strcmp(request, adapter->backend->name)) return true;
    /* A number too large for an index may be part of a name: "4090". */
    char *end;
    unsigned long number = strtoul(request, &end, 10);
    if (!*end && number < MAX_ADAPTERS) return number == index;
    return strcasestr(adapter->name, request);
}

static nam_status fail_to_match(const char *request, size_t count) {
    char names[640] = "";
    for (size_t i = 0, used = 0; i < count && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%zu: %s", i ? "; " : "", i,
                                 adapter_at(i, count)->name);
    return failure(NAM_ERROR_NO_DEVICE,
                   "no device matches \"%.100s\"; there %s %s" HELP
                   "set nam_options.device or NAM_DEVICE to \"cpu\", \"vulkan\", an index or part of a name",
                   request, count == 1 ? "is only" : "are", names);
}

nam_status adapter_choose(const char *request, Adapter *chosen) {
    if (!request || !request[0]) request = getenv("NAM_DEVICE");
    if (!request) request = "";
    size_t count;
    nam_status status = count_adapters(strcmp(request, cpu_backend.name) != 0, &count);
    if (status && (status != NAM_ERROR_NO_DEVICE || !strcmp(request, vulkan_backend.name))) return status;
    const Adapter *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const Adapter *adapter = adapter_at(i, count);
        if (matches(adapter, i, request) && (!best || adapter->kind < best->kind)) best = adapter;
    }
    if (!best) return fail_to_match(request, count);
    *chosen = *best;
    point_at_strings(chosen);
    return NAM_OK;
}
