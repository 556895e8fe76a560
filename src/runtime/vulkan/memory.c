/* Blocks of memory, each with one buffer over all of it. A block beyond the driver's largest allocation is a sparse
 * buffer over several. Vectors on a discrete GPU never fall back to system memory, which is fifty times slower. */
#include "context.h"

#include <stdlib.h>
#include <unistd.h>

#define SPARSE_PART_BYTES (512 * MIB)

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    ORDINARY = LOCAL | VISIBLE | COHERENT | CACHED,
    MAX_CHOICES = 4,
};

/* A block is mapped if its choice asks for VISIBLE. */
typedef struct {
    VkMemoryPropertyFlags with, without;
    uint32_t abilities; /* that the device needs for it */
} Choice;

/* Best first. */
static const Choice choices[MEMORY_KINDS][MAX_CHOICES] = {
    [MEMORY_DEVICE] = {{LOCAL | VISIBLE | COHERENT | CACHED, 0, ABILITY_UNIFIED_MEMORY | ABILITY_COHERENT_MEMORY},
                       {LOCAL | VISIBLE | COHERENT, 0, ABILITY_UNIFIED_MEMORY | ABILITY_COHERENT_MEMORY},
                       {LOCAL, VISIBLE, 0},
                       {LOCAL, 0, 0}},
    [MEMORY_ARGUMENTS] = {{LOCAL | VISIBLE | COHERENT, 0, ABILITY_MAPPED_ARGUMENTS},
                          {VISIBLE | COHERENT, LOCAL, 0},
                          {VISIBLE | COHERENT, 0, 0},
                          {VISIBLE, 0, 0}},
    [MEMORY_STAGING] = {{VISIBLE | COHERENT | CACHED, 0, 0},
                        {VISIBLE | CACHED, 0, 0},
                        {VISIBLE | COHERENT, LOCAL, 0},
                        {VISIBLE, 0, 0}},
};

/* The first of `types` that suits the choice and whose heap could hold the block, or -1. */
static int find_type(const Gpu *gpu, Choice choice, uint32_t types, uint64_t size) {
    const VkPhysicalDeviceMemoryProperties *memory = &gpu->physical->memory;
    if (choice.abilities & ~gpu->adapter->abilities) return -1;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
        if ((types >> i & 1) && (flags & (choice.with | choice.without | ~(uint32_t)ORDINARY)) == choice.with &&
            size <= memory->memoryHeaps[memory->memoryTypes[i].heapIndex].size)
            return (int)i;
    }
    return -1;
}

static nam_status add_part(Gpu *gpu, Block *block, uint32_t type, uint64_t size, const void *import) {
    /* One allocation is left for a window's canvas. */
    if (gpu->allocation_count + 1 >= gpu->physical->core.limits.maxMemoryAllocationCount)
        return NAM_ERROR_OUT_OF_MEMORY;
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .pNext = import,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type};
    CREATE(gpu, vkAllocateMemory, &info, block->parts[block->count]);
    block->count++;
    gpu->allocation_count++;
    return NAM_OK;
}

static nam_status bind_sparse(Gpu *gpu, Block *block, const VkMemoryRequirements *needs) {
    int type = find_type(gpu, (Choice){LOCAL, 0, 0}, needs->memoryTypeBits, needs->size);
    if (type < 0) return NAM_ERROR_OUT_OF_MEMORY;
    for (uint64_t at = 0; at < needs->size; at += SPARSE_PART_BYTES) {
        uint64_t size = min(needs->size - at, SPARSE_PART_BYTES);
        TRY(add_part(gpu, block, (uint32_t)type, size, NULL));
        VkSparseMemoryBind bind = {.resourceOffset = at, .size = size, .memory = block->parts[block->count - 1]};
        TRY(transfer_queue_bind(gpu, block->buffer, &bind));
    }
    return NAM_OK;
}

