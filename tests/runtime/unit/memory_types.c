/* Which memory a vector lands in, on a mock of a discrete GPU that lists its system memory first. */
#include "harness.h"
#include "runtime/vulkan/context.h"

enum { SYSTEM, SYSTEM_MAPPED, WINDOW, VIDEO, TYPES, MAX_ALLOCATIONS = 10 };

static uint32_t full_types, allocated_type;

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info, const VkAllocationCallbacks *callbacks,
                              VkBuffer *buffer) {
    return VK_SUCCESS;
}

static void require_any_type(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs) {
    *needs = (VkMemoryRequirements){.size = 1 << 20, .alignment = 256, .memoryTypeBits = (1u << TYPES) - 1};
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *callbacks,
                         VkDeviceMemory *memory) {
    if (full_types >> info->memoryTypeIndex & 1) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    allocated_type = info->memoryTypeIndex;
    return VK_SUCCESS;
}

static VkResult bind(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize at) { return VK_SUCCESS; }
static VkDeviceAddress address_of(VkDevice device, const VkBufferDeviceAddressInfo *info) { return 1 << 20; }
static void destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *callbacks) {}
static void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *callbacks) {}

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
};

static Physical physical = {
    .core.limits = {.maxMemoryAllocationCount = MAX_ALLOCATIONS},
    .memory = {.memoryTypeCount = TYPES,
               .memoryTypes = {[SYSTEM_MAPPED] = {MAPPED, 0}, [WINDOW] = {LOCAL | MAPPED, 1}, [VIDEO] = {LOCAL, 1}},
               .memoryHeapCount = 2,
               .memoryHeaps = {{1 << 30, 0}, {1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}}};
static Adapter adapter = {.max_allocation_bytes = 1 << 30, .abilities = ABILITY_COHERENT_MEMORY};
static Gpu gpu = {.physical = &physical,
                  .adapter = &adapter,
                  .vk = {.vkCreateBuffer = create_buffer,
                         .vkGetBufferMemoryRequirements = require_any_type,
                         .vkAllocateMemory = allocate,
                         .vkBindBufferMemory = bind,
                         .vkGetBufferDeviceAddress = address_of,
                         .vkDestroyBuffer = destroy_buffer,
                         .vkFreeMemory = free_memory}};

/* The type of a new vector's memory, or TYPES if it is refused. */
static uint32_t type_when_full(uint32_t full) {
    full_types = full;
    Memory memory;
    nam_status status = gpu_allocate(&gpu, MEMORY_DEVICE, 1 << 20, &memory);
    if (status == NAM_ERROR_OUT_OF_MEMORY) return TYPES;
    assert_int_equal(status, NAM_OK);
    gpu_release(&gpu, &memory);
    return allocated_type;
}

static void vectors_never_land_in_system_memory(void **state) {
    assert_int_equal(type_when_full(0), VIDEO);
    assert_int_equal(type_when_full(1 << VIDEO), WINDOW);
    assert_int_equal(type_when_full(1 << VIDEO | 1 << WINDOW), TYPES);
}

/* The mock, like some drivers, does not refuse by itself. */
static void allocations_stay_within_the_drivers_count(void **state) {
    Memory blocks[MAX_ALLOCATIONS + 1];
    int count = 0;
    full_types = 0;
    while (!gpu_allocate(&gpu, MEMORY_DEVICE, 1 << 20, &blocks[count])) assert_true(++count <= MAX_ALLOCATIONS);
    assert_true(count >= MAX_ALLOCATIONS - 1);
    while (count) gpu_release(&gpu, &blocks[--count]);
    assert_int_equal(type_when_full(0), VIDEO);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(vectors_never_land_in_system_memory),
                                       cmocka_unit_test(allocations_stay_within_the_drivers_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
