/* Programs are compute pipelines. Each is made with a VkPipelineCache of its own, which is one file on disk, so that a
 * program reads only what it runs and processes never have to merge. */
#include "cache/disk_cache.h"
#include "context.h"

#include <stdlib.h>
#include <string.h>

/* Word i is the specialisation constant with the id i. */
typedef struct {
    uint32_t of_launch[NAM_SPEC_COUNT];
    nam_fixed_values fixed;
} Constants;

enum { CONSTANT_COUNT = sizeof(Constants) / sizeof(uint32_t) };

typedef struct {
    const uint32_t *words;
    size_t count;
    const char *name;
    Constants constants;
    uint32_t subgroup_size; /* or 0, which lets a driver choose one by the registers that the code needs */
} Source;

#define EMBED(name)                                                                                             \
    __asm__(".pushsection .rodata\n.balign 4\n" #name "_start: .incbin \"" PROBE_DIR "/" #name ".spv\"\n" #name \
            "_end:\n.popsection");                                                                              \
    extern const uint32_t name##_start[] __attribute__((visibility("hidden"))),                                 \
        name##_end[] __attribute__((visibility("hidden")))

EMBED(probe32);
EMBED(probe64);
EMBED(probe_dot);

static uint64_t cache_key(const Gpu *gpu, const Source *source) {
    const Physical *physical = gpu->physical;
    uint32_t facts[] = {physical->core.vendorID, physical->core.deviceID, physical->core.driverVersion,
                        source->subgroup_size,   gpu->adapter->features,  gpu->adapter->abilities & ABILITY_STATISTICS};
    uint64_t key = disk_cache_hash(DISK_CACHE_START, facts, sizeof facts);
    key = disk_cache_hash(key, physical->core.pipelineCacheUUID, VK_UUID_SIZE);
    key = disk_cache_hash(key, &source->constants, sizeof source->constants);
    return disk_cache_hash(key, source->words, source->count * sizeof *source->words);
}

/* Null if there can be none. */
static VkPipelineCache open_cache(const Gpu *gpu, uint64_t key, bool *hit) {
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    void *data = disk_cache_load(key, &info.initialDataSize);
    info.pInitialData = data;
    *hit = data;
    VkPipelineCache cache;
    VkResult result = gpu->vk.vkCreatePipelineCache(gpu->device, &info, NULL, &cache);
    free(data);
    return result == VK_SUCCESS ? cache : VK_NULL_HANDLE;
}

static void save_cache(const Gpu *gpu, VkPipelineCache cache, uint64_t key) {
    size_t size = 0;
    if (gpu->vk.vkGetPipelineCacheData(gpu->device, cache, &size, NULL) != VK_SUCCESS || !size) return;
    void *data = malloc(size);
    if (data && gpu->vk.vkGetPipelineCacheData(gpu->device, cache, &size, data) == VK_SUCCESS)
        disk_cache_store(key, data, size);
    free(data);
}

static nam_status compile(const Gpu *gpu, const Source *source, VkPipelineCache cache, VkPipeline *pipeline) {
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = source->count * sizeof *source->words,
                                     .pCode = source->words};
    VkSpecializationMapEntry entries[CONSTANT_COUNT];
    for (uint32_t id = 0; id < CONSTANT_COUNT; id++)
        entries[id] = (VkSpecializationMapEntry){id, id * (uint32_t)sizeof id, sizeof id};
    VkSpecializationInfo constants = {CONSTANT_COUNT, entries, sizeof source->constants, &source->constants};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = source->subgroup_size};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .pNext = required.requiredSubgroupSize ? &required : NULL,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                  .pName = source->name,
                                                  .pSpecializationInfo = &constants},
                                        .layout = gpu->layout};
    if (gpu->adapter->abilities & ABILITY_STATISTICS) info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    CREATE(gpu, vkCreateShaderModule, &code, info.stage.module);
    nam_status status = CALL(gpu, vkCreateComputePipelines, gpu->device, cache, 1, &info, NULL, pipeline);
    gpu->vk.vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return status;
}

static nam_status create(const Gpu *gpu, const Source *source, void **program) {
    bool hit = false;
    uint64_t key = cache_key(gpu, source);
    VkPipelineCache cache = gpu->adapter->abilities & ABILITY_DISK_CACHE ? open_cache(gpu, key, &hit) : VK_NULL_HANDLE;
    VkPipeline pipeline = VK_NULL_HANDLE;
    nam_status status = compile(gpu, source, cache, &pipeline);
    if (!status) *program = pipeline;
    if (!status && cache && !hit) save_cache(gpu, cache, key);
    gpu->vk.vkDestroyPipelineCache(gpu->device, cache, NULL);
    if (status != NAM_ERROR_NO_DEVICE) return status;
    return failure(NAM_ERROR_MISSING_FEATURE,
                   "the driver, %s, could not compile `%s`" HELP
                   "update the driver; if that does not help, report it with the output of namcc --emit=spirv",
                   gpu->adapter->driver, source->name);
}

nam_status gpu_create_program(void *state, const ProgramRequest *request, void **program) {
    const Gpu *gpu = state;
    const nam_descriptor *descriptor = request->descriptor;
    nam_array original = request->variant->words;
    uint32_t *words;
    size_t count;
    TRY(float_modes_adapt(gpu->physical, descriptor->flags, nam_descriptor_array(descriptor, original), original.count,
                          &words, &count));
    Source source = {words, count, .name = nam_descriptor_name(descriptor)};
    memcpy(source.constants.of_launch, request->constants, sizeof request->constants);
    if (request->fixed) source.constants.fixed = *request->fixed;
    if (request->variant->features & NAM_FEATURE_SUBGROUPS)
        source.subgroup_size = gpu->physical->required_subgroup_size;
    nam_status status = create(gpu, &source, program);
    free(words);
    return status;
}

nam_status gpu_create_probe(void *state, uint32_t trait, void **program) {
    const uint32_t *start = probe_dot_start, *end = probe_dot_end;
    if (trait == NAM_TRAIT_FUSED_FMA32) start = probe32_start, end = probe32_end;
    if (trait == NAM_TRAIT_FUSED_FMA64) start = probe64_start, end = probe64_end;
    return create(state, &(Source){start, ((uintptr_t)end - (uintptr_t)start) / sizeof *start, .name = "probe"},
                  program);
}

void gpu_destroy_program(void *state, void *program) {
    const Gpu *gpu = state;
    gpu->vk.vkDestroyPipeline(gpu->device, program, NULL);
}
