/* Chooses a form of a region, lays out its teams and threads as a space, and records its nam. The layout follows from
 * the arguments and the clauses, so a reduction has the same bits in every run. */
#include "abi/descriptor.h"
#include "abi/openmp.h"
#include "abi/openmp_forms.h"

#include <nam/device.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TEAMS = 256,
    DEFAULT_TILES = 2048, /* of a loop whose length is not known */
    DEFAULT_THREADS = 128,
    FEWEST_THREADS = 32, /* that fill a subgroup */
    /* A processor does best with tiles that fill its vectors, and that each stream through a long block. */
    THREADS_ON_CPU = 16,
    MOST_TILES_ON_CPU = 512,
    MOST_TILES = 1 << 20,
    MOST_REDUCING_TILES = 8192, /* enough to fill a GPU many times, and few enough for one tile to combine */
    LIGHT_RUN_ON_CPU = 256,     /* iterations of a light loop that a cell should have */
    LIGHT_RUN_ON_GPU = 8,
    MOST_SCRATCH = 128 << 20,
    MOST_SCRATCH_ON_GPU = 1 << 30,
    /* From so many outer iterations on, a nested loop is better run by one cell, unless it is long. */
    LONG_OUTER_ON_GPU = 16384,
    LONG_OUTER_ON_CPU = 64,
    LONG_INNER = 64,
    FEW_ARGUMENTS = 64,
};

#define MOST_CELLS (UINT64_C(1) << 31)
#define LARGEST_OBJECT (UINT64_C(1) << 40) /* no vector is so large, and sums of such sizes do not wrap */

typedef struct {
    const nam_omp_region *region;
    const nam_omp_call *call;
    const nam_device_info *device;
    const nam_omp_form *form;
    const nam_descriptor *nam;
    uint64_t facts[NAM_OMP_FACT_COUNT];
} Launch;

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t most(uint64_t a, uint64_t b) { return a > b ? a : b; }
static uint64_t units(uint64_t count, uint64_t unit) { return count / unit + (count % unit != 0); }

static bool has(const Launch *l, uint32_t flag) { return l->form->flags & flag; }
static bool knows(const Launch *l, nam_omp_fact fact) { return l->form->known >> fact & 1; }
static uint32_t argument_count(const Launch *l) { return l->region->parameter_count + l->region->variable_count; }

static bool is_pointer(const Launch *l, uint32_t index) {
    return index >= l->region->parameter_count || l->region->parameters[index].is_pointer;
}

/* clang's count is from the host's copies of the bounds, so it only guides the layout. 0 if there is none. */
static uint64_t likely_trips(const Launch *l) {
    return knows(l, NAM_OMP_TRIPS) ? l->facts[NAM_OMP_TRIPS] : l->call->trip_count;
}

/* ---- Choosing a form ---- */

/* A clause that leaves one thread is how programs keep a loop's iterations in order. */
static bool is_serial_loop(const Launch *l) {
    bool has_one_team = !has(l, NAM_OMP_HAS_TEAMS) || l->call->num_teams == 1;
    bool has_one_thread = !has(l, NAM_OMP_HAS_THREADS) || l->call->thread_limit == 1 || l->facts[NAM_OMP_WANTED] == 1;
    if (l->form->read_early && has(l, NAM_OMP_HAS_TEAMS) && has_one_team) return true;
    return has(l, NAM_OMP_IS_SERIAL) || (has_one_team && has_one_thread);
}

static bool suits_one_cell_each(const Launch *l) {
    if (is_serial_loop(l)) return false;
    return likely_trips(l) >= (l->device->is_gpu ? LONG_OUTER_ON_GPU : LONG_OUTER_ON_CPU) &&
           l->facts[NAM_OMP_INNER_TRIPS] < LONG_INNER;
}

static bool divides(const Launch *l, nam_omp_fact part, uint64_t whole) {
    return !knows(l, part) || (l->facts[part] && whole % l->facts[part] == 0);
}

