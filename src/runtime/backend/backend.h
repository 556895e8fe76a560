/* The table of functions that a back end fills in. The layers above validate, schedule, split grids, suballocate, lay
 * out argument buffers and decode faults. A back end supplies memory, compiles programs and runs a stream of commands,
 * and trusts all that it is given.
 *
 * Failure. A function that returns an error has drafted it with `failure`, and changed nothing. After
 * NAM_ERROR_DEVICE_LOST the back end is only stopped and taken down.
 *
 * Threads. The device's lock is held around every call but those marked "unlocked", which any number of threads may
 * make at once, alongside any other call. */
#ifndef NAM_RUNTIME_BACKEND_BACKEND_H
#define NAM_RUNTIME_BACKEND_BACKEND_H

#include "abi/descriptor.h"
#include "abi/launch.h"
#include "nam/flow.h"
#include "runtime/support/error.h"

typedef struct Backend Backend;
typedef struct Presenter Presenter; /* see presenter.h */

enum { MEMORY_ALIGN = 256, MARK_SLOTS = 8192, MAX_ADAPTERS = 32 };

/* In order of preference. */
typedef enum { ADAPTER_DISCRETE, ADAPTER_INTEGRATED, ADAPTER_CPU, ADAPTER_SOFTWARE } AdapterKind;

/* What a device can do besides its features and traits. $NAM_DISABLE can take each away. */
enum {
    ABILITY_UNIFIED_MEMORY = 1 << 0,  /* vectors lie in memory that the host can map */
    ABILITY_COHERENT_MEMORY = 1 << 1, /* coherent memory needs no `flush` or `invalidate` */
    ABILITY_SPARSE_BINDING = 1 << 2,  /* a vector may span allocations */
    ABILITY_TRANSFER_QUEUE = 1 << 3,  /* the back end has `transfer_queue_copy` */
    ABILITY_LARGE_LIMITS = 1 << 4,    /* limits beyond the least that Vulkan promises */
    ABILITY_DISK_CACHE = 1 << 5,
    ABILITY_MAPPED_ARGUMENTS = 1 << 6,   /* argument buffers may lie in the device's own memory */
    ABILITY_NO_WATCHDOG = 1 << 7,        /* nothing limits the time of a command list; see device/pace.h */
    ABILITY_COMPUTE_QUEUE = 1 << 8,      /* work goes to a queue that cannot draw */
    ABILITY_STATISTICS = 1 << 9,         /* the back end has `describe_program`, which may slow compiling */
    ABILITY_FUSION = 1 << 10,            /* several dispatches may run as one SPIR-V program; see fusion/fusion.h */
    ABILITY_PACKING = 1 << 11,           /* such a program may run several cells in each invocation */
    ABILITY_COARSENING = 1 << 12,        /* a workgroup may run several tiles; see nam_descriptor.coarse_variants */
    ABILITY_CHAINS = 1 << 13,            /* the back end fuses dispatches by itself; see cpu/chain.h */
    ABILITY_TUNING = 1 << 20,            /* the forms of a dispatch may be timed; see kernel/tuner.h */
    ABILITY_REVERSAL = 1 << 21,          /* a dispatch may start its tiles in reverse; see nam_push_constants */
    ABILITY_FUSION_THRESHOLDS = 1 << 14, /* the last six are used only where they should save time */
};

/* A device that could be opened. */
typedef struct {
    const Backend *backend;
    void *native;         /* the back end's own handle */
    nam_device_info info; /* adapter.c points its strings at the next two */
    char name[256], driver[520];
    AdapterKind kind;
    uint32_t features;       /* NAM_FEATURE_* */
    uint32_t traits;         /* NAM_TRAIT_* that the device is known to have */
    uint32_t unknown_traits; /* NAM_TRAIT_FUSED_* that only `create_probe` can settle */
    uint32_t abilities;
    uint32_t max_tiles[3];         /* in one `dispatch` */
    uint64_t max_allocation_bytes; /* without sparse binding */
    uint64_t workspace_bytes;      /* for the stacks and scratch of the cells in flight */
    uint64_t stack_bytes;          /* nam_options.stack_bytes, once a device has chosen the adapter */
    bool catches_crashes;          /* likewise */
} Adapter;

typedef enum {
    MEMORY_DEVICE,    /* vectors and stacks: the fastest for the device. Mapped only where the host shares it. */
    MEMORY_ARGUMENTS, /* mapped; the host writes it in order, and the device reads it often */
    MEMORY_STAGING,   /* mapped, and fast for the host both ways */
    MEMORY_KINDS,
} MemoryKind;

typedef struct {
    void *native;
    uint64_t address; /* as nams see it; aligned to MEMORY_ALIGN */
    uint64_t size;
    char *host;      /* NULL if not mapped */
    bool incoherent; /* needs `flush` and `invalidate`; never so for MEMORY_DEVICE */
    bool uncached;   /* the host reads it slowly */
    bool is_imported;
} Memory;

typedef struct {
    const Memory *memory;
    uint64_t offset;
} Place;

static inline Place place_after(Place place, uint64_t bytes) { return (Place){place.memory, place.offset + bytes}; }
static inline uint64_t place_address(Place place) { return place.memory->address + place.offset; }
static inline char *place_host(Place place) { return place.memory->host + place.offset; }

