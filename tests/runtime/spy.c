/* The runtime finds Vulkan through one dlsym, which hands out the stand-ins below in place of the loader's functions.
 */
#include "spy.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

spy_state spy;

/* A run of polls, whose length is chance, counts as one call. */
static _Thread_local bool polling;

static bool fails_now(void) {
    polling = false;
    long left = spy.fail_in;
    if (left > 1 || (left == 1 && !spy.keep_failing)) spy.fail_in--;
    if (left == 1) spy.failures++;
    return left == 1;
}

/* The C library. */

/* Present under LeakSanitizer. */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

void spy_allow_leaks(bool allow) {
    if (__lsan_disable) (allow ? __lsan_disable : __lsan_enable)();
}

static bool allocation_fails(void) { return !spy.lose_device && fails_now(); }

static void *counted(void *block) {
    spy.host_blocks += block != NULL;
    return block;
}

void *spy_malloc(size_t size) { return allocation_fails() ? NULL : counted(malloc(size)); }
void *spy_calloc(size_t count, size_t size) { return allocation_fails() ? NULL : counted(calloc(count, size)); }

void *spy_realloc(void *block, size_t size) {
    if (!block) return spy_malloc(size);
    return allocation_fails() ? NULL : realloc(block, size);
}

void spy_free(void *block) {
    spy.host_blocks -= block != NULL;
    free(block);
}

void *spy_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    void *pages = allocation_fails() ? MAP_FAILED : mmap(address, size, protection, flags, file, offset);
    if (pages != MAP_FAILED) spy.mapped_bytes += (long)size;
    return pages;
}

int spy_munmap(void *pages, size_t size) {
    spy.mapped_bytes -= (long)size;
    return munmap(pages, size);
}

int spy_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return allocation_fails() ? EAGAIN : pthread_create(thread, attributes, run, argument);
}

/* Vulkan. */

// clang-format off
#define FUNCTIONS(X)                                                                                                  \
    X(GetInstanceProcAddr) X(GetDeviceProcAddr) X(CreateInstance) X(EnumeratePhysicalDevices)                        \
    X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceQueueFamilyProperties)    \
    X(CreateDevice) X(DestroyDevice) X(GetDeviceQueue) X(QueueWaitIdle)  X(CreateSemaphore) X(DestroySemaphore)      \
    X(CreateFence) X(DestroyFence) X(WaitForFences) X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults)    \
    X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateShaderModule) X(DestroyShaderModule)                    \
    X(CreatePipelineCache) X(DestroyPipelineCache) X(GetPipelineCacheData) X(CreateComputePipelines)                 \
    X(DestroyPipeline) X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer)    \
    X(EndCommandBuffer) X(CreateBuffer) X(DestroyBuffer) X(AllocateMemory) X(FreeMemory) X(BindBufferMemory)         \
    X(MapMemory) X(GetBufferDeviceAddress) X(FlushMappedMemoryRanges) X(InvalidateMappedMemoryRanges) X(QueueSubmit) \
    X(QueueBindSparse) X(GetSemaphoreCounterValue) X(WaitSemaphores) X(CmdPipelineBarrier) X(CmdBindPipeline)        \
    X(CmdPushConstants) X(CmdDispatch) X(CmdWriteTimestamp) X(EnumerateInstanceExtensionProperties)                  \
    X(CreateImage) X(DestroyImage) X(BindImageMemory) X(ResetFences) X(CreateSwapchainKHR) X(DestroySwapchainKHR)    \
    X(GetSwapchainImagesKHR) X(AcquireNextImageKHR) X(QueuePresentKHR) X(GetPhysicalDeviceSurfaceSupportKHR)         \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) X(GetPhysicalDeviceSurfaceFormatsKHR)                                 \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2)
// clang-format on

#define DECLARE(name) static PFN_vk##name real_##name;
FUNCTIONS(DECLARE)

#define MAY_FAIL \
    if (fails_now()) return spy.lose_device ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_HOST_MEMORY

#define FALLIBLE(name, parameters, arguments) \
    static VkResult spy_##name parameters {   \
        MAY_FAIL;                             \
        return real_##name arguments;         \
    }