static bool fits_cells(const Launch *l) {
    uint64_t trips = l->facts[NAM_OMP_TRIPS];
    return trips < MOST_CELLS && !is_serial_loop(l) && divides(l, NAM_OMP_LAYER, trips) &&
           divides(l, NAM_OMP_ROW, l->facts[NAM_OMP_LAYER] ?: trips);
}

static bool is_used(const nam_slot *slot) {
    return slot->flags & (NAM_SLOT_READ | NAM_SLOT_WRITTEN | NAM_SLOT_ESCAPES);
}

static bool fits_slot(const Launch *l, const nam_slot *slot, const nam_omp_argument *pointer) {
    if (!pointer->begin) return !pointer->value && !is_used(slot);
    if (pointer->value || pointer->begin % slot->element_align) return false;
    return slot->extent != NAM_EXTENT_CELLS || l->facts[NAM_OMP_TRIPS] * slot->element_size <= pointer->bytes;
}

static bool conflict(const nam_slot *a, const nam_omp_argument *at_a, const nam_slot *b, const nam_omp_argument *at_b) {
    if (!((a->flags | b->flags) & NAM_SLOT_WRITABLE)) return false;
    if (at_a->begin >= at_b->begin + at_b->bytes || at_b->begin >= at_a->begin + at_a->bytes) return false;
    bool are_per_cell = a->extent == NAM_EXTENT_CELLS && b->extent == NAM_EXTENT_CELLS;
    return !are_per_cell || at_a->begin != at_b->begin || a->element_size != b->element_size;
}

/* The nam's first slots are those of the pointers, in order. */
static bool are_apart(const Launch *l) {
    const nam_slot *slots = nam_descriptor_array(l->nam, l->nam->slots), *slot = slots;
    const nam_omp_argument *arguments = l->call->arguments;
    /* Several teams are not ordered with each other anyway. */
    uint64_t early = has(l, NAM_OMP_HAS_TEAMS) ? 0 : l->form->read_early;
    if (early >> NAM_OMP_OTHER_MEMORY || (early && (l->nam->flags & NAM_WRITES_STORED))) return false;
    for (uint32_t i = 0; i < argument_count(l); i++) {
        if (!is_pointer(l, i)) continue;
        if (!fits_slot(l, slot, &arguments[i])) return false;
        if ((early >> least(i, NAM_OMP_OTHER_MEMORY) & 1) && (slot->flags & NAM_SLOT_WRITTEN)) return false;
        const nam_slot *earlier = slots;
        for (uint32_t j = 0; j < i; j++)
            if (is_pointer(l, j) && conflict(earlier++, &arguments[j], slot, &arguments[i])) return false;
        slot++;
    }
    return true;
}

static bool can_run(const Launch *l) {
    if (l->form->kind != NAM_OMP_TEAMS && has(l, NAM_OMP_IS_NESTED) && !suits_one_cell_each(l)) return false;
    if (l->form->kind == NAM_OMP_CELLS && !fits_cells(l)) return false;
    if (has(l, NAM_OMP_IS_SHORT) && l->facts[NAM_OMP_TRIPS] >= MOST_CELLS) return false;
    return !has(l, NAM_OMP_APART) || (!l->call->unattached[0] && are_apart(l));
}

static void choose_form(Launch *l) {
    for (l->form = l->region->forms;; l->form++) {
        l->nam = ((const nam_entry_ *)l->form->entry)->descriptor;
        for (int fact = 0; fact < NAM_OMP_FACT_COUNT; fact++) l->facts[fact] = 0;
        if (l->form->known)
            l->form->measure(argument_count(l) ? &l->call->arguments->value : NULL,
                             sizeof(nam_omp_argument) / sizeof(uint64_t), l->facts);
        if (l->form == &l->region->forms[l->region->form_count - 1] || can_run(l)) return;
    }
}

/* ---- Laying it out ---- */

