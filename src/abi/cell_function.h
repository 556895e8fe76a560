/* A cell function is a nam's work for one cell, with its per-cell elements passed as values. The runtime joins such
 * functions into fused programs; see docs/internals/fusion.md.
 *
 * A cell function is the entry point of a SPIR-V module whose only Private variable is an array of 32-bit words, the
 * ports. The caller fills the input ports, calls the function for a cell that is in bounds, and reads the output ports.
 * An element's bytes lie in its words from the lowest up. The function reads the push constants and the traits as any
 * nam does, but not its tile or a header. */
#ifndef NAM_ABI_CELL_FUNCTION_H
#define NAM_ABI_CELL_FUNCTION_H

#include "abi/descriptor.h"

enum { NAM_CELL_MAX_SLOTS = 16, NAM_CELL_MAX_BYTES = 64 };

enum {
    NAM_PORT_X,
    NAM_PORT_Y,
    NAM_PORT_Z,
    NAM_PORT_ARGUMENTS, /* the arguments' distance in bytes from nam_push_constants.arguments */
    NAM_PORT_ELEMENTS,  /* the first of the ports that nam_cell_element names */
};

/* What the function does to the element of a slot; all zero if the slot is not per cell. Masks have a bit for each
 * byte. */
typedef struct {
    uint64_t read;        /* may be read before it is written */
    uint64_t written;     /* may be written */
    uint64_t overwritten; /* is always written */
    uint16_t input;       /* the first port of the old value */
    uint16_t output;      /* the first port of the new value, if any byte is written */
    uint32_t apart;       /* a bit for each slot that must not be the same element, since the order would matter */
} nam_cell_element;

enum {
    NAM_CELL_LOOPS = 1 << 0,
    NAM_CELL_USES_POSITION = 1 << 1,
};

typedef struct {
    nam_array words;
    nam_array ids;      /* uint32_t: bit i % 32 of item i / 32 says that word i is an id */
    nam_array elements; /* nam_cell_element, for each slot */
    uint32_t flags;     /* NAM_CELL_* */
    uint32_t features;  /* NAM_FEATURE_* that the device must have */
    uint32_t cost;      /* about how many instructions a cell executes, if it has no loop */
    uint32_t size;      /* the number of instructions in the function */
} nam_cell_function;

/* NULL if the nam has none. */
static inline const nam_cell_function *nam_cell_function_of(const nam_descriptor *descriptor) {
    return descriptor->cell_function.count ? nam_descriptor_array(descriptor, descriptor->cell_function) : 0;
}

/* The mask of `count` bytes from `offset`. */
static inline uint64_t nam_byte_mask(uint64_t offset, uint64_t count) {
    return count ? UINT64_MAX >> (NAM_CELL_MAX_BYTES - count) << offset : 0;
}

#endif
