/* From a kernel to a program: the choice of a variant, its constant data, and compiling it for a tile and traits. Only
 * threads that want the same kernel wait while it compiles. */
#include "kernel.h"
#include "runtime/adapter/adapter.h"

#include <stdlib.h>
#include <string.h>

static bool is_aligned_for(const nam_variant *variant, uint64_t offsets) {
    return !(offsets & (max(variant->slot_align, 1) - 1));
}

static nam_status refuse(const Kernel *kernel, const nam_variant *variant, uint64_t offsets) {
    const Adapter *adapter = &kernel->device->adapter;
    if (!is_aligned_for(variant, offsets))
        return failure(NAM_ERROR_BAD_ARGUMENT,
                       "the pointers among the arguments of `%s` must be aligned to %u bytes" HELP
                       "start each at a multiple of that in its vector",
                       kernel->name, variant->slot_align);
    if (variant->features & ~adapter->features) {
        char missing[512];
        features_describe(variant->features & ~adapter->features, missing, sizeof missing);
        return failure(NAM_ERROR_MISSING_FEATURE,
                       "`%s` needs %s, which %s lacks" HELP
                       "use other types in this nam, update the driver, or choose another device with NAM_DEVICE",
                       kernel->name, missing, adapter->name);
    }
    return failure(NAM_ERROR_TILE_MEMORY,
                   "`%s` needs %u bytes of tile memory, and %s has %zu" HELP "make its NAM_TILE arrays smaller",
                   kernel->name, variant->tile_bytes, adapter->name, adapter->info.tile_memory_bytes);
}

/* Returns whether any variant suits the device. If none does, `variant` is the one that came nearest. */
static bool find_variant(const Kernel *kernel, nam_array variants, uint64_t offsets, const nam_variant **variant) {
    const Adapter *adapter = &kernel->device->adapter;
    const nam_variant *first = nam_descriptor_array(kernel->descriptor, variants), *end = first + variants.count;
    *variant = end - 1;
    for (const nam_variant *at = first; at < end; at++) {
        if (!is_aligned_for(at, offsets)) continue;
        *variant = at;
        if (!(at->features & ~adapter->features) && at->tile_bytes <= adapter->info.tile_memory_bytes) return true;
    }
    return false;
}

nam_status kernel_choose_variant(const Kernel *kernel, uint64_t offsets, const nam_variant **variant) {
    return find_variant(kernel, kernel->descriptor->variants, offsets, variant) ? NAM_OK
                                                                                : refuse(kernel, *variant, offsets);
}

void kernel_coarsen(const Kernel *kernel, uint64_t offsets, Grid *grid, const nam_variant **variant) {
    const nam_descriptor *descriptor = kernel->descriptor;
    const nam_variant *coarse;
    if (!descriptor->coarse_variants.count ||
        !grid_may_coarsen(grid, &kernel->device->adapter, descriptor->coarse_tiles) ||
        !find_variant(kernel, descriptor->coarse_variants, offsets, &coarse))
        return;
    grid->coarse_tiles = descriptor->coarse_tiles;
    *variant = coarse;
}

static nam_status write_relocated(Vector *data, const nam_descriptor *descriptor, const nam_variant *variant) {
    char *bytes = malloc(data->bytes);
    if (!bytes) return no_host_memory();
    memcpy(bytes, nam_descriptor_array(descriptor, variant->constants), data->bytes);
    const uint32_t *relocations = nam_descriptor_array(descriptor, variant->relocations);
    for (uint32_t i = 0; i < variant->relocations.count; i++) {
        uint64_t word;
        memcpy(&word, bytes + relocations[i], sizeof word);
        word += place_address(data->range->place);
        memcpy(bytes + relocations[i], &word, sizeof word);
    }
    nam_status status = transfer_write(data, 0, bytes, data->bytes);
    free(bytes);
    return status;
}

/* Locked. On failure `data` may still need releasing. */
static nam_status find_data(const Kernel *kernel, const nam_variant *variant, Vector **data) {
    for (const Program *sibling = kernel->programs; sibling; sibling = sibling->next) {
        if (sibling->variant != variant) continue;
        *data = sibling->data;
        sibling->data->handle.references++;
        return NAM_OK;
    }
    TRY(vector_create(kernel->vectors, variant->constants.count, variant->constants.count, data));
    return write_relocated(*data, kernel->descriptor, variant);
}

/* Gives the program its constant data. A failure destroys the back end's program. */
static nam_status attach_data(const Kernel *kernel, Program *program) {
    if (!program->variant->constants.count || kernel->device->backend->runs_host_code) return NAM_OK;
    nam_status status = device_enter(kernel->device);
    if (!status) status = find_data(kernel, program->variant, &program->data);
    if (status) {
        vector_release(program->data);
        kernel->device->backend->destroy_program(kernel->device->state, program->native);
    }
    device_unlock(kernel->device);
    return status;
}

static bool is_answer(const Program *program, const ProgramRequest *request) {
    if (program->variant != request->variant) return false;
    if (memcmp(program->constants, request->constants, sizeof program->constants) != 0) return false;
    return request->fixed ? !memcmp(&program->fixed, request->fixed, sizeof program->fixed) : !program->fixed.members;
}

static const Program *find_program(const Kernel *kernel, const ProgramRequest *request) {
    const Program *program = kernel->programs;
    while (program && !is_answer(program, request)) program = program->next;
    return program;
}

static nam_status compile(Kernel *kernel, const ProgramRequest *request, const Program **program) {
    Program *made = malloc(sizeof *made);
    if (!made) return no_host_memory();
    *made = (Program){.next = kernel->programs, .variant = request->variant};
    memcpy(made->constants, request->constants, sizeof made->constants);
    if (request->fixed) made->fixed = *request->fixed;
    nam_status status = kernel->device->backend->create_program(kernel->device->state, request, &made->native);
    if (!status) status = attach_data(kernel, made);
    if (status) {
        free(made);
        return status;
    }
    kernel->programs = made;
    *program = made;
    return NAM_OK;
}

nam_status kernel_program(Kernel *kernel, const nam_variant *variant, const uint32_t tile[3], uint32_t traits,
                          const nam_fixed_values *fixed, const Program **program) {
    Device *device = kernel->device;
    if (variant->traits & device->unknown_traits) TRY(probe_traits(device, variant->traits));
    /* A probed trait counts only for code that asks, so that a later probe does not make others compile again. */
    traits |= device->adapter.traits | (device->traits & variant->traits);
    ProgramRequest request = {
        kernel->entry, kernel->descriptor, variant, {tile[0], tile[1], tile[2], traits}, device->stack_bytes, fixed};
    *program = find_program(kernel, &request);
    if (*program) return NAM_OK;
    pthread_mutex_lock(&kernel->compile_lock);
    *program = find_program(kernel, &request);
    nam_status status = *program ? NAM_OK : compile(kernel, &request, program);
    pthread_mutex_unlock(&kernel->compile_lock);
    return status;
}
