/* What namcc tells the runtime about one nam: a block of bytes, aligned to 8, that starts with a nam_descriptor and
 * holds no pointers. Offsets count from its start; a string is the offset of its first character. */
#ifndef NAM_ABI_DESCRIPTOR_H
#define NAM_ABI_DESCRIPTOR_H

#include <stdint.h>

/* A hash of the release and of all that src/abi declares, which the build computes. libnam reads only descriptors that
 * begin with its own. */
extern const uint32_t nam_abi_fingerprint;

typedef uint32_t nam_string;

typedef struct {
    uint32_t offset, count;
} nam_array;

typedef enum {
    NAM_PARAM_VALUE,
    NAM_PARAM_CELL,
    NAM_PARAM_SLICE,  /* read only, writable or atomic; or a nam_variable_array */
    NAM_PARAM_ATOMIC, /* one shared atomic */
    NAM_PARAM_TILE,   /* takes no room in the argument buffer */
    NAM_PARAM_PER_TILE,
    NAM_PARAM_GLOBAL, /* within namcc only: see nam_global */
} nam_param_kind;

/* A parameter after the space. */
typedef struct {
    nam_string name;
    uint32_t kind;
    uint32_t offset, size; /* in the argument buffer */
} nam_param;

/* How much of its vector a pointer covers. */
typedef enum {
    NAM_EXTENT_CELLS,  /* one element for each cell of the space */
    NAM_EXTENT_SLICE,  /* as many elements as the size_t after the pointer says */
    NAM_EXTENT_ONE,    /* one element */
    NAM_EXTENT_VECTOR, /* all of it: a bare pointer in a by-value struct, which may be NULL */
    NAM_EXTENT_TILES,  /* one element for each tile of the space */
} nam_extent;

enum {
    /* What the borrow checks go by. --checked does not change these. */
    NAM_SLOT_WRITABLE = 1 << 0, /* the nam writes through it */
    NAM_SLOT_ATOMIC = 1 << 1,   /* if at all, only with atomic operations */
    /* What the code may do. The scheduler goes by these. */
    NAM_SLOT_READ = 1 << 2,
    NAM_SLOT_WRITTEN = 1 << 3,
    NAM_SLOT_ESCAPES = 1 << 4, /* the nam may store this address in a vector */
    NAM_SLOT_CONST = 1 << 5,   /* as declared */
    /* For a pointer that lies in a global variable. */
    NAM_SLOT_IN_GLOBAL = 1 << 6,
    NAM_SLOT_PRESET = 1 << 7,       /* its initialiser is an address; see NAM_PRESET_POINTER */
    NAM_SLOT_FUNCTION = 1 << 8,     /* it points at a function */
    NAM_SLOT_IN_UNION = 1 << 9,     /* it is a member of a union, which may hold something else */
    NAM_SLOT_SPECULATIVE = 1 << 10, /* only functions that the nam might call through pointers use its global */
    /* For a pointer in a struct or a global. */
    NAM_SLOT_UNFOLLOWED = 1 << 16, /* the nam neither follows it nor stores it, so it need not point into a vector */
    NAM_SLOT_COMPARED = 1 << 17,   /* the nam may compare it with another pointer, or subtract one */
    NAM_SLOT_COMPARED_WITH_GLOBAL = 1 << 22, /* any pointer: the other may be the address of a global */
    /* For a slice that stands for a parameter with variable lengths; see nam_variable_array. */
    NAM_SLOT_ARRAY = 1 << 18,
    NAM_SLOT_ROWS = 1 << 19,            /* and each cell has a row of it */
    NAM_SLOT_ALWAYS_FOLLOWED = 1 << 20, /* every cell accesses memory through it, so it must not be NULL */
    NAM_SLOT_HOLDS_POINTERS = 1 << 21,  /* its elements have pointers, and the nam follows stored pointers */
};

/* Stands in the argument buffer for `T m[h][w]`, or for `T (*row)[w]`. Lengths count elements of type T. */
typedef struct {
    uint64_t address;
    uint64_t length;     /* with NAM_SLOT_ROWS the runtime sets it, to that of all cells' rows */
    uint64_t row_length; /* with NAM_SLOT_ROWS */
} nam_variable_array;

/* Stands in the argument buffer for a global pointer that still has its initialiser's value. The nam then uses the
 * device's address of the same target. */
enum { NAM_PRESET_POINTER = 1 };

/* Stands in a NAM_SLOT_SPECULATIVE for a pointer to memory that the device lacks. A cell that uses the global faults.
 */
enum { NAM_HOST_POINTER = 2 };