static nam_status map(Gpu *gpu, const Block *block, int type, Memory *memory) {
    VkMemoryPropertyFlags flags = gpu->physical->memory.memoryTypes[type].propertyFlags;
    memory->incoherent = !(flags & COHERENT) || !(gpu->adapter->abilities & ABILITY_COHERENT_MEMORY);
    memory->uncached = !(flags & CACHED);
    return CALL(gpu, vkMapMemory, gpu->device, block->parts[0], 0, VK_WHOLE_SIZE, 0, (void **)&memory->host);
}

static nam_status bind_whole(Gpu *gpu, Block *block, MemoryKind kind, const VkMemoryRequirements *needs,
                             Memory *memory) {
    uint32_t untried = needs->memoryTypeBits;
    for (const Choice *choice = choices[kind]; choice < choices[kind] + MAX_CHOICES; choice++) {
        int type = find_type(gpu, *choice, untried, needs->size);
        if (type < 0) continue;
        untried &= ~(UINT32_C(1) << type);
        nam_status status = add_part(gpu, block, (uint32_t)type, needs->size, NULL);
        if (status == NAM_ERROR_OUT_OF_MEMORY) continue;
        TRY(status ? status : CALL(gpu, vkBindBufferMemory, gpu->device, block->buffer, block->parts[0], 0));
        return choice->with & VISIBLE ? map(gpu, block, type, memory) : NAM_OK;
    }
    return NAM_ERROR_OUT_OF_MEMORY;
}

#define HOST_PAGES VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

static nam_status bind_imported(Gpu *gpu, Block *block, const VkMemoryRequirements *needs, const Memory *memory) {
    VkMemoryHostPointerPropertiesEXT pages = {.sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    TRY(CALL(gpu, vkGetMemoryHostPointerPropertiesEXT, gpu->device, HOST_PAGES, memory->host, &pages));
    int type = find_type(gpu, (Choice){VISIBLE | COHERENT, 0, ABILITY_COHERENT_MEMORY},
                         needs->memoryTypeBits & pages.memoryTypeBits, memory->size);
    if (type < 0 || needs->size > memory->size) return NAM_ERROR_MISSING_FEATURE;
    VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL, HOST_PAGES,
                                               memory->host};
    TRY(add_part(gpu, block, (uint32_t)type, memory->size, &import));
    return CALL(gpu, vkBindBufferMemory, gpu->device, block->buffer, block->parts[0], 0);
}

static nam_status claim_sparse(Gpu *gpu, Block *block, MemoryKind kind, uint64_t size) {
    if (kind != MEMORY_DEVICE || size > gpu->adapter->info.max_vector_bytes ||
        size > gpu->physical->core.limits.sparseAddressSpaceSize - gpu->sparse_bytes)
        return NAM_ERROR_OUT_OF_MEMORY;
    gpu->sparse_bytes += block->sparse_bytes = size;
    return NAM_OK;
}

static nam_status build(Gpu *gpu, Block *block, MemoryKind kind, Memory *memory) {
    bool is_sparse = memory->size > gpu->adapter->max_allocation_bytes;
    if (is_sparse) TRY(claim_sparse(gpu, block, kind, memory->size));
    VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
                                                 HOST_PAGES};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = memory->is_imported ? &external : NULL,
                               .flags = is_sparse ? VK_BUFFER_CREATE_SPARSE_BINDING_BIT : 0,
                               .size = memory->size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                               .sharingMode =
                                   gpu->family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
                               .queueFamilyIndexCount = gpu->family_count,
                               .pQueueFamilyIndices = gpu->families};
    CREATE(gpu, vkCreateBuffer, &info, block->buffer);
    VkMemoryRequirements needs;
    gpu->vk.vkGetBufferMemoryRequirements(gpu->device, block->buffer, &needs);
    TRY(memory->is_imported ? bind_imported(gpu, block, &needs, memory)
        : is_sparse         ? bind_sparse(gpu, block, &needs)
                            : bind_whole(gpu, block, kind, &needs, memory));
    VkBufferDeviceAddressInfo query = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = block->buffer};
    memory->address = gpu->vk.vkGetBufferDeviceAddress(gpu->device, &query);
    if (memory->address % MEMORY_ALIGN == 0) return NAM_OK;
    return failure(NAM_ERROR_MISSING_FEATURE, "%s does not align its allocations to %d bytes" HELP "update the driver",
                   gpu->adapter->driver, MEMORY_ALIGN);
}

