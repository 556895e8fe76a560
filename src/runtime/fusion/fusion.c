/* When a composite is worth compiling. That takes tens of milliseconds, unless the disk cache has it, so the device
 * adds up what each recipe would have saved, and a flow that runs once pays only if it gains more by itself. */
#include "fusion.h"

#include "runtime/flow/replay.h"
#include "runtime/support/disk_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In seconds saved: by one flow, or by several, which is taken as a sign that many more will follow. */
#define WORTH_IN_ONE_FLOW 0.1
#define WORTH_WHEN_REPEATED 200e-6

enum { MAX_COMPOSITES = 4096 };

static void write_name(const Group *group, char *name, size_t size) {
    size_t used = 0;
    for (uint32_t i = 0; i < group->recipe.member_count && used < size; i++)
        used += (size_t)snprintf(name + used, size - used, "%s%s", i ? " + " : "", group->tasks[i].kernel->name);
    if (group->recipe.width > 1 && used < size) snprintf(name + used, size - used, ", %d wide", group->recipe.width);
}

static Composite *add_composite(Fusion *fusion, uint64_t key, const Group *group, uint64_t flow_number) {
    if (fusion->composites.count == MAX_COMPOSITES || map_reserve(&fusion->composites)) return NULL;
    Composite *made = malloc(sizeof *made);
    if (!made) return NULL;
    *made = (Composite){.argument_bytes = group->argument_bytes,
                        .argument_align = group->argument_align,
                        .tile = group->tile,
                        .traffic = group_traffic(group),
                        .first_flow = flow_number};
    memcpy(&made->recipe, &group->recipe, recipe_size(&group->recipe));
    memcpy(made->offsets, group->offsets, group->recipe.member_count * sizeof *made->offsets);
    write_name(group, made->name, sizeof made->name);
    map_set(&fusion->composites, key, (uintptr_t)made);
    return made;
}

/* Locked. NULL if there is no room for it, or another recipe has its hash. */
static Composite *note_group(Fusion *fusion, const Group *group, uint64_t flow_number) {
    size_t size = recipe_size(&group->recipe);
    uint64_t key = hash_bytes(HASH_START, &group->recipe, size) | 1;
    Composite *composite = (Composite *)map_get(&fusion->composites, key);
    if (!composite) composite = add_composite(fusion, key, group, flow_number);
    if (!composite || memcmp(&composite->recipe, &group->recipe, size) != 0) return NULL;
    if (composite->last_flow != flow_number) composite->savings_in_flow = 0;
    composite->last_flow = flow_number;
    composite->savings += group->savings;
    composite->savings_in_flow += group->savings;
    return composite;
}

/* Gives the first dispatch of each group its composite. Returns whether there may be any. */
static bool find_composites(Flow *flow) {
    nam_device *device = flow->device;
    uint64_t flow_number = 0;
    Group group;
    for (size_t i = 0; i < flow->tasks.count; i++) {
        if (!group_form(flow, i, &group)) continue;
        device_lock(device);
        if (!flow_number) flow_number = ++device->fusion.flow_count;
        flow->tasks.at[i].composite = note_group(&device->fusion, &group, flow_number);
        device_unlock(device);
        i += group.recipe.member_count - 1;
    }
    return flow_number;
}

static bool is_worth_compiling(const Composite *composite, const Adapter *adapter) {
    return !(adapter->abilities & ABILITY_FUSION_THRESHOLDS) || composite->savings_in_flow >= WORTH_IN_ONE_FLOW ||
           (composite->last_flow != composite->first_flow && composite->savings >= WORTH_WHEN_REPEATED);
}

/* Gives up the lock meanwhile. Other flows do not wait for it, but run their nams one by one. */
static void compile(Flow *flow, size_t first, Composite *composite) {
    composite->was_tried = true;
    device_unlock(flow->device);
    Group group;
    void *program = NULL;
    if (!group_form(flow, first, &group) || group_compile(flow->device, &group, &program)) program = NULL;
    device_lock(flow->device);
    composite->program = program;
}

static void substitute(Flow *flow, size_t first, const Recipe *recipe) {
    Step *steps = &flow->schedule.steps.at[first];
    flow->tasks.at[first].role = ROLE_FIRST;
    for (size_t i = 1; i < recipe->member_count; i++) {
        flow->tasks.at[first + i].role = ROLE_ABSORBED;
        steps[0].access_count += steps[i].access_count;
        steps[i].access_count = 0;
    }
    if (recipe->member_count > 1) flow->device->fusion.fused += recipe->member_count;
    if (recipe->width > 1) flow->device->fusion.widened += recipe->member_count;
}

void fuse_flow(Flow *flow, bool is_kept) {
    nam_device *device = flow->device;
    bool is_able = device->adapter.abilities & (ABILITY_FUSION | ABILITY_WIDENING);
    if (!is_able || flow->error.code || !find_composites(flow)) return;
    device_lock(device);
    for (size_t i = 0; i < flow->tasks.count; i++) {
        Composite *composite = flow->tasks.at[i].kind == TASK_DISPATCH ? flow->tasks.at[i].composite : NULL;
        if (!composite) continue;
        if (!composite->was_tried && (is_kept || is_worth_compiling(composite, &device->adapter)))
            compile(flow, i, composite);
        if (composite->program) substitute(flow, i, &composite->recipe);
    }
    device_unlock(device);
}

static nam_status write_arguments(Flow *flow, const Task *task, Place place) {
    flow_resolve_arguments(flow, task, flow_accesses_of(flow, (size_t)(task - flow->tasks.at)), flow->resolved.at);
    memcpy(place_host(place), flow->resolved.at, task->kernel->descriptor->argument_bytes);
    return flow->replay ? replay_note_arguments(flow->replay, task, place) : NAM_OK;
}

nam_status composite_encode(Flow *flow, const Task *first) {
    nam_device *device = flow->device;
    const Composite *composite = first->composite;
    const uint32_t *size = first->grid.size;
    Place arena;
    TRY(batch_arena(device, 0, composite->argument_bytes, composite->argument_align, &arena));
    for (uint32_t i = 0; i < composite->recipe.member_count; i++)
        TRY(write_arguments(flow, first + i, place_after(arena, composite->offsets[i])));

    uint64_t cells = grid_volume(size), width = composite->recipe.width;
    uint64_t count = divide_up(cells / width + cells % width, composite->tile);
    uint64_t rows = divide_up(count, device->adapter.max_tiles[0]);
    uint32_t tiles[3] = {(uint32_t)divide_up(count, rows), (uint32_t)rows, 1};
    nam_push_constants ingress = {.arguments = place_address(arena), .size = {size[0], size[1], size[2]}};
    device->backend->dispatch(device->state, composite->program, &ingress, tiles);
    return NAM_OK;
}

void composite_describe(const Task *first, Work *work) {
    work->name = first->composite->name;
    work->program = first->composite->program;
    work->bytes = grid_volume(first->grid.size) * first->composite->traffic;
}

void composites_free_all(nam_device *device) {
    Map *composites = &device->fusion.composites;
    for (size_t i = 0; i < composites->room; i++) {
        Composite *composite = (Composite *)composites->entries[i].value;
        if (composite && composite->program) device->backend->destroy_program(device->state, composite->program);
        free(composite);
    }
    free(composites->entries);
}
