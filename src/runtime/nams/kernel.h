/* A kernel is a nam on one device: a copy of its descriptor, so that recorded work survives the unloading of its
 * library, and the programs that have been compiled from it. */
#ifndef NAM_RUNTIME_KERNEL_H
#define NAM_RUNTIME_KERNEL_H

#include "runtime/device/pace.h"
#include "runtime/flow/grid.h"
#include "runtime/memory/vector.h"

typedef struct Program {
    struct Program *next;
    const nam_variant *variant;
    uint32_t constants[NAM_SPEC_COUNT];
    void *native;
    Vector *data; /* the variant's constant data, which its programs share; or NULL */
} Program;

/* One of the descriptor's globals. */
typedef struct {
    const char *address; /* dangles once unloaded */
    Mirror *mirror;      /* of a large one */
} Global;

struct Kernel {
    /* Constant. */
    nam_device *device;
    nam_function_ function, stub;
    const nam_entry_ *entry; /* dangles once unloaded */
    const nam_descriptor *descriptor;
    Global *globals;
    const char *name;
    uint32_t tag;

    atomic_bool unloaded;
    _Atomic(Program *) programs; /* only grows, under `compile_lock`, so reading takes no lock */
    pthread_mutex_t compile_lock;
    Pace pace;

    /* Under the device's lock. */
    Kernel *next;
    uint32_t open_uses; /* open flows */
    uint64_t last_use;  /* a serial */
};

/* Unlocked. Finds or makes the kernel, and counts one more open use. */
nam_status kernel_acquire(nam_device *device, nam_function_ function, const char *name, Kernel **kernel);

/* The best variant for the device, given the bitwise or of the slots' offsets. Needs no lock. */
nam_status kernel_choose_variant(const Kernel *kernel, uint64_t offsets, const nam_variant **variant);

/* Changes to a coarse variant, if the nam has one and the planned grid suits it. Needs no lock. */
void kernel_coarsen(const Kernel *kernel, uint64_t offsets, Grid *grid, const nam_variant **variant);

/* Unlocked. Compiles it on first use. `traits` are those of the dispatch. */
nam_status kernel_program(Kernel *kernel, const nam_variant *variant, const uint32_t tile[3], uint32_t traits,
                          const Program **program);

/* Unlocked. Finds out whether the device has those of `traits` that are still unknown. */
nam_status probe_traits(nam_device *device, uint32_t traits);

/* The rest need the device's lock. */

/* Frees nothing yet: it also runs at exit, when the driver may be gone. The program's own code stays mapped. */
void kernels_unload(nam_device *device, const nam_entry_ *entries, size_t count, bool is_unmapped);

/* Frees the unloaded kernels that no work uses any more. */
void kernels_collect(nam_device *device);
void kernels_free_all(nam_device *device);

void kernels_describe_fault(const nam_device *device, const nam_fault *fault, Error *error);

enum { NAMES_BYTES = 400 };

/* "`blur`, `sharpen`" or "no nam"; lasts until the end of the enclosing block. */
#define NAMS_IN_FLIGHT(device) kernels_in_flight(device, (char[NAMES_BYTES]){0})
const char *kernels_in_flight(const nam_device *device, char names[NAMES_BYTES]);

#endif
