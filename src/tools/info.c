/* nam-info: lists the devices as nam_open would find them, and says what is missing when none is a GPU. */
#include "cards.h"
#include "runtime/adapter/adapter.h"
#include "runtime/vulkan/backend.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: nam-info [--help | --version]\n"
    "\n"
    "Lists the devices that can run nams, with their limits and features, and marks the default.\n"
    "NAM_DEVICE and NAM_DISABLE act as in any program. The status is 1 if there is no default.\n";

static void print_bytes(const char *label, uint64_t bytes) {
    const char *units = "KMGT";
    double amount = (double)bytes / 1024;
    for (; amount >= 1024 && units[1]; units++) amount /= 1024;
    printf("    %-18s%.4g %ciB\n", label, amount, *units);
}

static void print_features(const char *label, uint32_t features) {
    for (uint32_t bit = 1; bit; bit <<= 1) {
        char text[128];
        features_describe(features & bit, text, sizeof text);
        if (!text[0]) continue;
        printf("    %-18s%s\n", label, text);
        label = "";
    }
}

/* Some devices show only when they run that they keep subnormals. */
static bool flushes_subnormals(const char *request) {
    nam_device *device = nam_open(&(nam_options){.device = request});
    bool flushes = !device || nam_info(device)->flushes_subnormals;
    nam_close(device);
    return flushes;
}

static void print_device(size_t index, const Adapter *adapter, bool is_default) {
    const nam_device_info *info = &adapter->info;
    const char *kind = !info->is_gpu ? "CPU" : adapter->kind == ADAPTER_DISCRETE ? "discrete GPU" : "integrated GPU";
    printf("%zu: %s%s\n", index, info->name, is_default ? " (default)" : "");
    printf("    kind              %s, on the back end \"%s\"\n", kind, adapter->backend->name);
    printf("    driver            %s\n", info->driver);
    print_bytes("memory", info->memory_bytes);
    print_bytes("largest vector", info->max_vector_bytes);
    print_bytes("tile memory", info->tile_memory_bytes);
    printf("    largest tile      %zu cells, within %zu x %zu x %zu\n", info->max_tile_cells, info->max_tile_size[0],
           info->max_tile_size[1], info->max_tile_size[2]);
    printf("    subgroup size     %zu\n", info->subgroup_size);
    printf("    float subnormals  %s\n", info->flushes_subnormals ? "may be flushed to zero" : "kept");
    bool has_units = info->has_half_matrices || info->has_bf16_matrices || info->has_int8_matrices;
    printf("    matrix units     %s%s%s%s\n", info->has_half_matrices ? " half" : "",
           info->has_bf16_matrices ? " bfloat16" : "", info->has_int8_matrices ? " int8" : "",
           has_units ? "" : " none");
    if (info->max_loop_iterations)
        printf("    longest loops     %zu iterations in all; more is error E3003\n", info->max_loop_iterations);
    print_features("has", adapter->features);
    print_features("lacks", ~adapter->features);
    putchar('\n');
}

/* Returns whether any is a GPU. */
static bool print_devices(const Adapter *chosen) {
    bool has_gpu = false;
    for (size_t index = 0; index < nam_device_count(); index++) {
        char request[24];
        Adapter adapter;
        snprintf(request, sizeof request, "%zu", index);
        if (adapter_choose(request, &adapter)) continue;
        adapter_mask_capabilities(&adapter);
        adapter.info.flushes_subnormals = adapter.info.flushes_subnormals && flushes_subnormals(request);
        print_device(index, &adapter, chosen && chosen->backend == adapter.backend && chosen->native == adapter.native);
        has_gpu = has_gpu || adapter.info.is_gpu;
    }
    return has_gpu;
}

static void explain_no_gpu(const Error *vulkan) {
    static const char *const filters[] = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT"};
    puts("No GPU is usable.");
    if (vulkan->code) printf("  Vulkan: %s\n", vulkan->message);
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (getenv(filters[i])) printf("  %s is set, and hides the drivers that it does not name.\n", filters[i]);
    cards_explain("", stdout);
}

static int report(void) {
    /* The first listing leaves a draft if Vulkan is missing, and also if it had to pass a device over. */
    Adapter chosen;
    adapter_choose(vulkan_backend.name, &chosen);
    Error vulkan = *error_draft();

    nam_status status = adapter_choose(NULL, &chosen);
    Error choice = *error_draft();
    if (!print_devices(status ? NULL : &chosen)) explain_no_gpu(&vulkan);
    if (fflush(stdout) != 0) {
        perror("nam-info");
        return 1;
    }
    if (status) fprintf(stderr, "nam-info: error[E%04d]: %s\n", (int)status, choice.message);
    return status != NAM_OK;
}

int main(int argc, char **argv) {
    if (argc == 1) return report();
    if (argc == 2 && !strcmp(argv[1], "--version")) return puts("nam-info " NAM_VERSION) < 0;
    bool asked = argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"));
    fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
}
