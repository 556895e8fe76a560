/* Handles: what the host holds in place of a pointer into a vector.
 *
 *     bit   63  62  61..56         55  54..38        37..0
 *            1   0  id, high part   1  id, low part  offset in bytes
 *
 * The fixed bits make an address that faults on x86-64 and on AArch64. Ids belong to the process, and are dealt in
 * rotation, so a stale handle is caught for millions of allocations. Id 0 marks the result of a bad nam_sub.
 * Any thread may call these functions. */
#ifndef NAM_RUNTIME_SUPPORT_HANDLE_H
#define NAM_RUNTIME_SUPPORT_HANDLE_H

#include "error.h"

#include <stdatomic.h>

enum { HANDLE_OFFSET_BITS = 38 };

#define HANDLE_BITS (UINT64_C(1) << 63 | UINT64_C(1) << 55)
#define HANDLE_MAX_BYTES ((UINT64_C(1) << HANDLE_OFFSET_BITS) - GIB)

/* The first member of whatever a handle names. */
typedef struct {
    const void *owner;     /* the device */
    _Atomic uint64_t base; /* the handle of the first byte, or 0 if there is no handle */
    atomic_uint references;
} HandleEntry;

/* What the user called a handle, for messages: {"argument", "in", "scale"} or {"the view", NULL, "nam_read"}. */
typedef struct {
    const char *role, *name, *call;
} Subject;

enum { SUBJECT_BYTES = 256 };

/* Lasts until the end of the enclosing block. */
#define SUBJECT_TEXT(subject) subject_text(subject, (char[SUBJECT_BYTES]){0})
const char *subject_text(const Subject *subject, char text[SUBJECT_BYTES]);

static inline bool is_handle(uint64_t word) { return (word & (HANDLE_BITS | UINT64_C(1) << 62)) == HANDLE_BITS; }
static inline uint64_t handle_offset(uint64_t handle) { return handle & ((UINT64_C(1) << HANDLE_OFFSET_BITS) - 1); }
static inline uint64_t handle_base(uint64_t handle) { return handle - handle_offset(handle); }

nam_status handle_assign(HandleEntry *entry);

/* Replaces the handle with a new one. */
void handle_renew(HandleEntry *entry);

/* True for the one caller that took the handle away. */
bool handle_revoke(HandleEntry *entry);

/* Finds what a handle names, and adds a reference to it. The entry must belong to `owner`, unless that is NULL. */
nam_status handle_acquire(uint64_t handle, const void *owner, const Subject *subject, HandleEntry **entry);

#endif
