/* A kernel is a nam on one device. It holds the programs that have been compiled from the nam, and a copy of the nam's
 * descriptor, so that recorded work survives the unloading of its library. */
#ifndef NAM_RUNTIME_KERNEL_KERNEL_H
#define NAM_RUNTIME_KERNEL_KERNEL_H

#include "grid.h"
#include "mirror.h"
#include "runtime/device/pace.h"

/* One variant of a nam, compiled for one tile and one set of traits. */
typedef struct Program {
    struct Program *next;
    const nam_variant *variant;
    uint32_t constants[NAM_SPEC_COUNT];
    nam_fixed_values fixed;
    void *native; /* the back end's */
    Vector *data; /* the variant's constant data, which its programs share; or NULL */
} Program;

/* One of the descriptor's globals. */
typedef struct {
    const char *address; /* dangles once the library is unloaded */
    Mirror *mirror;      /* NULL for a small global */
} Global;

typedef struct Kernel {
    /* Constant. */
    Device *device;
    VectorPool *vectors;
    nam_function_ function, stub;
    const nam_entry_ *entry; /* dangles once the library is unloaded */
    const nam_descriptor *descriptor;
    Global *globals;
    const char *name;

    atomic_bool unloaded;
    _Atomic(Program *) programs; /* only grows, under `compile_lock`, so reading takes no lock */
    pthread_mutex_t compile_lock;
    Pace pace;

    /* Under the device's lock. */
    struct Kernel *next;
    Symbol symbol;
    uint32_t open_uses; /* a count of open flows, and of compilations for the tuner */
    struct Tuning *tunings;
} Kernel;

/* The kernels of one device, under its lock. */
typedef struct {
    Device *device;
    VectorPool *vectors;
    Kernel *loaded, *unloaded;
    Map by_function; /* the loaded ones */
    Mirror *mirrors;
    atomic_bool has_pinned_mirrors; /* or has had; for those that do not hold the lock */
    struct Tuner *tuner;            /* made on first use */
    bool ran_forwards;              /* the last large dispatch */
} KernelCache;

/* Unlocked. Finds or makes the function's kernel, and counts one more open use. `name` is for messages. */
nam_status kernel_acquire(KernelCache *cache, nam_function_ function, const char *name, Kernel **kernel);

/* The same for a module's nam, which is known by its stub: the dynamic linker may have bound its own name elsewhere. */
nam_status kernel_acquire_entry(KernelCache *cache, const nam_entry_ *entry, Kernel **kernel);

/* What the choice of a variant must know of a dispatch's slots. */
typedef struct {
    uint32_t offsets; /* the low bits of the bitwise or of them all */
    uint32_t holds;   /* NAM_ASSUMES_* */
} SlotFacts;

/* These need no lock. The first gives the best variant that is not coarse. */
nam_status kernel_choose_variant(const Kernel *kernel, SlotFacts slots, const nam_variant **variant);
bool kernel_may_coarsen(const Kernel *kernel, SlotFacts slots, const Grid *grid, const nam_variant *coarse);

/* The coarse variant that is expected to be best for a planned grid, or NULL. */
const nam_variant *kernel_choose_coarse_variant(const Kernel *kernel, SlotFacts slots, const Grid *grid);

/* Unlocked. Finds the program, or compiles it. `traits` are those of the dispatch. `fixed` may be NULL. */
nam_status kernel_program(Kernel *kernel, const nam_variant *variant, const uint32_t tile[3], uint32_t traits,
                          const nam_fixed_values *fixed, const Program **program);

/* Fills nam_push_constants.words from an argument buffer, which has room for whole words. */
static inline void gather_pushed_words(const nam_descriptor *descriptor, const nam_variant *variant,
                                       const char *arguments, uint32_t *words) {
    const uint32_t *offsets = nam_descriptor_array(descriptor, variant->pushed);
    for (uint32_t i = 0; i < variant->pushed.count; i++)
        __builtin_memcpy(&words[i], arguments + offsets[i], sizeof *words);
}

/* The rest need the device's lock. */

/* Marks the kernels of these entries as unloaded. It frees nothing, since it also runs at exit, when the driver may be
 * gone. If their code `is_unmapped` next, it waits for the work that runs that code. */
void kernels_unload(KernelCache *cache, const nam_entry_ *entries, size_t count, bool is_unmapped);

/* Whether a flow, a replay or unfinished work uses a kernel of these entries. */
bool kernels_are_used(const KernelCache *cache, const nam_entry_ *entries, size_t count);

/* Frees the unloaded kernels that no work uses any more. */
void kernels_collect(KernelCache *cache);
void kernel_cache_free(KernelCache *cache);

/* With a batch open. Lists, for a nam built with --checked, all the memory that a stored pointer may point into. */
nam_status list_valid_ranges(const KernelCache *cache, nam_status_block *block);

#endif
