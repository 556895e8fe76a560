/* An executor is a nam as machine code for the host. One call runs a row of cells: neighbours along x, which lie in one
 * tile if the nam can see tiles. The executor takes the cells in gangs, one cell to each lane of its vector
 * instructions.
 *
 * A gang that reaches a barrier saves its live values in its frame, and the executor goes on to the next gang. So the
 * runtime calls the executor for each row of a tile in turn, and repeats that for as long as some gang is waiting. */
#ifndef NAM_ABI_EXECUTOR_H
#define NAM_ABI_EXECUTOR_H

#include <stdint.h>

/* Indices into nam_entry_.executors. Only the baseline is always there. */
enum {
    NAM_EXECUTOR_BASELINE,
    NAM_EXECUTOR_SCALAR, /* with the scalar instructions of x86 processors that have AVX2 */
    NAM_EXECUTOR_VECTOR, /* AVX2, or NEON */
    NAM_EXECUTOR_AVX512,
    NAM_EXECUTOR_DEBUG,
    NAM_EXECUTOR_KINDS
};

enum { NAM_EXECUTOR_ALIGN = 4096 }; /* of tile memory, the stacks and the first frame */

/* An executor may load this far before and after that memory. */
enum { NAM_EXECUTOR_MARGIN = NAM_EXECUTOR_ALIGN };

/* The bytes of a cache line. Stores can be non-temporal only in a row whose elements start at a multiple of this. */
enum { NAM_EXECUTOR_LINE = 64 };

/* Cells are best handed out in multiples of this. */
enum { NAM_EXECUTOR_WIDEST = 64 };

/* Why gangs have stopped. While any has only yielded, those at a barrier stay there. */
enum { NAM_AT_BARRIER = 1 << 0, NAM_YIELDED = 1 << 1 };

enum { NAM_UPDATE_KINDS = 4, NAM_LOG_LENGTH = 512 };

/* Atomic updates that a thread has still to make. A target is an address plus the update's kind, which only the
 * executor's `apply` understands; 0 stands for no update. The executor calls `flush` at NAM_LOG_LENGTH or more. */
typedef struct nam_update_log {
    uint64_t targets[NAM_LOG_LENGTH + NAM_EXECUTOR_WIDEST], values[NAM_LOG_LENGTH + NAM_EXECUTOR_WIDEST];
    uint64_t count;
    void (*flush)(struct nam_update_log *log);
} nam_update_log;

typedef struct nam_row nam_row;

/* Every field is 8 bytes wide. */
struct nam_row {
    const char *arguments; /* with a nam_header before it */
    char *tile_memory;
    /* A collective nam has a frame for each gang, and a stack for each cell. Any other nam reuses one of each. */
    char *frames, *stacks;
    uint64_t stack_bytes;
    void (*fail)(const nam_row *row, uint32_t site, uint64_t index); /* reports a cell's fault; never returns */

    uint64_t count;
    uint64_t position[3], cell[3], tile[3]; /* of the first cell, whose cell[0] is 0 */
    uint64_t size[3], tile_size[3], tile_count[3];

    uint64_t resumes; /* what `waiting` was after the last round of the tile; 0 at its start */
    uint64_t waiting; /* the executor adds the reason when a gang stops */

    uint64_t has_private_counters; /* whether the atomic arguments point at copies that are the thread's own */
    uint64_t streams;              /* whether stores may be non-temporal; the runtime then adds the fence */
    nam_update_log *log;
    uint64_t stack_floor; /* a recursive call fails if the thread's stack pointer is below this */
};

enum {
    NAM_EXECUTOR_SEES_TILES = 1 << 0,  /* otherwise a row may span tiles, and `cell` and `tile` are not read */
    NAM_EXECUTOR_WHOLE_TILES = 1 << 1, /* the nam is collective */
    NAM_EXECUTOR_GROWS_STACK = 1 << 2,
    /* Outside tile memory, the nam's only atomic operations add whole integers to its atomic arguments and ignore the
     * result. So each thread may count in a private copy. */
    NAM_EXECUTOR_ONLY_COUNTS = 1 << 3,
    NAM_EXECUTOR_CAN_STREAM = 1 << 4,
    NAM_EXECUTOR_MAY_LOSE = 1 << 5,      /* scalar code, which gives the same bits, may be faster */
    NAM_EXECUTOR_MOSTLY_SCALAR = 1 << 6, /* most of its time goes into code that runs lane by lane */
    NAM_EXECUTOR_LIKELY_LOSES = 1 << 7,  /* to scalar code */
    NAM_EXECUTOR_RECURSES = 1 << 8,      /* on the thread's own stack */
    NAM_EXECUTOR_COMBINES = 1 << 9,      /* tile memory starts with a nam_combiner_ */
    NAM_EXECUTOR_SCANS = 1 << 10,        /* and from the next cache line on, has room for the scan */
};

typedef struct {
    void (*run)(nam_row *row);
    /* Makes logged updates, with plain accesses unless told otherwise. NULL if the nam logs none. */
    void (*apply)(const uint64_t *targets, const uint64_t *values, uint64_t count, uint64_t atomically);
    uint64_t flags;
    uint64_t lanes; /* cells in a gang */
    uint64_t frame_bytes, tile_bytes;
    uint64_t steps; /* the most instructions that a cell can run; 0 if it has loops or calls */
} nam_executor;

#endif
