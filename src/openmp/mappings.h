/* The device data environment: which of the host's bytes are present on a device, and which pointers among them are
 * attached. All of this needs the device's lock. */
#ifndef NAM_OPENMP_MAPPINGS_H
#define NAM_OPENMP_MAPPINGS_H

#include "abi/openmp.h"
#include "memory.h"

/* A mapped pointer that holds an address of the device's. Copies leave it alone, on both sides. */
typedef struct {
    uintptr_t pointer; /* the host's address of it */
    uintptr_t value;
} Attachment;

#define INFINITE_REFERENCES UINT64_MAX

typedef struct Mapping {
    Range host;
    uintptr_t base;                   /* `a`, if it was made for a[10:20] */
    Place place;                      /* of its first byte; see mapping_place */
    const nam_omp_variable *variable; /* that it is the twin of, or NULL */
    const char *name;                 /* as in Clauses.names, or NULL */
    uint64_t references;              /* a mapping with a finite count owns its block */
    uint64_t created, counted;        /* the constructs that made it, and that last changed its count */
    LIST(Attachment) attachments;     /* by rising address */
    struct Waiting *waiting;          /* of the pointers to it */
    struct Mapping *next, **link;     /* in Device.offset_mappings, if it is there */
} Mapping;

/* The range must not overlap any mapping. The new one has no references, and no memory. */
Mapping *mapping_add(Device *device, Range host, uintptr_t base, const char *name);
void mapping_remove(Device *device, Mapping *mapping);

/* The first gives a new mapping its memory. Once all have that, the second attaches the pointers that waited for it. */
void mapping_allocate(Device *device, Mapping *mapping);
void mapping_attach_waiting(Device *device, const Mapping *mapping, Range part);

/* The lowest mapping that overlaps the range, or NULL. */
static inline Mapping *mapping_in(Device *device, Range host) { return ranges_find(&device->mappings, host); }

/* The mapping that holds a pointer's target or, failing that, a later section of the array that it points into. */
Mapping *mapping_for_pointer(Device *device, uintptr_t host);

static inline Mapping *mapping_ending_at(Device *device, uintptr_t host) {
    return host ? mapping_in(device, (Range){host - 1, host}) : NULL;
}

/* The place that stands for an address of the host's, which may lie outside the mapping. */
Place mapping_place(Device *device, Mapping *mapping, uintptr_t host);

/* Copies the part of the range that is in the mapping. Downloads are as in memory.h. */
typedef enum { TO_DEVICE, TO_HOST } Direction;
void mapping_copy(Device *device, Mapping *mapping, Range host, Direction direction);

/* Makes the device's copy of a pointer lead to `pointee`, as the host's does. If the pointer is not mapped, that waits
 * until it is, for as long as the pointee stays mapped. */
void attach(Device *device, uintptr_t pointer, Mapping *pointee);

/* Whether a pointer is mapped, but as plain bytes. */
bool is_unattached(Device *device, uintptr_t pointer);

static inline uintptr_t pointer_value(uintptr_t pointer) {
    uintptr_t value;
    __builtin_memcpy(&value, (const void *)pointer, sizeof value);
    return value;
}

#endif
