/* Mirrors of large globals; see mirror.h. */
#include "mirror.h"

#include "runtime/device/profile.h"

#include <stdlib.h>
#include <string.h>

struct Mirror {
    VectorPool *pool;
    const void *variable;
    uint64_t size;
    bool is_constant, is_pinned;

    /* Under the device's lock. */
    Mirror *next;
    unsigned users;

    pthread_mutex_t lock; /* for the rest; nests outside the device's lock */
    Vector *vector;       /* or NULL; changing it takes both locks */
    bool is_whole;        /* the last upload succeeded */
    char sent[];          /* the bytes of the last upload; empty for a constant */
};

nam_status mirror_acquire(Mirror **list, VectorPool *pool, const void *variable, const nam_global *global,
                          Mirror **mirror) {
    uint64_t size = global->size;
    bool is_constant = global->is_constant, is_pinned = global->is_pinned;
    Mirror *found = *list;
    while (found && (found->variable != variable || found->size != size || found->is_constant != is_constant ||
                     found->is_pinned != is_pinned))
        found = found->next;
    if (!found) {
        found = malloc(sizeof *found + (is_constant ? 0 : size));
        if (!found) return no_host_memory();
        *found = (Mirror){pool, variable, size, is_constant, is_pinned, *list, .lock = PTHREAD_MUTEX_INITIALIZER};
        *list = found;
    }
    found->users++;
    *mirror = found;
    return NAM_OK;
}

void mirror_release(Mirror **list, Mirror *mirror) {
    if (!mirror || --mirror->users) return;
    Mirror **link = list;
    while (*link != mirror) link = &(*link)->next;
    *link = mirror->next;
    vector_release(mirror->vector);
    free(mirror);
}

bool mirror_is_addressed(const Mirror *mirror) { return mirror && mirror->is_pinned && mirror->vector; }

/* Locked. */
static nam_status overwrite(const Mirror *mirror, const char *name) {
    if (!mirror->vector->open_uses) return transfer_write(mirror->vector, 0, mirror->sent, mirror->size);
    return failure(
        NAM_ERROR_OPEN_FLOW,
        "the global `%s`, whose address a nam stores, has changed since a flow that is still open used it" HELP
        "end that flow before the change, or store an index in place of the address",
        name);
}

/* Locked. */
static nam_status upload(Mirror *mirror, const char *name) {
    if (mirror_is_addressed(mirror)) return overwrite(mirror, name);
    vector_release(mirror->vector);
    mirror->vector = NULL;
    Vector *fresh;
    TRY(vector_create(mirror->pool, mirror->size, mirror->size, &fresh));
    fresh->addressed = mirror->is_pinned;
    nam_status status = transfer_write(fresh, 0, mirror->is_constant ? mirror->variable : mirror->sent, mirror->size);
    if (!status) status = handle_assign(&fresh->handle);
    if (status)
        vector_release(fresh);
    else
        mirror->vector = fresh;
    return status;
}

static nam_status refresh(Mirror *mirror, const char *name) {
    if (mirror->is_constant && mirror->vector) return NAM_OK;
    Device *device = mirror->pool->device;
    double start = device->profile ? seconds_now() : 0;
    bool is_current = mirror->is_whole && !memcmp(mirror->sent, mirror->variable, mirror->size);
    if (is_current && !device->profile) return NAM_OK;
    if (!is_current && !mirror->is_constant) memcpy(mirror->sent, mirror->variable, mirror->size);
    nam_status status = device_enter(device);
    if (!status && !is_current) status = upload(mirror, name);
    mirror->is_whole = is_current || !status;
    if (!status && device->profile)
        profile_host_call(device, &(Work){is_current ? "compare globals" : "upload globals", .bytes = mirror->size},
                          start);
    device_unlock(device);
    return status;
}

nam_status mirror_update(Mirror *mirror, const char *name, Vector **vector) {
    pthread_mutex_lock(&mirror->lock);
    nam_status status = refresh(mirror, name);
    if (!status) {
        *vector = mirror->vector;
        mirror->vector->handle.references++;
    }
    pthread_mutex_unlock(&mirror->lock);
    return status;
}
