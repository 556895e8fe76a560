/* What clang's host code calls for OpenMP's device constructs, in LLVM 19 and 22, and what this library needs of
 * libomp. LLVM fixes these names and layouts. */
#ifndef NAM_OPENMP_CLANG_H
#define NAM_OPENMP_CLANG_H

#include "nam/base.h"

/* Where a construct is. */
typedef struct {
    int32_t reserved, flags, more_reserved, length;
    const char *source; /* ";file;function;line;column;;" */
} Ident;

/* The bits of an item's type. */
enum {
    MAP_TO = 0x1,
    MAP_FROM = 0x2,
    MAP_ALWAYS = 0x4,
    MAP_DELETE = 0x8,
    MAP_POINTEE = 0x10,   /* the base is the address of a pointer, which is to be attached to the item */
    MAP_PARAMETER = 0x20, /* the region's next parameter stands for the item */
    MAP_RETURN = 0x40,    /* use_device_ptr or use_device_addr: the base is replaced with the device's */
    MAP_PRIVATE = 0x80,
    MAP_LITERAL = 0x100, /* the base is the value itself */
    MAP_IMPLICIT = 0x200,
    MAP_PRESENT = 0x1000,
    MAP_ATTACH = 0x4000, /* LLVM 22: maps nothing, and attaches the pointer at the base to the item's first byte */
};

#define MAP_STRIDED (UINT64_C(1) << 44) /* the item points at a Dimension for each unit of its size */

/* One more than the index of the item that covers all mapped members of the same struct, or 0. */
static inline uint64_t map_parent(uint64_t type) { return type >> 48; }

typedef struct {
    uint64_t offset, count, stride;
} Dimension;

/* The function of a `declare mapper`, which calls __tgt_push_mapper_component for each of its items. */
typedef void Mapper(void *context, void *base, void *begin, int64_t size, int64_t type, const char *name);

/* A construct's items, as parallel arrays. */
typedef struct {
    uint32_t count;
    void **bases, **begins;
    const int64_t *sizes, *types;
    const char *const *names; /* or NULL; each is ";text;file;line;column;;" */
    Mapper *const *mappers;   /* or NULL */
} Clauses;

typedef struct {
    uint32_t version, count;
    void **bases, **begins;
    const int64_t *sizes, *types;
    const char *const *names;
    Mapper *const *mappers;
    uint64_t trip_count;           /* of the loop that the teams share, or 0 if that is unknown */
    uint64_t flags;                /* KERNEL_* */
    uint32_t teams[3], threads[3]; /* 0 where no clause gives them */
} KernelArguments;

enum { KERNEL_NOWAIT = 1 };

enum { DEFAULT_DEVICE = -1 };

/* Returns nonzero to have the caller run the region on the host. */
NAM_API int __tgt_target_kernel(const Ident *site, int64_t device, int32_t teams, int32_t threads, const void *region,
                                const KernelArguments *arguments);

#define DATA_PARAMETERS                                                                                  \
    const Ident *site, int64_t device, int32_t count, void **bases, void **begins, const int64_t *sizes, \
        const int64_t *types, const char *const *names, Mapper *const *mappers

/* The nowait forms are called from a task whose dependences libomp has met. They have four more parameters, which
 * clang leaves zero. */
NAM_API void __tgt_target_data_begin_mapper(DATA_PARAMETERS);
NAM_API void __tgt_target_data_end_mapper(DATA_PARAMETERS);
NAM_API void __tgt_target_data_update_mapper(DATA_PARAMETERS);
NAM_API void __tgt_target_data_begin_nowait_mapper(DATA_PARAMETERS);
NAM_API void __tgt_target_data_end_nowait_mapper(DATA_PARAMETERS);
NAM_API void __tgt_target_data_update_nowait_mapper(DATA_PARAMETERS);

NAM_API int64_t __tgt_mapper_num_components(void *context);
NAM_API void __tgt_push_mapper_component(void *context, void *base, void *begin, int64_t size, int64_t type,
                                         const char *name);

#define TASK_PARAMETERS                                                                       \
    const Ident *site, int32_t thread, int32_t flags, size_t task_bytes, size_t shared_bytes, \
        int32_t (*entry)(int32_t, void *)

/* libomp has one too. */
NAM_API void *__kmpc_omp_target_task_alloc(TASK_PARAMETERS, int64_t device);

/* namcc calls these around the updates that stand for the pieces of one that is not contiguous. */
NAM_API void nam_omp_begin_pieces_(void);
NAM_API void nam_omp_end_pieces_(void);

/* libomp looks for this, for callers that reach its own omp_get_num_devices. */
NAM_API int __tgt_get_num_devices(void);

/* From libomp. */

enum { OFFLOAD_DISABLED };

typedef struct {
    intptr_t address;
    size_t length;
    uint8_t flags;
} Dependence;

int omp_get_default_device(void);
int omp_get_max_teams(void);
int omp_get_teams_thread_limit(void);
int omp_get_proc_bind(void);
int __kmpc_get_target_offload(void);
void *__kmpc_omp_task_alloc(TASK_PARAMETERS);
int32_t __kmpc_global_thread_num(const Ident *site);
void __kmpc_omp_wait_deps(const Ident *site, int32_t thread, int32_t count, Dependence *dependences,
                          int32_t unaliased_count, Dependence *unaliased);

#endif
