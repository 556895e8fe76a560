/* Takes the place of a program's main, through the linker's --wrap, and has the driver compile every nam that the
 * program registers. Nothing is launched, so a driver with no GPU behind it will do.
 *
 * A nam that needs a feature which the device lacks is named, and is a failure only with the argument --all. */
#include "runtime/api/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMS = 4096 };

static const nam_entry_ *nams[MAX_NAMS];
static size_t nam_count;

void __real_nam_register_(const nam_entry_ *entries, size_t count);
void __wrap_nam_register_(const nam_entry_ *entries, size_t count);
int __wrap_main(int argc, char **argv);

void __wrap_nam_register_(const nam_entry_ *entries, size_t count) {
    if (count > MAX_NAMS - nam_count) abort();
    for (size_t i = 0; i < count; i++) nams[nam_count++] = &entries[i];
    __real_nam_register_(entries, count);
}

typedef struct {
    unsigned pipelines, failed, unfit;
} Tally;

/* The usual launch, and one that turns the other way wherever the code asks about a trait. */
static const struct {
    uint32_t tile[3], traits;
} launches[] = {
    {{256, 1, 1}, NAM_TRAIT_FLAT_Y | NAM_TRAIT_FLAT_Z | NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64},
    {{16, 16, 1}, NAM_TRAIT_LARGE},
};

static const char *name_of(const nam_descriptor *nam) { return nam_descriptor_string(nam, nam->name); }

/* It goes to the back end itself: the front would also probe the device and upload constants, which needs a GPU. */
static bool compile(const Device *device, const ProgramRequest *request, bool is_reported) {
    void *program;
    if (device->backend->create_program(device->state, request, &program)) {
        printf("FAILED  %s: %s\n", name_of(request->descriptor), error_draft()->message);
        return false;
    }
    char text[512] = "";
    if (is_reported && (device->adapter.abilities & ABILITY_STATISTICS))
        device->backend->describe_program(device->state, program, text, sizeof text);
    if (is_reported) printf("ok      %-28s %s\n", name_of(request->descriptor), text);
    device->backend->destroy_program(device->state, program);
    return true;
}

static bool fits(const Adapter *adapter, const nam_variant *variant) {
    return !(variant->features & ~adapter->features) && variant->tile_bytes <= adapter->info.tile_memory_bytes;
}

static void compile_variants(const Device *device, const nam_entry_ *entry, nam_array list, size_t launch_count,
                             Tally *tally) {
    const nam_variant *first = nam_descriptor_array(entry->descriptor, list);
    for (const nam_variant *variant = first; variant < first + list.count; variant++) {
        for (size_t i = 0; i < launch_count && fits(&device->adapter, variant); i++) {
            ProgramRequest request = {.entry = entry,
                                      .descriptor = entry->descriptor,
                                      .variant = variant,
                                      .stack_bytes = device->stack_bytes};
            memcpy(request.constants, launches[i].tile, sizeof launches[i].tile);
            request.constants[NAM_SPEC_TRAITS] = launches[i].traits | device->adapter.traits;
            tally->failed += !compile(device, &request, !tally->pipelines++);
        }
    }
}

/* libnam launches these on the cpu device alone. Their tile memory is sized for its cache, and fits no GPU. */
static bool is_for_cpu(const nam_descriptor *nam) {
    return !strcmp(name_of(nam), "multiply_wide_panels") || !strcmp(name_of(nam), "multiply_narrow_panels");
}

static void compile_nam(const Device *device, const nam_entry_ *entry, Tally *total) {
    const nam_descriptor *nam = entry->descriptor;
    if (is_for_cpu(nam)) return;
    Tally own = {0};
    compile_variants(device, entry, nam->variants, COUNT_OF(launches), &own);
    compile_variants(device, entry, nam->coarse_variants, 1, &own);
    if (!own.pipelines) printf("unfit   %s\n", name_of(nam));
    total->pipelines += own.pipelines;
    total->failed += own.failed;
    total->unfit += !own.pipelines;
}

int __wrap_main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that a crash in the driver follows the last nam that compiled */
    nam_device *device = nam_open(&(nam_options){.device = "vulkan"});
    if (!device) return 1;
    Tally tally = {0};
    for (size_t i = 0; i < nam_count; i++) compile_nam(&device->core, nams[i], &tally);
    printf("%s: %zu nams, %u pipelines, %u failed, %u nams unfit\n", nam_info(device)->name, nam_count, tally.pipelines,
           tally.failed, tally.unfit);
    nam_close(device);
    bool needs_all = argc > 1 && !strcmp(argv[1], "--all");
    return !nam_count || tally.failed || (needs_all && tally.unfit);
}
