/* The launch ABI: how a dispatch reaches device code, through push constants, the argument buffer with its header, and
 * the status block. The runtime writes these, and device code reads them. Addresses are the device's.
 *
 *     nam_push_constants.arguments ----------v
 *                              [ nam_header ][ arguments, in order, each at its natural alignment ] */
#ifndef NAM_ABI_LAUNCH_H
#define NAM_ABI_LAUNCH_H

#include "abi/heap.h"

enum { NAM_PUSHED_WORDS = 23 };

/* The push constants: all that the one pipeline layout holds, and all that every device has room for. */
typedef struct {
    uint64_t arguments; /* aligned to nam_descriptor.argument_align */
    uint32_t size[3];   /* of the whole domain */
    uint32_t padding;   /* always zero; serves as a value that the driver cannot fold */
    uint64_t stack;     /* the stack buffer, aligned to NAM_STACK_ALIGN, or 0 */
    /* Copies of the words of the arguments that nam_variant.pushed lists. A GPU has these at hand, where a load from
     * the argument buffer would cost each cell a wait and a register. */
    uint32_t words[NAM_PUSHED_WORDS];
    uint32_t reversal; /* all ones to number the workgroups backwards along the last axis that is not flat; else 0 */
} nam_push_constants;

/* The same, as the members of a SPIR-V block. Each word is a member. */
enum {
    NAM_PUSH_ARGUMENTS,
    NAM_PUSH_SIZE_X,
    NAM_PUSH_SIZE_Y,
    NAM_PUSH_SIZE_Z,
    NAM_PUSH_PADDING,
    NAM_PUSH_STACK,
    NAM_PUSH_WORDS,
    NAM_PUSH_REVERSAL = NAM_PUSH_WORDS + NAM_PUSHED_WORDS,
    NAM_PUSH_COUNT,
};

enum { NAM_STACK_ALIGN = 64 };

/* Lies just before the arguments. A dispatch may be split into pieces, boxes of whole tiles, each with its own. */
typedef struct {
    uint32_t origin[3]; /* the piece's first tile; read only with NAM_TRAIT_LARGE */
    /* Bytes of stack for each cell of the piece, trailing ones too; a multiple of NAM_STACK_ALIGN. */
    uint32_t stack_stride;
    uint64_t constants; /* the nam's relocated constant data, aligned to 256 */
    /* nam_descriptor.scratch_bytes for each trailing cell of the piece, aligned to 256. Cells zero their own. */
    uint64_t scratch;
    uint64_t status; /* a nam_status_block, for nams that fault, print or allocate */
    uint32_t tag;    /* the runtime's name for the dispatch, which a fault hands back */
    /* The heap's size in words of its bitmap, its bookkeeping and its memory; all 0 until the device has one. */
    uint32_t heap_words;
    nam_heap *heap;
    char *heap_granules;
} nam_header;

/* Specialisation constants, all uint32_t. */
enum { NAM_SPEC_TILE_X, NAM_SPEC_TILE_Y, NAM_SPEC_TILE_Z, NAM_SPEC_TRAITS, NAM_SPEC_COUNT };

/* More specialisation constants follow those. They fix some of the push constants, for the driver to fold. */
typedef struct {
    uint32_t members;                /* a bit for each NAM_PUSH_* that is fixed */
    uint32_t values[NAM_PUSH_COUNT]; /* zero for the others */
} nam_fixed_values;

/* The bits of NAM_SPEC_TRAITS. Those that are not marked as required only make the code faster. */
enum {
    /* Traits of the dispatch. */
    NAM_TRAIT_FLAT_Y = 1 << 0,         /* the domain and the tile are one cell high */
    NAM_TRAIT_FLAT_Z = 1 << 1,         /* and one cell deep */
    NAM_TRAIT_LARGE = 1 << 2,          /* required if it is split or a part, or has 2^31 cells or more in whole tiles */
    NAM_TRAIT_LOCALS_IN_TILE = 1 << 3, /* small local arrays move to tile memory; see nam_variant.local_bytes */
    /* Traits of the device. */
    NAM_TRAIT_FUSED_FMA32 = 1 << 8, /* its fma rounds once */
    NAM_TRAIT_FUSED_FMA64 = 1 << 9,
    NAM_TRAIT_EXACT_DIV32 = 1 << 10, /* its division and square root are correctly rounded */
    NAM_TRAIT_EXACT_DIV64 = 1 << 11,
    /* Its float estimates are NVIDIA's, for which one Newton step is known to round right, and its fma rounds once. */
    NAM_TRAIT_NVIDIA_ESTIMATES = 1 << 12,
    /* It keeps float subnormals in all but GLSL.std.450's Fma, and fuses a dot product; see device/math/exact.c. */
    NAM_TRAIT_FUSED_DOT = 1 << 13,
    NAM_TRAIT_EXACT_CONVERSION = 1 << 14, /* it rounds a 64-bit integer to float once, and not by way of double */
    /* Required for lavapipe, which performs a load from a uniform address even when no lane is active, and takes
     * a subgroup's barrier for the tile's. */
    NAM_TRAIT_LAVAPIPE = 1 << 16,
    /* Required for older lavapipe, which goes on computing a loop's values for the lanes that have left it, loses
     * the sign of zero in arithmetic on constants, and takes ordered accesses to tile memory for barriers. */
    NAM_TRAIT_OLD_LAVAPIPE = 1 << 17,
};

/* The bits of NAM_SPEC_TRAITS from here up hold the base-2 logarithm of the subgroup size. */
enum { NAM_SUBGROUP_SHIFT = 28 };

/* What a nam built with --checked adds to a fault. abi/checked.h explains events and extents. */
typedef struct {
    uint32_t code; /* a nam_status, or 0 if no check failed */
    uint32_t event;
    uint64_t offset, extent, bytes;
    uint32_t earlier_event; /* this and the rest: the earlier access of a race */
    uint32_t padding;
    uint64_t earlier_cell[3];
} nam_finding;

/* Values of nam_fault.site for faults that are the driver's; see NAM_CHECKS_LOOP_CAP. */
enum { NAM_SITE_LOOP_CAP = INT32_MAX - 1, NAM_SITE_LANES };

/* And for the signals that the cpu device catches. */
enum { NAM_SITE_CRASH = NAM_SITE_LOOP_CAP - 2, NAM_SITE_DIVISION };

/* The first fault. The cell that changes `claimed` from 0 writes the rest. */
typedef struct {
    uint32_t claimed;
    uint32_t tag;  /* nam_header.tag */
    uint32_t site; /* an index into the descriptor's sites */
    uint32_t padding;
    uint64_t cell[3];
    nam_finding finding;
} nam_fault;

/* What a flow's nams report. `print_capacity` bytes of print records follow it. */
typedef struct {
    nam_fault fault;
    uint32_t print_capacity;
    uint32_t print_used;    /* never past the capacity */
    uint32_t print_dropped; /* calls that found no room */
    /* For checked nams that follow stored pointers: the address of nam_range items, sorted, that cover every vector. */
    uint32_t range_count;
    uint64_t ranges;
    uint32_t failed_allocations;
    uint32_t padding;
} nam_status_block;

#endif