/* Debian's validation layer is older than this extension, which a device that poses as AMD's would use. */
static VkResult spy_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                                       VkExtensionProperties *offered) {
    MAY_FAIL;
    VkResult result = real_EnumerateDeviceExtensionProperties(physical, layer, count, offered);
    for (uint32_t i = 0; offered && i < *count; i++)
        if (!strcmp(offered[i].extensionName, "VK_KHR_shader_float_controls2")) offered[i].extensionName[0] = 0;
    return result;
}

static VkResult created(VkResult result) {
    spy.vulkan_objects += result == VK_SUCCESS;
    return result;
}

#define CREATOR(Type)                                                                   \
    static VkResult spy_Create##Type(VkDevice device, const Vk##Type##CreateInfo *info, \
                                     const VkAllocationCallbacks *a, Vk##Type *made)

#define DESTROYER(Type)                                                                               \
    static void spy_Destroy##Type(VkDevice device, Vk##Type object, const VkAllocationCallbacks *a) { \
        spy.vulkan_objects -= object != VK_NULL_HANDLE;                                               \
        real_Destroy##Type(device, object, a);                                                        \
    }

#define OBJECT(Type)                                              \
    DESTROYER(Type)                                               \
    CREATOR(Type) {                                               \
        MAY_FAIL;                                                 \
        return created(real_Create##Type(device, info, a, made)); \
    }

// clang-format off
OBJECT(Semaphore) OBJECT(Fence) OBJECT(QueryPool) OBJECT(PipelineLayout) OBJECT(ShaderModule) DESTROYER(Image)
DESTROYER(PipelineCache) DESTROYER(Pipeline) DESTROYER(CommandPool) DESTROYER(Buffer) DESTROYER(SwapchainKHR)
FALLIBLE(CreateInstance, (const VkInstanceCreateInfo *i, const VkAllocationCallbacks *a, VkInstance *o), (i, a, o))
FALLIBLE(EnumeratePhysicalDevices, (VkInstance i, uint32_t *n, VkPhysicalDevice *o), (i, n, o))
FALLIBLE(GetQueryPoolResults, (VkDevice d, VkQueryPool p, uint32_t first, uint32_t n, size_t size, void *o,
                               VkDeviceSize stride, VkQueryResultFlags f), (d, p, first, n, size, o, stride, f))
FALLIBLE(GetPipelineCacheData, (VkDevice d, VkPipelineCache c, size_t *n, void *o), (d, c, n, o))
FALLIBLE(AllocateCommandBuffers, (VkDevice d, const VkCommandBufferAllocateInfo *i, VkCommandBuffer *o), (d, i, o))
FALLIBLE(BeginCommandBuffer, (VkCommandBuffer b, const VkCommandBufferBeginInfo *i), (b, i))
FALLIBLE(EndCommandBuffer, (VkCommandBuffer b), (b))
FALLIBLE(FlushMappedMemoryRanges, (VkDevice d, uint32_t n, const VkMappedMemoryRange *r), (d, n, r))
FALLIBLE(InvalidateMappedMemoryRanges, (VkDevice d, uint32_t n, const VkMappedMemoryRange *r), (d, n, r))
FALLIBLE(EnumerateInstanceExtensionProperties, (const char *l, uint32_t *n, VkExtensionProperties *o), (l, n, o))
FALLIBLE(BindImageMemory, (VkDevice d, VkImage i, VkDeviceMemory m, VkDeviceSize at), (d, i, m, at))
FALLIBLE(ResetFences, (VkDevice d, uint32_t n, const VkFence *f), (d, n, f))
FALLIBLE(GetSwapchainImagesKHR, (VkDevice d, VkSwapchainKHR s, uint32_t *n, VkImage *o), (d, s, n, o))
FALLIBLE(AcquireNextImageKHR, (VkDevice d, VkSwapchainKHR s, uint64_t t, VkSemaphore e, VkFence f, uint32_t *o),
         (d, s, t, e, f, o))
FALLIBLE(QueuePresentKHR, (VkQueue q, const VkPresentInfoKHR *i), (q, i))
FALLIBLE(GetPhysicalDeviceSurfaceSupportKHR, (VkPhysicalDevice p, uint32_t q, VkSurfaceKHR s, VkBool32 *o),
         (p, q, s, o))
FALLIBLE(GetPhysicalDeviceSurfaceCapabilitiesKHR, (VkPhysicalDevice p, VkSurfaceKHR s, VkSurfaceCapabilitiesKHR *o),
         (p, s, o))
FALLIBLE(GetPhysicalDeviceSurfaceFormatsKHR, (VkPhysicalDevice p, VkSurfaceKHR s, uint32_t *n, VkSurfaceFormatKHR *o),
         (p, s, n, o))
FALLIBLE(GetPhysicalDeviceSurfacePresentModesKHR,
         (VkPhysicalDevice p, VkSurfaceKHR s, uint32_t *n, VkPresentModeKHR *o), (p, s, n, o))

static VkResult spy_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                       const VkAllocationCallbacks *a, VkSwapchainKHR *made) {
    // clang-format on
    MAY_FAIL;
    return created(real_CreateSwapchainKHR(device, info, a, made));
}