nam_status gpu_allocate(void *state, MemoryKind kind, uint64_t size, Memory *memory) {
    Gpu *gpu = state;
    Block *block = calloc(1, sizeof *block + (size / SPARSE_PART_BYTES + 2) * sizeof(VkDeviceMemory));
    if (!block) return no_host_memory();
    *memory = (Memory){.native = block, .size = size};
    nam_status status = build(gpu, block, kind, memory);
    if (status) gpu_release(gpu, memory);
    if (status != NAM_ERROR_OUT_OF_MEMORY) return status;
    return failure(NAM_ERROR_OUT_OF_MEMORY,
                   "there is no room for %" PRIu64 " more bytes of %s memory on %s, which has %zu in all" HELP
                   "free some vectors, or work on the data in parts",
                   size, kind == MEMORY_DEVICE ? "device" : "mapped", gpu->adapter->name,
                   gpu->adapter->info.memory_bytes);
}

static uint64_t import_alignment(const Physical *physical) {
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &host};
    vkGetPhysicalDeviceProperties2(physical->handle, &all);
    return host.minImportedHostPointerAlignment;
}

/* Only the pages that hold the bytes are sure to be mapped. Imports may take half of the allocations that the driver
 * allows, since each needs its own. */
nam_status gpu_import(void *state, char *host, uint64_t size, Memory *memory) {
    Gpu *gpu = state;
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), start = (uintptr_t)host / page * page;
    size = align_up((uintptr_t)host + size, page) - start;
    if (!gpu->physical->has[EXTENSION_HOST_MEMORY] || import_alignment(gpu->physical) > page ||
        size > gpu->adapter->max_allocation_bytes ||
        gpu->allocation_count >= gpu->physical->core.limits.maxMemoryAllocationCount / 2)
        return NAM_ERROR_MISSING_FEATURE;
    Block *block = calloc(1, sizeof *block + sizeof(VkDeviceMemory));
    if (!block) return no_host_memory();
    *memory = (Memory){.native = block, .size = size, .host = (char *)(uintptr_t)start, .is_imported = true};
    nam_status status = build(gpu, block, MEMORY_DEVICE, memory);
    if (status) gpu_release(gpu, memory);
    return status;
}

void gpu_release(void *state, const Memory *memory) {
    Gpu *gpu = state;
    Block *block = memory->native;
    gpu->allocation_count -= block->count;
    gpu->sparse_bytes -= block->sparse_bytes;
    gpu->vk.vkDestroyBuffer(gpu->device, block->buffer, NULL);
    for (uint32_t i = 0; i < block->count; i++) gpu->vk.vkFreeMemory(gpu->device, block->parts[i], NULL);
    free(block);
}

/* nonCoherentAtomSize is at most MEMORY_ALIGN. */
static VkMappedMemoryRange mapped_range(Place place, uint64_t size) {
    return (VkMappedMemoryRange){VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL,
                                 ((const Block *)place.memory->native)->parts[0], place.offset,
                                 align_up(size, MEMORY_ALIGN)};
}

nam_status gpu_flush(void *state, Place place, uint64_t size) {
    const Gpu *gpu = state;
    VkMappedMemoryRange range = mapped_range(place, size);
    return CALL(gpu, vkFlushMappedMemoryRanges, gpu->device, 1, &range);
}

nam_status gpu_invalidate(void *state, Place place, uint64_t size) {
    const Gpu *gpu = state;
    VkMappedMemoryRange range = mapped_range(place, size);
    return CALL(gpu, vkInvalidateMappedMemoryRanges, gpu->device, 1, &range);
}
