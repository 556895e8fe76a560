/* An executor is a nam as machine code for the host. It runs one row of cells: neighbours along x, in one tile unless
 * the nam cannot tell. It takes them in gangs, one cell to each lane of its vector instructions.
 *
 * A gang that reaches a barrier saves what it still needs in its frame, and the executor goes on to the next gang. So
 * the runtime calls it for each row of a tile in turn, and again for as long as some gang is waiting. */
#ifndef NAM_ABI_EXECUTOR_H
#define NAM_ABI_EXECUTOR_H

#include <stdint.h>

/* The places in nam_entry_.executors. Only the baseline is always there. */
enum { NAM_EXECUTOR_BASELINE, NAM_EXECUTOR_AVX2, NAM_EXECUTOR_AVX512, NAM_EXECUTOR_DEBUG, NAM_EXECUTOR_KINDS };

enum { NAM_EXECUTOR_ALIGN = 4096 }; /* of tile memory, the stacks and the first frame */

/* An executor may load this far before and after them. */
enum { NAM_EXECUTOR_MARGIN = NAM_EXECUTOR_ALIGN };

/* In bytes. Stores can stream only in a row whose elements start at a multiple of this. */
enum { NAM_EXECUTOR_LINE = 64 };

/* Cells are best handed out in multiples of this. */
enum { NAM_EXECUTOR_WIDEST = 64 };

/* Why gangs have stopped. While any has only yielded, those at a barrier stay there. */
enum { NAM_AT_BARRIER = 1 << 0, NAM_YIELDED = 1 << 1 };

typedef struct nam_row nam_row;

/* Every field is 8 bytes wide. */
struct nam_row {
    const char *arguments; /* with a nam_header before it */
    char *tile_memory;
    /* A collective nam has a frame for each gang, and a stack for each cell. Any other uses the first over and over. */
    char *frames, *stacks;
    uint64_t stack_bytes;
    void (*fail)(const nam_row *row, uint32_t site, uint64_t index); /* the row's index-th cell; it does not return */

    uint64_t count;
    uint64_t position[3], cell[3], tile[3]; /* of the first cell, whose cell[0] is 0 */
    uint64_t size[3], tile_size[3], tile_count[3];

    uint64_t resumes; /* what `waiting` was after the last round of the tile; 0 at its start */
    uint64_t waiting; /* the executor adds the reason when a gang stops */

    uint64_t has_private_counters; /* whether the atomic arguments point at copies that are the thread's own */
    uint64_t streams; /* whether stores may bypass the caches. The runtime then orders them with later ones. */
};

enum {
    NAM_EXECUTOR_SEES_TILES = 1 << 0,  /* otherwise a row may span tiles, and `cell` and `tile` are not read */
    NAM_EXECUTOR_WHOLE_TILES = 1 << 1, /* the nam is collective */
    NAM_EXECUTOR_GROWS_STACK = 1 << 2,
    /* Outside tile memory its only atomic operations add whole integers to its atomic arguments, and ignore the result.
     * So the cells cannot tell if each thread counts for itself. */
    NAM_EXECUTOR_ONLY_COUNTS = 1 << 3,
    NAM_EXECUTOR_CAN_STREAM = 1 << 4,
    NAM_EXECUTOR_NEEDS_LANES = 1 << 5,   /* its vectors are all that it has over the baseline */
    NAM_EXECUTOR_MOSTLY_SCALAR = 1 << 6, /* its time goes into what runs lane by lane */
};

typedef struct {
    void (*run)(nam_row *row);
    uint64_t flags;
    uint64_t lanes; /* cells in a gang */
    uint64_t frame_bytes, tile_bytes;
    uint64_t steps; /* the most instructions that a cell can run; 0 if it has loops or calls */
} nam_executor;

#endif
