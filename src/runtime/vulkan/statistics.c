/* What a driver says of a compiled program. Each has its own statistics, so they are picked by words in their names. */
#include "context.h"

#include <stdio.h>
#include <string.h>

enum { MAX_STATISTICS = 64 };

static bool is_about_registers(const char *name) {
    static const char *const words[] = {"register", "gpr",          "spill",         "scratch",
                                        "stack",    "local memory", "dispatch width"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(name, words[i])) return true;
    return false;
}

void gpu_describe_program(void *state, void *program, char *text, size_t size) {
    const Gpu *gpu = state;
    VkPipelineInfoKHR pipeline = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, program};
    uint32_t executables = 0;
    if (gpu->vk.vkGetPipelineExecutablePropertiesKHR(gpu->device, &pipeline, &executables, NULL) || !executables)
        return;
    VkPipelineExecutableInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL, program, 0};
    VkPipelineExecutableStatisticKHR found[MAX_STATISTICS];
    uint32_t count = MAX_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        found[i] = (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    if (gpu->vk.vkGetPipelineExecutableStatisticsKHR(gpu->device, &info, &count, found) < VK_SUCCESS) return;
    size_t used = 0;
    for (uint32_t i = 0; i < count && used < size; i++) {
        bool is_count = found[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR ||
                        found[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR;
        /* NVIDIA's driver leaves other bits in the high half of a size. */
        if (is_count && is_about_registers(found[i].name))
            used += (size_t)snprintf(text + used, size - used, "%s%s %u", used ? ", " : "", found[i].name,
                                     (uint32_t)found[i].value.u64);
    }
}
