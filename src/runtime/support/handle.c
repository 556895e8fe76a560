/* The table of live handles. It is indexed by an id's low bits, and an id whose entry is taken is skipped, so there are
 * no collisions, even after the table doubles. */
#include "handle.h"

#include "nam/mark.h"
#include "nam/vec.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOW_ID_BITS = 55 - HANDLE_OFFSET_BITS, ID_COUNT = 1 << (LOW_ID_BITS + 6), FIRST_ROOM = 256, BAD_SLICES = 64 };

typedef struct {
    uint64_t handle;
    size_t begin, end, len;
} BadSlice;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HandleEntry **table;
static uint32_t room, count, last_id;
static BadSlice bad_slices[BAD_SLICES]; /* the latest */
static uint32_t bad_slice_count;
static bool has_parent_handles;

static uint64_t base_of(uint64_t id) {
    return HANDLE_BITS | id >> LOW_ID_BITS << 56 | (id & ((1 << LOW_ID_BITS) - 1)) << HANDLE_OFFSET_BITS;
}

static uint32_t id_of(uint64_t handle) {
    return (uint32_t)((handle >> 56 & 63) << LOW_ID_BITS | (handle >> HANDLE_OFFSET_BITS & ((1 << LOW_ID_BITS) - 1)));
}

static HandleEntry **entry_of(uint32_t id) { return &table[id & (room - 1)]; }

static nam_status grow(void) {
    if (room == ID_COUNT)
        return failure(NAM_ERROR_OUT_OF_MEMORY,
                       "the process already has %u vectors" HELP "use slices of fewer, larger ones", count);
    uint32_t new_room = room ? 2 * room : FIRST_ROOM;
    HandleEntry **grown = calloc(new_room, sizeof(HandleEntry *));
    if (!grown) return no_host_memory();
    for (uint32_t i = 0; i < room; i++)
        if (table[i]) grown[id_of(table[i]->base) & (new_room - 1)] = table[i];
    free(table);
    table = grown;
    room = new_room;
    return NAM_OK;
}

static void enter(HandleEntry *entry) {
    do last_id = (last_id + 1) % ID_COUNT;
    while (!last_id || *entry_of(last_id));
    *entry_of(last_id) = entry;
    entry->base = base_of(last_id);
    count++;
}

static bool leave(HandleEntry *entry) {
    if (!entry->base) return false;
    *entry_of(id_of(entry->base)) = NULL;
    entry->base = 0;
    count--;
    return true;
}

nam_status handle_assign(HandleEntry *entry) {
    pthread_mutex_lock(&lock);
    nam_status status = 2 * count >= room ? grow() : NAM_OK;
    if (!status) enter(entry);
    pthread_mutex_unlock(&lock);
    return status;
}

void handle_renew(HandleEntry *entry) {
    pthread_mutex_lock(&lock);
    if (leave(entry)) enter(entry);
    pthread_mutex_unlock(&lock);
}

bool handle_revoke(HandleEntry *entry) {
    pthread_mutex_lock(&lock);
    bool revoked = leave(entry);
    pthread_mutex_unlock(&lock);
    return revoked;
}

void *nam_bad_slice_(size_t begin, size_t end, size_t len) {
    pthread_mutex_lock(&lock);
    uint64_t handle = base_of(0) + ++bad_slice_count;
    bad_slices[handle % BAD_SLICES] = (BadSlice){handle, begin, end, len};
    pthread_mutex_unlock(&lock);
    return (void *)(uintptr_t)handle;
}

const char *subject_text(const Subject *subject, char text[SUBJECT_BYTES]) {
    if (subject->name)
        snprintf(text, SUBJECT_BYTES, "%s `%s` of `%s`", subject->role, subject->name, subject->call);
    else
        snprintf(text, SUBJECT_BYTES, "%s of %s", subject->role, subject->call);
    return text;
}

static nam_status refuse_bad_slice(uint64_t handle, const char *what) {
    const BadSlice *bad = &bad_slices[handle % BAD_SLICES];
    char range[128] = "a range outside its slice";
    if (bad->handle == handle)
        snprintf(range, sizeof range, "the range [%zu, %zu) of a slice of %zu elements", bad->begin, bad->end,
                 bad->len);
    return failure(NAM_ERROR_RANGE, "%s is %s" HELP "nam_sub(slice, begin, end) needs begin <= end <= slice.len", what,
                   range);
}

/* Says why a handle names nothing. */
static nam_status refuse(uint64_t handle, const Subject *subject) {
    const char *what = SUBJECT_TEXT(subject);
    if (!handle)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "%s is NULL" HELP "its vector was freed, or could not be made: look for an earlier error", what);
    if (handle == NAM_TILE_MEM_ADDRESS_)
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "%s is NAM_TILE_MEM, but must point into a vector" HELP
                       "NAM_TILE_MEM is for NAM_TILE parameters only",
                       what);
    if (!is_handle(handle))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "%s is %#" PRIx64 ", which is host memory or came from nam_address" HELP
                       "wrap the memory with nam_vec_wrap, or copy it with nam_vec_from and pass its .cells or .slice",
                       what, handle);
    if (!id_of(handle) && handle_offset(handle) <= UINT32_MAX) return refuse_bad_slice(handle, what);
    return failure(NAM_ERROR_BAD_ARGUMENT,
                   "%s points into a vector that %swas freed or resized, or before the start of one" HELP
                   "nam_vec_free, nam_vec_resize, nam_vec_append and nam_close invalidate earlier copies and slices",
                   what, has_parent_handles ? "belongs to the parent process or " : "");
}

nam_status handle_acquire(uint64_t handle, const void *owner, const Subject *subject, HandleEntry **entry) {
    pthread_mutex_lock(&lock);
    HandleEntry *found = room ? *entry_of(id_of(handle)) : NULL;
    nam_status status = NAM_OK;
    if (!found || found->base != handle_base(handle) || handle_offset(handle) > HANDLE_MAX_BYTES) {
        status = refuse(handle, subject);
    } else if (owner && found->owner != owner) {
        status = failure(NAM_ERROR_BAD_ARGUMENT,
                         "%s belongs to another device" HELP "move the data across with nam_read and nam_vec_from",
                         SUBJECT_TEXT(subject));
    } else {
        found->references++;
        *entry = found;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

/* Ids go on from where the parent left off, so its handles are stale. */
IN_FORKED_CHILD {
    pthread_mutex_init(&lock, NULL);
    has_parent_handles |= count > 0;
    /* Another thread may have been changing the table, so it cannot be freed. This keeps a leak checker content. */
    static HandleEntry **volatile parents_table __attribute__((unused));
    if (table) parents_table = table;
    table = NULL;
    room = count = 0;
}
