/* The Vulkan back end's own declarations. backend.h has the contracts of the gpu_* functions that fill its table. */
#ifndef NAM_RUNTIME_VULKAN_CONTEXT_H
#define NAM_RUNTIME_VULKAN_CONTEXT_H

#include "backend.h"

#include <pthread.h>
#include <volk.h>

#define NO_FAMILY UINT32_MAX

/* VK_KHR_shader_float_controls2 is newer than some distributions' headers. */
#define FLOAT_CONTROLS_2_EXTENSION "VK_KHR_shader_float_controls2"
#define FLOAT_CONTROLS_2_FEATURES ((VkStructureType)1000528000)

typedef struct {
    VkStructureType type;
    void *next;
    VkBool32 is_enabled;
} FloatControls2Features;

/* So are VK_KHR_cooperative_matrix and VK_KHR_shader_bfloat16. */
#define MATRIX_FEATURES ((VkStructureType)1000506000)
#define BFLOAT16_FEATURES ((VkStructureType)1000141000)

typedef struct {
    VkStructureType type;
    void *next;
    VkBool32 is_enabled, is_robust;
} MatrixFeatures;

typedef struct {
    VkStructureType type;
    void *next;
    VkBool32 has_type, has_dot_product, has_matrices;
} Bfloat16Features;

/* The device extensions that Nam uses if they are there. */
typedef enum {
    EXTENSION_ATOMIC_FLOAT,
    EXTENSION_BFLOAT16, /* only with matrices */
    EXTENSION_FLOAT_CONTROLS_2,
    EXTENSION_HOST_MEMORY, /* not of a discrete GPU */
    EXTENSION_MATRICES,
    EXTENSION_OVERALLOCATION, /* only of a discrete GPU */
    EXTENSION_RECONVERGENCE,
    EXTENSION_STATISTICS,
    EXTENSION_SWAPCHAIN, /* only if the instance has surfaces */
    EXTENSION_COUNT,
} Extension;

extern const char *const extension_names[EXTENSION_COUNT];

/* A family of queues. */
typedef struct {
    uint32_t index; /* or NO_FAMILY */
    bool binds;     /* whether it can bind sparse memory */
    uint32_t timestamp_bits;
} Family;

/* What a physical device says of itself. Lives as long as the process. */
typedef struct {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceVulkan13Properties v13;
    VkPhysicalDeviceMemoryProperties memory;
    bool has[EXTENSION_COUNT];
    bool has_visibility_chains;
    /* The first family that computes, the first that computes and cannot draw, the first that draws, and the first
     * that is a copy engine and nothing else. */
    Family general, compute, graphics, transfer;
    uint32_t required_subgroup_size; /* for nams that use subgroups; 0 if the size cannot vary, or cannot be required */
} Physical;

/* A chain of feature structs, to ask a device with or to make one from. */
typedef struct {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR reconvergence;
    FloatControls2Features float_controls2;
    MatrixFeatures matrices;
    Bfloat16Features bfloat16;
} Features;

typedef struct CommandList {
    struct CommandList *next;
    VkCommandBuffer buffer;
    uint64_t serial;
} CommandList;

typedef enum { STAGE_COMPUTE, STAGE_TRANSFER, STAGE_COUNT } Stage;

/* A copy engine's queue beside the main one, for work that the caller waits for. */
typedef struct {
    pthread_mutex_t lock;
    VkQueue queue; /* NULL if the device has none */
    VkCommandPool pool;
} TransferQueue;

typedef struct {
    const Adapter *adapter;
    const Physical *physical;
    VkDevice device;
    struct VolkDeviceTable vk;
    const Family *family; /* of the main queue */
    VkQueue queue;
    VkQueue display_queue; /* for windows; it may be the main one, or NULL */
    VkSemaphore timeline;
    _Atomic uint64_t confirmed; /* the last serial that is known to have completed without a reset */
    VkCommandBuffer empty_list; /* for check_health; made on first use */
    VkPipelineLayout layout;
    VkCommandPool pool;
    VkQueryPool marks;                  /* made on first use */
    uint32_t families[2], family_count; /* that share the buffers */
    TransferQueue transfer;
    uint32_t allocation_count; /* this and the next have limits that a driver need not check */
    uint64_t sparse_bytes;

    CommandList *oldest, *newest; /* submitted, and reused once complete */
    CommandList *open;
    CommandList *deferred_frees; /* reusable lists, to be freed once complete */
    uint64_t submitted;
    VkPipeline bound;
    VkPipelineStageFlags busy;                        /* the stages used since the last barrier */
    VkPipelineStageFlags pending_stages[STAGE_COUNT]; /* those that a stage's next command must wait for */
} Gpu;

/* A block of memory, which is one buffer. */
typedef struct {
    VkBuffer buffer;
    uint64_t sparse_bytes;
    uint32_t count; /* more than one only if sparse */
    VkDeviceMemory parts[];
} Block;

static inline VkBuffer buffer_of(Place place) { return ((const Block *)place.memory->native)->buffer; }

/* Drafts the error for a call's result. */
nam_status vulkan_failure(VkResult result, const char *call);

static inline nam_status vulkan_check(VkResult result, const char *call) {
    if (result == VK_SUCCESS) return NAM_OK;
    nam_status status = vulkan_failure(result, call);
    return status ? status : NAM_ERROR_NO_DEVICE;
}

