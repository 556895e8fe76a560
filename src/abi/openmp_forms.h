/* How a `target` region runs as a nam: what namcc, nam_omp_launch and the device's OpenMP library agree on.
 *
 * The nam has a parameter for each of the region's, then one for each of its variables, then a nam_omp_context, and
 * last a slice of scratch memory if it needs one. */
#ifndef NAM_ABI_OPENMP_FORMS_H
#define NAM_ABI_OPENMP_FORMS_H

#include <stdint.h>

typedef enum {
    NAM_OMP_CELLS,  /* the region is one loop, and each cell runs one iteration */
    NAM_OMP_BLOCKS, /* the region is one loop; each tile takes a block of it, and its cells take turns */
    NAM_OMP_TEAMS,  /* each tile is a team, and its cells are the threads */
} nam_omp_kind;

enum {
    /* Each pointer is a slice or is per-cell, and none may overlap one that is written. Without this flag, each is the
     * start of its section and then its offset from there. */
    NAM_OMP_APART = 1 << 0,
    NAM_OMP_HAS_TEAMS = 1 << 1,   /* more than one team may run */
    NAM_OMP_HAS_THREADS = 1 << 2, /* and more than one thread in each; in a loop, these share its iterations */
    NAM_OMP_IS_SERIAL = 1 << 3,   /* it must have just one cell */
    NAM_OMP_REDUCES = 1 << 4,     /* across all tiles */
    /* Each iteration of the teams' loop has parallel regions of its own. In a loop form those have one thread. */
    NAM_OMP_IS_NESTED = 1 << 5,
    NAM_OMP_ANY_THREADS = 1 << 6,  /* some parallel region does not say how many threads it wants */
    NAM_OMP_IS_SHORT = 1 << 7,     /* its loop must have fewer than 2^31 iterations, as that of any form of cells */
    NAM_OMP_IS_LIGHT = 1 << 8,     /* its loop's body has no loops and no calls */
    NAM_OMP_KEEPS_CHUNKS = 1 << 9, /* in a form of blocks: one cell runs all of a chunk of the loop's schedule */
};

/* A parameter that the host passes by value may lead to a copy in the device's memory, which all teams share. */
typedef enum { NAM_OMP_NO_COPY, NAM_OMP_COPY_OF_SCALAR, NAM_OMP_COPY_OF_POINTER } nam_omp_copy;

/* What a form's code works out from the region's scalar arguments alone. Each is 0 where it cannot. */
typedef enum {
    NAM_OMP_TRIPS,        /* of the outermost loop that is shared */
    NAM_OMP_INNER_TRIPS,  /* the most of any loop that the threads of a team share */
    NAM_OMP_ROW,          /* a form of cells has this many along x, if the loop divides its counter by that */
    NAM_OMP_LAYER,        /* and this many in each layer */
    NAM_OMP_WANTED,       /* the most threads that a parallel region asks for */
    NAM_OMP_TILE_SCRATCH, /* bytes for each tile */
    NAM_OMP_CELL_SCRATCH, /* and more for each of its cells */
    NAM_OMP_ARRAYS,       /* of variable length, which each cell has at the end of its tile's scratch memory */
    NAM_OMP_ARRAY_BYTES,  /* of the longest */
    NAM_OMP_FACT_COUNT
} nam_omp_fact;

struct nam_omp_form {
    const void *entry; /* a nam_entry_ */
    uint32_t kind, flags;
    uint64_t known; /* a bit for each fact that `measure` gives */
    /* A bit for each argument through which serial code reads before the loop. A loop form has no barrier between the
     * two, so it must not write those. Bit 63 stands for any other memory. */
    uint64_t read_early;
    /* Argument i is the word at `arguments[i * stride]`. The facts start at zero. */
    void (*measure)(const uint64_t *arguments, uint64_t stride, uint64_t *facts);
};

enum { NAM_OMP_OTHER_MEMORY = 63, NAM_OMP_LOOP_TILE = 256, NAM_OMP_MOST_THREADS = 1024, NAM_OMP_SCRATCH_ALIGN = 64 };

enum { NAM_OMP_UNATTACHED = 4 };

typedef struct {
    uint64_t scratch_stride; /* between the parts of two tiles; a multiple of NAM_OMP_SCRATCH_ALIGN */
    uint64_t array_stride;   /* and between two arrays of variable length; likewise */
    int32_t thread_limit, device_number, device_count, padding;
    uint64_t unattached[NAM_OMP_UNATTACHED]; /* as in nam_omp_call; to follow one is a fault */
} nam_omp_context;

/* ---- Between namcc's passes and the device's library ---- */

/* Of a worksharing loop. */
enum {
    NAM_OMP_DISTRIBUTES = 1 << 0, /* the teams share it, and not the threads */
    NAM_OMP_IS_CHUNKED = 1 << 1,
    NAM_OMP_MAY_STEP = 1 << 2,   /* its code takes its share as a progression */
    NAM_OMP_IS_ORDERED = 1 << 3, /* one thread runs all of it */
    NAM_OMP_IS_OUTER = 1 << 4,   /* in a loop form: it only hands its iterations on to the loop within */
    NAM_OMP_IS_DYNAMIC = 1 << 5, /* it asks for each chunk, and may get any */
    NAM_OMP_IS_RUNTIME = 1 << 6, /* omp_set_schedule gives its chunks */
};

/* One thread's part of a loop. */
typedef struct {
    uint64_t lower, upper, stride; /* its first range, and how much further on the next one lies */
    uint64_t base, step, limit;    /* the same as a progression, for a loop with NAM_OMP_MAY_STEP */
    uint64_t start;                /* the least `base` of the threads that take turns */
    uint64_t is_last;              /* the part has the loop's last iteration */
    uint64_t is_once;              /* the loop's body runs exactly once, for the iteration `base` */
    uint64_t is_in_chunks;         /* else the first range, or the progression, is all of it */
    uint64_t next, end;            /* of a loop that asks for each chunk */
} nam_omp_share;

/* In bytes: the room in which the library keeps a thread's state during a parallel region or a task. */
enum { NAM_OMP_SAVED_BYTES = 96 };

#endif