/* A global variable whose value the runtime takes from the host at each launch. A small one is copied to the argument
 * buffer. For a large one, the argument buffer has a slice of a vector that holds a copy. */
typedef struct {
    nam_string name;
    uint32_t offset; /* in the argument buffer */
    uint64_t size;
    uint64_t length;      /* of the slice; 0 for a small global */
    uint32_t is_constant; /* if so, one upload serves for ever */
    uint32_t is_named;    /* if not, the nam only reads it, and only through a NAM_SLOT_PRESET */
    uint64_t is_pinned;   /* the nam may store its address, so the copy must stay where it is */
} nam_global;

/* A pointer among the arguments: a parameter itself, or a member of one. The runtime checks the handle found there,
 * and puts the device address in its place. */
typedef struct {
    nam_string name; /* as the user would write it: `in`, `scene.lights[2].samples` */
    uint32_t offset; /* in the argument buffer; unaligned in a packed struct */
    uint32_t extent, flags;
    uint64_t element_size; /* 0 for void and for an incomplete type */
    uint64_t element_align;
    uint64_t
        partners; /* the other slots that the nam compares it with or subtracts: slot i is bit i % NAM_PARTNER_BITS */
} nam_slot;

enum { NAM_PARTNER_BITS = 48 };

/* A place where a cell can fail. */
typedef struct {
    uint32_t code; /* a nam_status */
    nam_string file;
    uint32_t line;
    nam_string text; /* "assertion `i < n` failed" */
} nam_fault_site;

/* Something that a checked nam's pointers can come from. */
typedef struct {
    nam_string name; /* "the slice `in`" */
    uint32_t padding;
    uint64_t element_size; /* 0 if it has no known elements */
} nam_object;

/* Optional features of a device. */
enum {
    NAM_FEATURE_FLOAT16 = 1 << 0,
    NAM_FEATURE_FLOAT64 = 1 << 1,
    NAM_FEATURE_INT8 = 1 << 2,
    NAM_FEATURE_INT16 = 1 << 3,
    NAM_FEATURE_STORAGE8 = 1 << 4,
    NAM_FEATURE_STORAGE16 = 1 << 5,
    NAM_FEATURE_ATOMIC64 = 1 << 6,
    NAM_FEATURE_TILE_ATOMIC64 = 1 << 7,
    NAM_FEATURE_ATOMIC_ADD_FLOAT32 = 1 << 8, /* in device memory */
    NAM_FEATURE_ATOMIC_ADD_FLOAT64 = 1 << 9,
    NAM_FEATURE_SUBGROUPS = 1 << 10, /* ballots and shuffles, at a fixed size of at most 64 */
    /* Matrix units for a type, and their side; see abi/matrix_units.h. */
    NAM_FEATURE_HALF_UNITS_16 = 1 << 11,
    NAM_FEATURE_BF16_UNITS_16 = 1 << 12,
    NAM_FEATURE_INT8_UNITS_16 = 1 << 13,
    NAM_FEATURE_HALF_UNITS_8 = 1 << 14,
    NAM_FEATURE_BF16_UNITS_8 = 1 << 15,
    NAM_FEATURE_INT8_UNITS_8 = 1 << 16,
};

/* What a variant may assume of a dispatch's slots. */
enum {
    NAM_ASSUMES_SHORT_SLOTS = 1 << 0,   /* none reaches further than NAM_SHORT_SLOT_BYTES */
    NAM_ASSUMES_SMALL_ATOMICS = 1 << 1, /* no atomic one is larger than NAM_SMALL_ATOMIC_BYTES */
};

#define NAM_SHORT_SLOT_BYTES ((UINT64_C(1) << 31) - (UINT64_C(1) << 24)) /* so offsets fit 32 bits, with a margin */
#define NAM_SMALL_ATOMIC_BYTES UINT64_C(16384)

/* A SPIR-V 1.6 module with one entry point, named as the nam. It asks for RoundingModeRTE and
 * SignedZeroInfNanPreserve at each float width that it uses. */