/* nam_status CALL(gpu, vkFunction, arguments...) */
#define CALL(gpu, function, ...) vulkan_check((gpu)->vk.function(__VA_ARGS__), #function)

/* A call that fails leaves its output undefined, so `handle` is set only on success. */
#define CREATE(gpu, function, info, handle)                          \
    do {                                                             \
        __typeof__(handle) made_;                                    \
        TRY(CALL(gpu, function, (gpu)->device, info, NULL, &made_)); \
        (handle) = made_;                                            \
    } while (0)

/* nam_status SUBMIT(gpu, vkFunction, queue, arguments...): a submission that finds the device lost still counts as
 * pending, so this one waits until what it refers to may be destroyed. */
#define SUBMIT(gpu, function, queue, ...) drain_if_lost(gpu, queue, CALL(gpu, function, queue, __VA_ARGS__))

nam_status drain_if_lost(const Gpu *gpu, VkQueue queue, nam_status status);
void wait_until_idle(const Gpu *gpu, VkQueue queue);
nam_status wait_for_fence(const Gpu *gpu, VkFence fence);

void features_chain(Features *features, const Physical *physical);
/* The name of a feature that all nams need and that is absent, or NULL. */
const char *features_missing(Features *features);
/* NAM_FEATURE_* */
uint32_t features_optional(Features *features);
/* Sets those that all nams need, and these. */
void features_enable(Features *features, uint32_t optional);

/* matrix_units.c. The first withdraws the extensions that an older validation layer would reject, if one is loaded. The
 * second adds the NAM_FEATURE_* of the device's units. */
void matrix_units_heed_layers(Physical *physical);
nam_status matrix_units_find(const Physical *physical, const Features *offered, uint32_t *features);

/* Whether the device promises to keep float subnormals; and whether, with no promise, a probe may find that it does. */
bool float_modes_keep_subnormals(const Physical *physical);
bool float_modes_may_keep_subnormals(const Physical *physical);

/* A copy of a module, for the caller to free, with the float modes that the device can honour. `flags` are the nam's.
 */
nam_status float_modes_adapt(const Physical *physical, uint32_t flags, const uint32_t *words, size_t count,
                             uint32_t **adapted, size_t *adapted_count);

enum { MAX_SURFACE_EXTENSIONS = 4 };

bool has_display(void);
/* The extensions for windows that the instance should have. */
nam_status surface_extensions(const char *names[MAX_SURFACE_EXTENSIONS], uint32_t *count);

extern const Presenter vulkan_presenter;

/* Binds memory to a sparse buffer, and waits until that is done. */
nam_status transfer_queue_bind(Gpu *gpu, VkBuffer buffer, const VkSparseMemoryBind *bind);

nam_status gpu_list(Adapter *adapters, size_t *count);
nam_status gpu_allocate(void *state, MemoryKind kind, uint64_t size, Memory *memory);
nam_status gpu_import(void *state, char *host, uint64_t size, Memory *memory);
void gpu_release(void *state, const Memory *memory);
nam_status gpu_flush(void *state, Place place, uint64_t size);
nam_status gpu_invalidate(void *state, Place place, uint64_t size);
nam_status gpu_create_program(void *state, const ProgramRequest *request, void **program);
nam_status gpu_create_probe(void *state, uint32_t trait, void **program);
void gpu_destroy_program(void *state, void *program);
void gpu_describe_program(void *state, void *program, char *text, size_t size);
nam_status gpu_begin(void *state, uint64_t completed);
void gpu_barrier(void *state);
void gpu_dispatch(void *state, void *program, const nam_push_constants *push, const uint32_t tiles[3]);
void gpu_copy(void *state, Place to, Place from, uint64_t size);
void gpu_fill(void *state, Place to, uint64_t size, uint32_t word);
nam_status gpu_mark(void *state, uint32_t slot);
nam_status gpu_submit(void *state, uint64_t serial, bool for_host);
void gpu_discard(void *state);
nam_status gpu_begin_reusable(void *state);
nam_status gpu_end_reusable(void *state, void **reusable);
void gpu_run_reusable(void *state, void *reusable);
void gpu_free_reusable(void *state, void *reusable, uint64_t serial);
nam_status gpu_wait(void *state, uint64_t serial, double seconds, uint64_t *completed);
nam_status gpu_check_health(void *state);
nam_status gpu_elapsed(void *state, uint32_t from_slot, uint32_t to_slot, double *seconds);
nam_status gpu_transfer_queue_copy(void *state, Place to, Place from, uint64_t size, uint64_t after);

/* Does the deferred frees of the lists up to a serial. */
void commands_collect(Gpu *gpu, uint64_t completed);

/* One command buffer. It waits for the list `after` if that is not 0, and then signals what it is given. */
typedef struct {
    VkCommandBuffer buffer;
    uint64_t after, serial; /* on the timeline */
    VkSemaphore semaphore;  /* a binary one, in place of a serial */
    VkFence fence;
} Submission;

/* For all queues. */
nam_status commands_submit(const Gpu *gpu, VkQueue queue, Submission submission);
nam_status commands_allocate(Gpu *gpu, VkCommandPool pool, VkCommandBuffer *buffer);
nam_status commands_begin(Gpu *gpu, VkCommandBuffer buffer, VkCommandBufferUsageFlags usage);
nam_status commands_create_pool(Gpu *gpu, uint32_t family, VkCommandPool *pool);
void commands_release_to_host(Gpu *gpu, VkCommandBuffer buffer, VkPipelineStageFlags from);

#endif
