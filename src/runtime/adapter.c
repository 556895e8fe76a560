/* The list of devices is made once, and lives as long as the process. A failure to make it is not remembered. */
#include "adapter.h"

#include "handle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Adapter adapters[MAX_ADAPTERS];
static size_t adapter_count;

static void point_at_strings(Adapter *adapter) {
    adapter->info.name = adapter->name;
    adapter->info.driver = adapter->driver;
}

static nam_status list_adapters(size_t *count) {
    pthread_mutex_lock(&list_lock);
    nam_status status = NAM_OK;
    if (!adapter_count) {
        size_t found = 0;
        status = vulkan_backend.list(adapters, &found);
        for (size_t i = 0; i < found; i++) {
            point_at_strings(&adapters[i]);
            adapters[i].info.max_vector_bytes = least(adapters[i].info.max_vector_bytes, HANDLE_MAX_BYTES);
        }
        if (!status) adapter_count = found;
    }
    *count = adapter_count;
    pthread_mutex_unlock(&list_lock);
    return status;
}

size_t nam_device_count(void) {
    size_t count;
    return list_adapters(&count) ? 0 : count;
}

const nam_device_info *nam_device_at(size_t index) { return index < nam_device_count() ? &adapters[index].info : NULL; }

static bool matches(size_t index, const char *request) {
    const Adapter *adapter = &adapters[index];
    if (!request[0] || !strcmp(request, adapter->backend->name)) return true;
    if (!strcmp(request, "cpu")) return !adapter->info.is_gpu;
    /* A number too large for an index may be part of a name: "4090". */
    char *end;
    unsigned long number = strtoul(request, &end, 10);
    if (!*end && number < MAX_ADAPTERS) return number == index;
    return strcasestr(adapter->name, request);
}

static nam_status fail_to_match(const char *request, size_t count) {
    char names[640] = "";
    for (size_t i = 0, used = 0; i < count && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%zu: %s", i ? "; " : "", i, adapters[i].name);
    return failure(NAM_ERROR_NO_DEVICE,
                   "no device matches \"%.100s\"; there %s %s" HELP
                   "set nam_options.device or NAM_DEVICE to \"cpu\", \"vulkan\", an index or part of a name",
                   request, count == 1 ? "is only" : "are", names);
}

nam_status adapter_choose(const char *request, Adapter *chosen) {
    if (!request || !request[0]) request = getenv("NAM_DEVICE");
    if (!request) request = "";
    size_t count;
    TRY(list_adapters(&count));
    const Adapter *best = NULL;
    for (size_t i = 0; i < count; i++)
        if (matches(i, request) && (!best || adapters[i].kind < best->kind)) best = &adapters[i];
    if (!best) return fail_to_match(request, count);
    *chosen = *best;
    point_at_strings(chosen);
    return NAM_OK;
}