static void spy_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
    real_GetPhysicalDeviceFeatures2(physical, features);
    if (spy.hide_int64) features->features.shaderInt64 = false;
}

/* Poses. */

static void pose_core(VkPhysicalDeviceProperties *core) {
    if (spy.pose.is_radv) core->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if (spy.pose.max_tile_cells) core->limits.maxComputeWorkGroupInvocations = spy.pose.max_tile_cells;
}

static void spy_GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *core) {
    real_GetPhysicalDeviceProperties(physical, core);
    pose_core(core);
}

static void vary_subgroups(VkPhysicalDeviceVulkan13Properties *v13) {
    v13->minSubgroupSize = 4;
    v13->maxSubgroupSize = 128;
    v13->maxComputeWorkgroupSubgroups = 128;
    v13->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
}

static void spy_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all) {
    real_GetPhysicalDeviceProperties2(physical, all);
    pose_core(&all->properties);
    for (VkBaseOutStructure *part = all->pNext; part; part = part->pNext) {
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES && spy.pose.subgroup_size)
            ((VkPhysicalDeviceVulkan11Properties *)part)->subgroupSize = spy.pose.subgroup_size;
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES && spy.pose.is_radv)
            ((VkPhysicalDeviceVulkan12Properties *)part)->driverID = VK_DRIVER_ID_MESA_RADV;
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES && spy.pose.is_anv)
            ((VkPhysicalDeviceVulkan12Properties *)part)->driverID = VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA;
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES && spy.pose.varies_subgroups)
            vary_subgroups((VkPhysicalDeviceVulkan13Properties *)part);
    }
}

/* The other queues are the first under other names. */

enum { FAKE_COMPUTE = 8, FAKE_TRANSFER = 9, MAX_QUEUES = 4 };

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static uint32_t real_family(uint32_t family) { return family >= FAKE_COMPUTE ? 0 : family; }

static void spy_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
                                                       VkQueueFamilyProperties *families) {
    real_GetPhysicalDeviceQueueFamilyProperties(physical, count, NULL);
    real_GetPhysicalDeviceQueueFamilyProperties(physical, count, families);
    if (*count > 1) return;
    while (*count <= FAKE_TRANSFER) families[(*count)++] = (VkQueueFamilyProperties){0};
    families[FAKE_TRANSFER].queueFlags = families[0].queueFlags & (VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT);
    if (!spy.pose.has_compute_family) return;
    families[FAKE_COMPUTE] = families[0];
    families[FAKE_COMPUTE].queueFlags &= ~(VkQueueFlags)VK_QUEUE_GRAPHICS_BIT;
}

static bool family_draws(VkPhysicalDevice physical, uint32_t family) {
    VkQueueFamilyProperties families[16];
    uint32_t count;
    spy_GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    return families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
}

static VkResult spy_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                 const VkAllocationCallbacks *a, VkDevice *made) {
    MAY_FAIL;
    spy.main_family_draws = family_draws(physical, info->pQueueCreateInfos->queueFamilyIndex);
    VkDeviceQueueCreateInfo queues[MAX_QUEUES];
    VkDeviceCreateInfo own = *info;
    own.pQueueCreateInfos = queues;
    own.queueCreateInfoCount = 0;
    for (uint32_t i = 0, seen = 0; i < info->queueCreateInfoCount; i++) {
        VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[i];
        queue.queueFamilyIndex = real_family(queue.queueFamilyIndex);
        if (!(seen >> queue.queueFamilyIndex & 1)) queues[own.queueCreateInfoCount++] = queue;
        seen |= 1u << queue.queueFamilyIndex;
    }
    return created(real_CreateDevice(physical, &own, a, made));
}

static void spy_DestroyDevice(VkDevice device, const VkAllocationCallbacks *a) {
    spy.vulkan_objects--;
    real_DestroyDevice(device, a);
}