/* A nam, specialised for one tile and one set of traits. */
typedef struct {
    /* Lies in the nam's library, which may be unloaded under the program unless the back end `runs_host_code`. */
    const nam_entry_ *entry;
    const nam_descriptor *descriptor; /* a copy that outlives the program */
    const nam_variant *variant;
    uint32_t constants[NAM_SPEC_COUNT];
    uint64_t stack_bytes;          /* nam_options.stack_bytes */
    const nam_fixed_values *fixed; /* or NULL */
} ProgramRequest;

struct Backend {
    const char *name; /* as in nam_options.device */
    /* The back end runs the entry's executors, which hold their own constants, and it finds its own room for stacks and
     * scratch. So unloading a library waits for submitted work, and fails the open flows that use the library. */
    bool runs_host_code;
    /* NULL if the back end shows no windows. */
    const Presenter *presenter;

    /* Appends the usable devices, up to MAX_ADAPTERS in all, or fails and says what is missing. Called by one thread at
     * a time, and not again after a success. A device that is passed over leaves a draft for nam-info. */
    nam_status (*list)(Adapter *adapters, size_t *count);
    /* The adapter outlives the state. Capabilities that $NAM_DISABLE has masked in it must go unused. */
    nam_status (*open)(const Adapter *adapter, void **state);
    /* Returns once nothing runs, even on a lost device. */
    void (*stop)(void *state);
    /* After `stop`, and after all memory and programs have been given back. */
    void (*close)(void *state);

    /* The size is a multiple of MEMORY_ALIGN, and the contents are undefined. */
    nam_status (*allocate)(void *state, MemoryKind kind, uint64_t size, Memory *memory);
    /* Only with ABILITY_UNIFIED_MEMORY, and it may refuse with no draft. Makes coherent memory of the program's own
     * bytes, rounded outwards to a multiple of MEMORY_ALIGN or more. Releasing it leaves those bytes where they are. */
    nam_status (*import)(void *state, char *host, uint64_t size, Memory *memory);
    void (*release)(void *state, const Memory *memory);
    /* Unlocked, and only for incoherent memory: after the host writes, and before it reads. The offset is a multiple
     * of MEMORY_ALIGN, and the size may be rounded up to one. */
    nam_status (*flush)(void *state, Place place, uint64_t size);
    nam_status (*invalidate)(void *state, Place place, uint64_t size);

    /* Unlocked. */
    nam_status (*create_program)(void *state, const ProgramRequest *request, void **program);
    /* Unlocked, and only for an unknown trait. A program whose one cell reads a, b and c from bytes 0, 8 and 16 of its
     * argument buffer, and writes a * b + c over a, with the type and the instruction that the trait is about. */
    nam_status (*create_probe)(void *state, uint32_t trait, void **program);
    void (*destroy_program)(void *state, void *program);
    /* Writes what the driver says of the program's registers and spills, if anything. */
    void (*describe_program)(void *state, void *program, char *text, size_t size);

    /* Commands come in lists: `begin`, commands, then `submit` or `discard`, with the lock held throughout. All lists
     * form one stream, in which commands may overlap or swap unless a `barrier` lies between them. Nothing in a list
     * runs before it is submitted.
     *
     * Lists have the serials 1, 2, 3..., and a list is complete when it and all before it have run. The caller has seen
     * those up to `completed` complete. */
    nam_status (*begin)(void *state, uint64_t completed);
    void (*barrier)(void *state);
    void (*dispatch)(void *state, void *program, const nam_push_constants *push, const uint32_t tiles[3]);
    void (*copy)(void *state, Place to, Place from, uint64_t size);
    void (*fill)(void *state, Place to, uint64_t size, uint32_t word); /* offset and size are multiples of 4 */
    nam_status (*mark)(void *state, uint32_t slot); /* notes the time at which all earlier commands have run */
    /* With `for_host`, the host may read what has been written to mapped memory once the list is complete. The list
     * is gone even if this fails. */
    nam_status (*submit)(void *state, uint64_t serial, bool for_host);
    void (*discard)(void *state);

    /* Optional: reusable lists, which are recorded once and run many times. `begin_reusable` and `end_reusable` take
     * the place of `begin` and `submit`. Such a list holds no marks, and may be in flight several times over.
     * `run_reusable` is a command with a barrier before it. `serial` is the last list that ran the reusable one. */
    nam_status (*begin_reusable)(void *state);
    nam_status (*end_reusable)(void *state, void **reusable);
    void (*run_reusable)(void *state, void *reusable);
    void (*free_reusable)(void *state, void *reusable, uint64_t serial);

    /* Unlocked. Waits until `serial` is complete or `seconds` (0 to INFINITY) have passed; neither is a failure. Gives
     * a complete serial: the latest, or at least `serial`. */
    nam_status (*wait)(void *state, uint64_t serial, double seconds, uint64_t *completed);
    /* For a GPU. After a reset, a driver may report the killed list as complete, or never, and tell the truth only when
     * it is given more work. This submits some, outside the stream, and does not wait. */
    nam_status (*check_health)(void *state);
    /* Optional. Gives, once, a fault of a nam that may have had no status block to report it in. */
    bool (*take_crash)(void *state, nam_fault *fault);
    /* For two marks whose lists are complete. */
    nam_status (*elapsed)(void *state, uint32_t from_slot, uint32_t to_slot, double *seconds);
    /* Unlocked. Copies on a separate transfer queue, without waiting for the stream, and returns when the host and
     * later lists can see the result. The lists up to `after` are complete, and no other list touches either range. */
    nam_status (*transfer_queue_copy)(void *state, Place to, Place from, uint64_t size, uint64_t after);
};

#endif
