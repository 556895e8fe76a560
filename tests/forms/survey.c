/* Reads the runtime's private lists, so it is built apart from the tests, with the internal headers. */
#include "survey.h"

#include "runtime/api/api.h"

static form describe(const Program *program) {
    const nam_variant *variant = program->variant;
    const uint32_t *tile = program->constants + NAM_SPEC_TILE_X;
    unsigned traits = variant->assumes & NAM_ASSUMES_SMALL_ATOMICS ? PRIVATIZED
                      : variant->coarse_tiles > 1                  ? JAMMED
                                                                   : PLAIN;
    if (program->fixed.members) traits |= FIXED;
    if (program->constants[NAM_SPEC_TRAITS] & NAM_TRAIT_LOCALS_IN_TILE) traits |= LOCALS_IN_TILE;
    return (form){traits, {tile[0], tile[1], tile[2]}};
}

form form_behind(nam_device *device, const void *pipeline) {
    for (const Kernel *kernel = device->kernels.loaded; kernel; kernel = kernel->next)
        for (const Program *program = kernel->programs; program; program = program->next)
            if (program->native == pipeline) return describe(program);
    return (form){0};
}

bool can_tune(const nam_device *device) { return device->core.adapter.abilities & ABILITY_TUNING; }