static void spy_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue) {
    real_GetDeviceQueue(device, real_family(family), index, queue);
}

CREATOR(CommandPool) {
    MAY_FAIL;
    VkCommandPoolCreateInfo own = *info;
    own.queueFamilyIndex = real_family(own.queueFamilyIndex);
    return created(real_CreateCommandPool(device, &own, a, made));
}

CREATOR(Buffer) {
    MAY_FAIL;
    VkBufferCreateInfo own = *info;
    if (own.queueFamilyIndexCount > 1 && own.pQueueFamilyIndices[1] == FAKE_TRANSFER)
        own.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return created(real_CreateBuffer(device, &own, a, made));
}

CREATOR(Image) {
    MAY_FAIL;
    VkImageCreateInfo own = *info;
    if (own.queueFamilyIndexCount > 1 && own.pQueueFamilyIndices[0] == FAKE_COMPUTE)
        own.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return created(real_CreateImage(device, &own, a, made));
}

/* Time. */

static _Atomic uint64_t last_signalled, held_after = UINT64_MAX;

void spy_hold(void) { held_after = last_signalled; }
void spy_release(void) { held_after = UINT64_MAX; }

/* A submission that finds the device lost is pending all the same. */
static VkResult spy_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence) {
    bool fails = fails_now();
    if (fails && !spy.lose_device) return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkTimelineSemaphoreSubmitInfo *timeline = info->pNext;
    pthread_mutex_lock(&queue_lock);
    if (timeline && timeline->signalSemaphoreValueCount) last_signalled = timeline->pSignalSemaphoreValues[0];
    spy.submits++;
    VkResult result = real_QueueSubmit(queue, count, info, fence);
    pthread_mutex_unlock(&queue_lock);
    return fails || spy.reset == SPY_RESET_SEEN_BY_SUBMITS ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult spy_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *info, VkFence fence) {
    MAY_FAIL;
    pthread_mutex_lock(&queue_lock);
    spy.sparse_binds++;
    VkResult result = real_QueueBindSparse(queue, count, info, fence);
    pthread_mutex_unlock(&queue_lock);
    return result;
}

/* These two fail after they have waited: a device that is really lost has stopped too. */
static VkResult spy_QueueWaitIdle(VkQueue queue) {
    pthread_mutex_lock(&queue_lock);
    VkResult result = real_QueueWaitIdle(queue);
    pthread_mutex_unlock(&queue_lock);
    MAY_FAIL;
    return result;
}

static VkResult spy_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                                  uint64_t timeout) {
    VkResult result = real_WaitForFences(device, count, fences, all, timeout);
    MAY_FAIL;
    return result;
}

static VkResult spy_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    if (!polling) {
        MAY_FAIL;
    }
    polling = true;
    VkResult result = real_GetSemaphoreCounterValue(device, semaphore, value);
    uint64_t limit = held_after;
    if (*value > limit) *value = limit;
    return result;
}

static VkResult spy_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    MAY_FAIL;
    if (spy.reset == SPY_RESET_SEEN_BY_WAITS) return VK_ERROR_DEVICE_LOST;
    const struct timespec nap = {.tv_nsec = 1000000};
    spy.blocked_waits += info->pValues[0] > held_after;
    for (uint64_t slept = 0; info->pValues[0] > held_after; slept += (uint64_t)nap.tv_nsec) {
        if (slept >= timeout) return VK_TIMEOUT;
        nanosleep(&nap, NULL);
    }
    return real_WaitSemaphores(device, info, UINT64_MAX); /* only held work times out, however busy the machine */
}

/* Memory. */

typedef struct {
    VkDeviceMemory memory;
    uint64_t size, address;
    char *host;
} allocation;

static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;
static allocation allocations[1024];

/* An entry is one thread's from its allocation to its release. */
static allocation *find(VkDeviceMemory memory, VkDeviceMemory becomes) {
    allocation *found = allocations;
    pthread_mutex_lock(&memory_lock);
    while (found->memory != memory) found++;
    if (becomes != memory) *found = (allocation){.memory = becomes};
    pthread_mutex_unlock(&memory_lock);
    return found;
}

static VkResult spy_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *a,
                                   VkDeviceMemory *made) {
    MAY_FAIL;
    if (spy.most_device_bytes && spy.device_bytes + (long)info->allocationSize > spy.most_device_bytes)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = created(real_AllocateMemory(device, info, a, made));
    if (result == VK_SUCCESS) spy.device_bytes += (long)(find(NULL, *made)->size = info->allocationSize);
    return result;
}