static nam_space space_of_cells(const Launch *l) {
    uint64_t trips = l->facts[NAM_OMP_TRIPS], layer = l->facts[NAM_OMP_LAYER] ?: trips;
    uint64_t row = l->facts[NAM_OMP_ROW] ?: layer;
    return trips ? nam_gpu_xyz(row, layer / row, trips / layer) : nam_gpu_x(0);
}

static uint64_t default_threads(const Launch *l) {
    if (l->call->thread_limit) return l->call->thread_limit;
    if (!l->device->is_gpu) return THREADS_ON_CPU;
    if (!has(l, NAM_OMP_HAS_TEAMS)) return NAM_OMP_LOOP_TILE;
    uint64_t inner = l->facts[NAM_OMP_INNER_TRIPS];
    return inner ? least(units(inner, FEWEST_THREADS) * FEWEST_THREADS, DEFAULT_THREADS) : DEFAULT_THREADS;
}

static uint64_t count_threads(const Launch *l) {
    uint64_t limit = least(l->device->max_tile_size[0], l->device->max_tile_cells);
    if (l->form->kind == NAM_OMP_BLOCKS)
        return is_serial_loop(l) ? 1 : least(l->device->is_gpu ? NAM_OMP_LOOP_TILE : THREADS_ON_CPU, limit);
    if (!has(l, NAM_OMP_HAS_THREADS) || has(l, NAM_OMP_IS_SERIAL)) return 1;
    uint64_t wanted = most(l->facts[NAM_OMP_WANTED], has(l, NAM_OMP_ANY_THREADS) ? default_threads(l) : 1);
    wanted = least(wanted, l->call->thread_limit ?: wanted);
    return least(wanted, least(limit, NAM_OMP_MOST_THREADS));
}

/* A cell should spend more on its iterations than on starting, and on its record of a reduction. */
static uint64_t fewest_iterations(const Launch *l) {
    uint64_t words = l->facts[NAM_OMP_CELL_SCRATCH] / sizeof(uint64_t);
    if (!has(l, NAM_OMP_IS_LIGHT)) return most(words / LIGHT_RUN_ON_CPU, 1);
    return most(words, !l->device->is_gpu ? LIGHT_RUN_ON_CPU : has(l, NAM_OMP_REDUCES) ? LIGHT_RUN_ON_GPU : 1);
}

static uint64_t count_tiles(const Launch *l, uint64_t threads) {
    bool is_loop = l->form->kind == NAM_OMP_BLOCKS;
    if (is_loop ? is_serial_loop(l) : !has(l, NAM_OMP_HAS_TEAMS) || has(l, NAM_OMP_IS_SERIAL)) return 1;
    if (!is_loop && l->call->num_teams) return least(l->call->num_teams, UINT32_MAX / threads);
    uint64_t trips = likely_trips(l), each = is_loop                     ? threads * fewest_iterations(l)
                                             : has(l, NAM_OMP_IS_NESTED) ? 1
                                                                         : threads;
    uint64_t tiles = units(trips, each);
    if (!trips && !knows(l, NAM_OMP_TRIPS)) tiles = is_loop ? DEFAULT_TILES : DEFAULT_TEAMS;
    uint64_t limit = !l->device->is_gpu        ? MOST_TILES_ON_CPU
                     : has(l, NAM_OMP_REDUCES) ? MOST_REDUCING_TILES
                                               : MOST_TILES;
    return most(least(tiles, limit), 1);
}

static uint64_t scratch_aligned(uint64_t bytes) { return units(bytes, NAM_OMP_SCRATCH_ALIGN) * NAM_OMP_SCRATCH_ALIGN; }

