/* Enumerates the forms of a dispatch, and checks them against it. */
#include "form.h"

#include <string.h>

enum { TILE_SHAPES = 4, LEAST_TILE = 32, TILE_WITH_LOCALS = 128 };

/* By the rank of the space. Tiles of 32 cells leave a GPU half empty, which suits cells that crowd its cache. */
static const uint32_t shapes[3][TILE_SHAPES][3] = {{{64, 1, 1}, {128, 1, 1}, {512, 1, 1}, {32, 1, 1}},
                                                   {{32, 8, 1}, {32, 2, 1}, {128, 2, 1}, {8, 16, 1}},
                                                   {{32, 8, 1}, {32, 4, 1}, {32, 4, 4}, {128, 1, 2}}};

void steady_values_start(SteadyValues *steady, const Launch *first) {
    *steady = (SteadyValues){0};
    memcpy(steady->words, first->arguments, min(first->kernel->descriptor->argument_bytes, sizeof steady->words));
    memcpy(steady->domain, first->grid.domain, sizeof steady->domain);
}

void steady_values_update(SteadyValues *steady, const Launch *next) {
    SteadyValues now;
    steady_values_start(&now, next);
    uint64_t count = min(divide_up(next->kernel->descriptor->argument_bytes, sizeof(uint32_t)), WATCHED_WORDS);
    for (uint32_t i = 0; i < count; i++) steady->changed_words |= (uint64_t)(now.words[i] != steady->words[i]) << i;
    for (int axis = 0; axis < 3; axis++)
        steady->changed_axes |= (uint32_t)(now.domain[axis] != steady->domain[axis]) << axis;
}

static void fix(nam_fixed_values *fixed, const nam_variant *variant, uint32_t member, uint32_t value) {
    if (!(variant->fixable >> member & 1)) return;
    fixed->members |= 1u << member;
    fixed->values[member] = value;
}

nam_fixed_values steady_values_for(const SteadyValues *steady, const Kernel *kernel, const nam_variant *variant) {
    nam_fixed_values fixed = {0};
    for (uint32_t axis = 0; axis < 3; axis++)
        if (!(steady->changed_axes >> axis & 1)) fix(&fixed, variant, NAM_PUSH_SIZE_X + axis, steady->domain[axis]);
    const uint32_t *offsets = nam_descriptor_array(kernel->descriptor, variant->pushed);
    for (uint32_t i = 0; i < variant->pushed.count; i++) {
        uint32_t word = offsets[i] / sizeof(uint32_t);
        if (word < WATCHED_WORDS && !(steady->changed_words >> word & 1))
            fix(&fixed, variant, NAM_PUSH_WORDS + i, steady->words[word]);
    }
    return fixed;
}

static const nam_variant *coarse_variants(const Kernel *kernel) {
    return nam_descriptor_array(kernel->descriptor, kernel->descriptor->coarse_variants);
}

Form form_of(const Launch *launch) {
    const uint32_t *tile = launch->grid.tile;
    Form form = {.tile = {tile[0], tile[1], tile[2]}};
    for (uint32_t i = 0; i < launch->kernel->descriptor->coarse_variants.count; i++)
        if (launch->program->variant == &coarse_variants(launch->kernel)[i]) form.coarse = i + 1;
    return form;
}

static bool may_change_tile(const Launch *launch) {
    return launch->grid.has_derived_tile && (launch->kernel->descriptor->flags & NAM_IGNORES_TILE);
}

static void move_locals_to_tile(Form *form, const Launch *launch) {
    const nam_variant *variant = launch->program->variant;
    uint64_t room = launch->kernel->device->adapter.info.tile_memory_bytes - variant->tile_bytes;
    uint32_t *tile = form->tile;
    form->has_locals_in_tile = true;
    while (may_change_tile(launch) && grid_volume(tile) > LEAST_TILE &&
           (grid_volume(tile) > TILE_WITH_LOCALS || grid_volume(tile) * variant->local_bytes > room))
        tile[tile[2] > 1 ? 2 : tile[1] > 1 ? 1 : 0] /= 2;
}

/* The changes that tend to gain the most come first. Fixing values is tried again last, with all else decided. */
bool form_vary(Form *form, const Launch *launch, unsigned number) {
    unsigned coarse = 1, general = coarse + launch->kernel->descriptor->coarse_variants.count + 1;
    unsigned locals = general + 1, tiles = locals + 1, last = tiles + TILE_SHAPES;
    const uint32_t *size = launch->grid.size;
    if (!number || number == last)
        form->fixes_values = true;
    else if (number < general)
        form->coarse = number - coarse;
    else if (number == general)
        form->coarse = 0, form->is_general = true;
    else if (number == locals)
        move_locals_to_tile(form, launch);
    else if (number < last && may_change_tile(launch))
        memcpy(form->tile, shapes[size[2] > 1 ? 2 : size[1] > 1][number - tiles], sizeof form->tile);
    return number <= last;
}

static bool change_tile(Launch *launch, const uint32_t tile[3]) {
    Grid *grid = &launch->grid;
    const Adapter *adapter = &launch->kernel->device->adapter;
    if (!memcmp(grid->tile, tile, sizeof grid->tile)) return true;
    uint32_t traits = grid_traits(grid);
    bool fits = may_change_tile(launch) && grid_volume(tile) <= adapter->info.max_tile_cells;
    for (int axis = 0; axis < 3; axis++)
        fits = fits && tile[axis] &&
               tile[axis] <= min(adapter->info.max_tile_size[axis], 2 * (uint64_t)grid->size[axis] - 1) &&
               divide_up(grid->size[axis], tile[axis]) <= adapter->max_tiles[axis];
    memcpy(grid->tile, tile, sizeof grid->tile);
    return fits && !grid_split(grid, adapter, launch->kernel->name) && grid_traits(grid) == traits;
}

const nam_variant *form_apply(const Form *form, Launch *launch) {
    const Kernel *kernel = launch->kernel;
    const nam_variant *variant;
    SlotFacts slots = form->is_general ? (SlotFacts){.offsets = UINT32_MAX} : launch->slots;
    if (form->coarse > kernel->descriptor->coarse_variants.count || !change_tile(launch, form->tile)) return NULL;
    if (form->coarse) {
        variant = &coarse_variants(kernel)[form->coarse - 1];
        if (!kernel_may_coarsen(kernel, launch->slots, &launch->grid, variant)) return NULL;
    } else if (kernel_choose_variant(kernel, slots, &variant) || variant->stack_bytes) {
        return NULL;
    }
    uint64_t tile_bytes = variant->tile_bytes + grid_volume(form->tile) * variant->local_bytes;
    bool has_room = variant->local_bytes && tile_bytes <= kernel->device->adapter.info.tile_memory_bytes;
    return !form->has_locals_in_tile || has_room ? variant : NULL;
}