static void spy_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *a) {
    if (!memory) return;
    spy.device_bytes -= (long)find(memory, memory)->size;
    find(memory, NULL);
    spy.vulkan_objects--;
    real_FreeMemory(device, memory, a);
}

static VkResult spy_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    MAY_FAIL;
    VkResult result = real_BindBufferMemory(device, buffer, memory, offset);
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
    if (result == VK_SUCCESS) find(memory, memory)->address = real_GetBufferDeviceAddress(device, &info);
    return result;
}

static VkDeviceAddress spy_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *info) {
    return real_GetBufferDeviceAddress(device, info) + (uint64_t)spy.address_shift;
}

static VkResult spy_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                              VkMemoryMapFlags flags, void **host) {
    MAY_FAIL;
    VkResult result = real_MapMemory(device, memory, offset, size, flags, host);
    if (result == VK_SUCCESS) find(memory, memory)->host = *host;
    return result;
}

const void *spy_mapped(uint64_t address) {
    for (const allocation *at = allocations; at < allocations + sizeof allocations / sizeof *at; at++)
        if (at->host && address - at->address < at->size) return at->host + (address - at->address);
    return NULL;
}

/* Programs and commands. */

CREATOR(PipelineCache) {
    MAY_FAIL;
    spy.warm_caches += info->initialDataSize != 0;
    return created(real_CreatePipelineCache(device, info, a, made));
}

static VkResult spy_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                           const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *a,
                                           VkPipeline *made) {
    MAY_FAIL;
    spy.pipelines++;
    VkComputePipelineCreateInfo own = *info;
    if (spy.pose.varies_subgroups) {
        const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *pin = info->stage.pNext;
        spy.pinned_size = pin ? pin->requiredSubgroupSize : 0;
        own.stage.pNext = NULL;
    }
    return created(real_CreateComputePipelines(device, cache, count, &own, a, made));
}

static void spy_CmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags from, VkPipelineStageFlags to,
                                   VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                                   uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                   const VkImageMemoryBarrier *images) {
    spy.compute_barriers += to == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    real_CmdPipelineBarrier(buffer, from, to, flags, count, barriers, buffer_count, buffers, image_count, images);
}

static void spy_CmdBindPipeline(VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
    spy.binds++;
    spy.bound = pipeline;
    real_CmdBindPipeline(buffer, point, pipeline);
}

static void spy_CmdPushConstants(VkCommandBuffer buffer, VkPipelineLayout layout, VkShaderStageFlags stages,
                                 uint32_t offset, uint32_t size, const void *values) {
    if (offset == 0 && size >= sizeof spy.pushed) memcpy(spy.pushed, values, sizeof spy.pushed);
    real_CmdPushConstants(buffer, layout, stages, offset, size, values);
}

static void spy_CmdDispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    spy.dispatches++;
    real_CmdDispatch(buffer, x, y, z);
}

static void spy_CmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool,
                                  uint32_t query) {
    spy.timestamps++;
    real_CmdWriteTimestamp(buffer, stage, pool, query);
}

/* The way in. All devices of a test are one physical device, and so have the same functions. */

static PFN_vkVoidFunction stand_in(const char *name, PFN_vkVoidFunction real);

static PFN_vkVoidFunction spy_GetInstanceProcAddr(VkInstance instance, const char *name) {
    return stand_in(name, real_GetInstanceProcAddr(instance, name));
}

static PFN_vkVoidFunction spy_GetDeviceProcAddr(VkDevice device, const char *name) {
    return stand_in(name, real_GetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction stand_in(const char *name, PFN_vkVoidFunction real) {
#define MATCH(function)                                                \
    if (real && !strcmp(name, "vk" #function)) {                       \
        real_##function = (PFN_vk##function)real;                      \
        return (PFN_vkVoidFunction)(PFN_vk##function){spy_##function}; \
    }
    FUNCTIONS(MATCH)
    return real;
}

void *spy_dlopen(const char *name, int flags) { return spy.hide_loader ? NULL : dlopen(name, flags); }

void *spy_dlsym(void *library, const char *name) {
    return (void *)stand_in(name, (PFN_vkVoidFunction)dlsym(library, name));
}