/* Fills in the strides. Scratch memory limits the teams, unless the program says how many it wants. */
static nam_space space_of_tiles(const Launch *l, nam_omp_context *context) {
    uint64_t room = l->device->is_gpu ? least(l->device->memory_bytes / 16, MOST_SCRATCH_ON_GPU) : MOST_SCRATCH;
    context->array_stride = scratch_aligned(least(l->facts[NAM_OMP_ARRAY_BYTES], LARGEST_OBJECT));
    uint64_t each = least(l->facts[NAM_OMP_CELL_SCRATCH], LARGEST_OBJECT);
    each += l->facts[NAM_OMP_ARRAYS] * context->array_stride;
    uint64_t threads = count_threads(l);
    while (threads > 1 && each > room / threads) threads /= 2;
    uint64_t stride = scratch_aligned(least(l->facts[NAM_OMP_TILE_SCRATCH], LARGEST_OBJECT) + threads * each);
    uint64_t tiles = count_tiles(l, threads);
    if (stride && (l->form->kind != NAM_OMP_TEAMS || !l->call->num_teams)) tiles = least(tiles, most(room / stride, 1));
    context->scratch_stride = stride;
    bool has_cells = (l->form->kind == NAM_OMP_BLOCKS || has(l, NAM_OMP_HAS_THREADS)) && !has(l, NAM_OMP_IS_SERIAL);
    bool needs_tile = has_cells || stride || (l->nam->flags & (NAM_IS_COLLECTIVE | NAM_HAS_TILE_MEMORY));
    return needs_tile ? nam_tiled(nam_gpu_x(tiles * threads), threads) : nam_gpu_x(tiles);
}

/* ---- Recording it ---- */

typedef uint64_t Pair[2];

/* `pairs` and `values` have room for each argument, and two more. */
static void record(const Launch *l, nam_flow *flow, Pair *pairs, const void **values) {
    const nam_omp_call *call = l->call;
    nam_omp_context context = {.device_number = call->device_number, .device_count = call->device_count};
    memcpy(context.unattached, call->unattached, sizeof context.unattached);
    nam_launch_ launch = {.flow = flow, .file = l->region->file, .unchecked = true};
    launch.line = NAM_RELEASE_ * NAM_LINES_ + (int)(l->region->line % NAM_LINES_);
    launch.space = l->form->kind == NAM_OMP_CELLS ? space_of_cells(l) : space_of_tiles(l, &context);
    context.thread_limit = (int32_t)least(call->thread_limit ?: NAM_OMP_MOST_THREADS, NAM_OMP_MOST_THREADS);

    uint32_t count = argument_count(l);
    const nam_slot *slot = nam_descriptor_array(l->nam, l->nam->slots);
    for (uint32_t i = 0; i < count; i++) {
        const nam_omp_argument *argument = &call->arguments[i];
        pairs[i][0] = is_pointer(l, i) ? argument->begin : argument->value;
        pairs[i][1] =
            has(l, NAM_OMP_APART) && is_pointer(l, i) ? argument->bytes / slot++->element_size : argument->value;
        values[i] = pairs[i];
    }
    uint64_t bytes = context.scratch_stride ? context.scratch_stride * nam_tile_count(&launch.space) : 0;
    pairs[count][0] = bytes ? (uintptr_t)nam_flow_scratch_(launch.file, launch.line, flow, 1, bytes).ptr : 0;
    pairs[count][1] = bytes;
    values[count] = &context;
    values[count + 1] = pairs[count];
    nam_record_(&launch.space, l->form->entry, values);
}

void nam_omp_launch(nam_flow *flow, const nam_omp_region *region, const nam_omp_call *call) {
    if (!nam_flow_device(flow)) return;
    Launch l = {region, call, .device = nam_info(nam_flow_device(flow))};
    choose_form(&l);
    size_t count = argument_count(&l) + 2;
    if (count <= FEW_ARGUMENTS) {
        Pair pairs[FEW_ARGUMENTS];
        const void *values[FEW_ARGUMENTS];
        return record(&l, flow, pairs, values);
    }
    Pair *pairs = malloc(count * (sizeof(Pair) + sizeof(void *)));
    if (!pairs) return nam_flow_fail(flow, NAM_ERROR_OUT_OF_MEMORY, "no memory for the arguments of %s", region->name);
    record(&l, flow, pairs, (const void **)(pairs + count));
    free(pairs);
}
