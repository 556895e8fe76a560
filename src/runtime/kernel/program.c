/* From a kernel to a program: the choice of a variant, its constant data, and compiling it for a tile and traits. Only
 * threads that want the same kernel wait while it compiles. */
#include "kernel.h"
#include "runtime/adapter/adapter.h"

#include <stdlib.h>
#include <string.h>

static bool is_aligned_for(const nam_variant *variant, SlotFacts slots) {
    return !(slots.offsets & (max(variant->slot_align, 1) - 1));
}

static bool suits_slots(const nam_variant *variant, SlotFacts slots) {
    return is_aligned_for(variant, slots) && !(variant->assumes & ~slots.holds);
}

static bool suits_device(const nam_variant *variant, const Adapter *adapter) {
    return !(variant->features & ~adapter->features) && variant->tile_bytes <= adapter->info.tile_memory_bytes;
}

static nam_status refuse(const Kernel *kernel, const nam_variant *variant, SlotFacts slots) {
    const Adapter *adapter = &kernel->device->adapter;
    if (!is_aligned_for(variant, slots))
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

/* If none suits the device, the error is about the one that came nearest. */
nam_status kernel_choose_variant(const Kernel *kernel, SlotFacts slots, const nam_variant **variant) {
    nam_array variants = kernel->descriptor->variants;
    const nam_variant *first = nam_descriptor_array(kernel->descriptor, variants), *end = first + variants.count;
    *variant = end - 1;
    for (const nam_variant *at = first; at < end; at++) {
        if (!suits_slots(at, slots)) continue;
        *variant = at;
        if (suits_device(at, &kernel->device->adapter)) return NAM_OK;
    }
    return refuse(kernel, *variant, slots);
}

bool kernel_may_coarsen(const Kernel *kernel, SlotFacts slots, const Grid *grid, const nam_variant *coarse) {
    const Adapter *adapter = &kernel->device->adapter;
    return suits_slots(coarse, slots) && suits_device(coarse, adapter) &&
           grid_may_coarsen(grid, adapter, kernel->descriptor->flags, coarse);
}

const nam_variant *kernel_choose_coarse_variant(const Kernel *kernel, SlotFacts slots, const Grid *grid) {
    const Adapter *adapter = &kernel->device->adapter;
    nam_array variants = kernel->descriptor->coarse_variants;
    const nam_variant *first = nam_descriptor_array(kernel->descriptor, variants);
    for (const nam_variant *at = first; at < first + variants.count; at++)
        if (!(at->is_trial_only && (adapter->abilities & ABILITY_FUSION_THRESHOLDS)) &&
            grid_gains_by_coarsening(grid, adapter, at) && kernel_may_coarsen(kernel, slots, grid, at))
            return at;
    return NULL;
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