typedef struct {
    nam_array words;
    uint32_t features;     /* NAM_FEATURE_* that the device must have */
    uint32_t traits;       /* the device's traits that the code looks at */
    uint32_t slot_align;   /* every slot's address must be a multiple of this */
    uint32_t assumes;      /* NAM_ASSUMES_* */
    uint32_t tile_bytes;   /* tile memory */
    uint32_t stack_bytes;  /* the fixed part of each cell's stack; a multiple of NAM_STACK_ALIGN */
    nam_array constants;   /* bytes, for nam_header.constants */
    nam_array relocations; /* uint32_t offsets of 8-byte words in the constants, to which their address is added */
    nam_array pushed;      /* uint32_t offsets in the argument buffer, for nam_push_constants.words */
    uint32_t fixable;      /* a bit for each NAM_PUSH_* that the code reads as an integer; see nam_fixed_values */
    uint32_t local_bytes;  /* more tile memory for each cell under NAM_TRAIT_LOCALS_IN_TILE; 0 if that does nothing */
    /* A workgroup runs `coarse_tiles` tiles in a row along an axis. */
    uint32_t coarse_tiles, coarse_axis;
    uint32_t is_trial_only; /* it may well be slower, so it runs only once it has been timed */
} nam_variant;

typedef enum {
    NAM_IS_STATIC = 1 << 0,
    NAM_IS_COLLECTIVE = 1 << 1,   /* runs for whole tiles */
    NAM_HAS_TILE_MEMORY = 1 << 2, /* or a per-tile parameter: either needs a given tile */
    NAM_GROWS_STACK = 1 << 3,     /* needs nam_options.stack_bytes after the fixed part */
    NAM_MAY_FAULT = 1 << 4,
    NAM_MAY_PRINT = 1 << 5,
    /* The nam has indirect accesses: it may read, or write, through pointers that were stored in vectors. */
    NAM_READS_STORED = 1 << 6,
    NAM_WRITES_STORED = 1 << 7,
    NAM_NEEDS_UNCHECKED = 1 << 8,    /* it writes through such a pointer, and not atomically: E1009 in nam_run */
    NAM_HAS_DIVERGENT_LOOP = 1 << 9, /* the trip count of some loop differs more between cells that lie further apart */
    NAM_DIVIDES_OFTEN = 1 << 10,     /* it relies on NVIDIA's exact division, and has no fmaf; see plan_divisions */
    NAM_STORES_CONSTANTS = 1 << 11,  /* it may store the address of its own constant data in a vector */
    /* The nam checks something that drivers do not promise, and faults if the check fails. So it needs a status block
     * where the driver caps loops, or where the tile is no multiple of the subgroup. */
    NAM_CHECKS_LOOP_CAP = 1 << 12,
    NAM_CHECKS_LANES = 1 << 13,
    NAM_USES_HEAP = 1 << 14,           /* it allocates or frees; see abi/heap.h */
    NAM_COMPARES_GLOBALS = 1 << 15,    /* some slot is NAM_SLOT_COMPARED_WITH_GLOBAL */
    NAM_NEEDS_SUBGROUP_ROWS = 1 << 20, /* its subgroups agree only if the tile's width is a multiple of their size */
    /* Built with --checked; see abi/checked.h. */
    NAM_IS_CHECKED = 1 << 16,
    NAM_DETECTS_RACES = 1 << 17, /* its code for the CPU calls nam_watch_ */
    NAM_IGNORES_TILE = 1 << 24,  /* its results would be the same with any tile */
    NAM_SEES_ORDER = 1 << 25,    /* it reads atomics, so it might tell in which order its tiles start */
} nam_flag;

typedef struct {
    uint32_t fingerprint;
    uint32_t size; /* of the whole block */
    nam_string name, file;
    uint32_t line;
    uint32_t flags;
    uint32_t argument_bytes;
    uint32_t argument_align; /* at least 16 */
    uint64_t scratch_bytes;  /* for each trailing cell of a collective nam */
    nam_array params;        /* nam_param */
    nam_array slots;         /* nam_slot, by rising offset */
    nam_array globals;       /* nam_global, by rising offset, after all parameters */
    nam_array sites;         /* nam_fault_site */
    nam_array objects;       /* nam_object */
    nam_array variants;      /* nam_variant, best first; the last needs the least */
    /* One nam_cell_function (see abi/cell_function.h), or none. */
    nam_array cell_function;
    /* nam_variant, best first, or none. These run several tiles in a workgroup, or share work among its cells. They
     * need no stack, and do not take NAM_TRAIT_LARGE. Those of a collective nam take only whole rows of tiles. */
    nam_array coarse_variants;
} nam_descriptor;

static inline const char *nam_descriptor_string(const nam_descriptor *descriptor, nam_string string) {
    return (const char *)descriptor + string;
}

static inline const char *nam_descriptor_name(const nam_descriptor *nam) {
    return nam_descriptor_string(nam, nam->name);
}

static inline const void *nam_descriptor_array(const nam_descriptor *descriptor, nam_array array) {
    return (const char *)descriptor + array.offset;
}

#endif
