/* A device's memory, and transfers to and from it. All of this needs the device's lock. */
#ifndef NAM_OPENMP_MEMORY_H
#define NAM_OPENMP_MEMORY_H

#include "device.h"

/* One allocation, which is one vector. */
typedef struct {
    Range addresses;       /* as regions see them */
    uintptr_t handle;      /* of its first byte */
    bool is_exposed;       /* its address may be stored in memory */
    bool is_written;       /* some region may write it through an argument */
    bool is_programs;      /* it came from omp_target_alloc */
    unsigned associations; /* mappings that omp_target_associate_ptr has put in it */
    unsigned displaced;    /* its members of Device.displaced */
} Block;

/* A byte of a block, or for a pointer, a byte that may lie outside it. No block is nowhere. */
typedef struct {
    Block *block;
    int64_t offset;
} Place;

static inline Place place_after(Place place, int64_t bytes) { return (Place){place.block, place.offset + bytes}; }

/* Its contents are undefined, and its address is `phase` bytes past a multiple of BLOCK_ALIGN. `bytes` is not 0. */
enum { BLOCK_ALIGN = 256 };
Block *block_new(Device *device, size_t bytes, size_t phase);

/* The same, but NULL if there is no room. */
Block *block_try_new(Device *device, size_t bytes);

/* Work that uses the block may still be waiting to run. */
void block_free(Device *device, Block *block);

/* The place's address, for the program to hold or to store. */
uintptr_t place_expose(Device *device, Place place);

/* The place of a device's address that lies in a block. */
Place place_at(Device *device, uintptr_t address);

/* The place of a pointer from the program, which may also lie just outside its block, or come from place_expose. In the
 * last case another block may have the same address, which sets `is_doubtful`. */
Place place_of_pointer(Device *device, uintptr_t address, bool *is_doubtful);

/* These are ordered with all other work. An upload is done with the host's memory on return, but a download is complete
 * only after downloads_finish. */
void upload(Device *device, Place to, const void *from, size_t bytes);
void download(Device *device, void *to, Place from, size_t bytes);
void downloads_finish(Device *device);
void copy_on_device(Device *device, Place to, Place from, size_t bytes);
void fill_on_device(Device *device, Place to, unsigned char value, size_t bytes);

#endif
