/* Decides when a group's program is worth compiling. Compiling takes tens of milliseconds unless the disk cache has the
 * program, so each device adds up the time that a recipe would have saved, and compiles once that is enough. */
#include "fusion.h"

#include "cache/disk_cache.h"
#include "group.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In seconds saved: by one flow, or by several, which is taken as a sign that many more will follow. */
#define WORTH_IN_ONE_FLOW 0.1
#define WORTH_WHEN_REPEATED 200e-6

enum { MAX_CANDIDATES = 4096 };

/* A recipe that the device has met. It lasts as long as its members do. */
typedef struct {
    FusedProgram program; /* first, so that Task.fused leads here */
    Recipe recipe;
    bool was_tried;                  /* some thread is compiling the program, or has */
    uint64_t first_flow, last_flow;  /* that had the recipe */
    double savings, savings_in_flow; /* in seconds: over all flows, and in the last */
} Candidate;

static void write_name(const Group *group, char *name, size_t size) {
    size_t used = 0;
    for (uint32_t i = 0; i < group->recipe.member_count && used < size; i++)
        used += (size_t)snprintf(name + used, size - used, "%s%s", i ? " + " : "", group->tasks[i].kernel->name);
    if (group->recipe.width > 1 && used < size) snprintf(name + used, size - used, ", %d wide", group->recipe.width);
}

static Candidate *add_candidate(FusionCache *cache, uint64_t key, const Group *group, uint64_t flow_number) {
    if (cache->candidates.count == MAX_CANDIDATES || map_reserve(&cache->candidates)) return NULL;
    Candidate *made = malloc(sizeof *made);
    if (!made) return NULL;
    *made = (Candidate){.program = group->layout, .recipe = group->recipe, .first_flow = flow_number};
    made->program.native = NULL;
    write_name(group, made->program.name, sizeof made->program.name);
    map_set(&cache->candidates, key, (uintptr_t)made);
    return made;
}

/* Locked. Adds the group's savings to its candidate. NULL if the cache is full, or another recipe has the same hash. */
static FusedProgram *note_group(FusionCache *cache, const Group *group, uint64_t flow_number) {
    size_t size = recipe_size(&group->recipe);
    uint64_t key = disk_cache_hash(DISK_CACHE_START, &group->recipe, size) | 1;
    Candidate *candidate = (Candidate *)map_get(&cache->candidates, key);
    if (!candidate) candidate = add_candidate(cache, key, group, flow_number);
    if (!candidate || memcmp(&candidate->recipe, &group->recipe, size) != 0) return NULL;
    if (candidate->last_flow != flow_number) candidate->savings_in_flow = 0;
    candidate->last_flow = flow_number;
    candidate->savings += group->savings;
    candidate->savings_in_flow += group->savings;
    return &candidate->program;
}

/* Sets Task.fused in the first dispatch of each group. Returns whether the graph has any group. */
static bool find_groups(FusionCache *cache, TaskGraph *graph) {
    uint64_t flow_number = 0;
    Group group;
    for (size_t i = 0; i < graph->tasks.count; i++) {
        if (!group_form(graph, &cache->device->adapter, i, &group)) continue;
        device_lock(cache->device);
        if (!flow_number) flow_number = ++cache->flow_count;
        graph->tasks.at[i].fused = note_group(cache, &group, flow_number);
        device_unlock(cache->device);
        i += group.recipe.member_count - 1;
    }
    return flow_number;
}

static bool is_worth_compiling(const Candidate *candidate, const Adapter *adapter) {
    return !(adapter->abilities & ABILITY_FUSION_THRESHOLDS) || candidate->savings_in_flow >= WORTH_IN_ONE_FLOW ||
           (candidate->last_flow != candidate->first_flow && candidate->savings >= WORTH_WHEN_REPEATED);
}

/* Gives up the lock meanwhile. Other flows do not wait for the program, but run their nams one by one. */
static void compile(Device *device, const TaskGraph *graph, size_t first, Candidate *candidate) {
    candidate->was_tried = true;
    device_unlock(device);
    Group group;
    void *native = NULL;
    if (!group_form(graph, &device->adapter, first, &group) || group_compile(device, &group, &native)) native = NULL;
    device_lock(device);
    candidate->program.native = native;
}

static void substitute(FusionCache *cache, Task *tasks, Step *steps) {
    const FusedProgram *program = tasks[0].fused;
    tasks[0].role = ROLE_FIRST;
    for (size_t i = 1; i < program->member_count; i++) {
        tasks[i].role = ROLE_ABSORBED;
        steps[0].access_count += steps[i].access_count;
        steps[i].access_count = 0;
    }
    if (program->member_count > 1) cache->fused += program->member_count;
    if (program->width > 1) cache->packed += program->member_count;
}

void fuse_graph(FusionCache *cache, TaskGraph *graph, bool is_replayed) {
    Device *device = cache->device;
    if (!(device->adapter.abilities & (ABILITY_FUSION | ABILITY_PACKING)) || !find_groups(cache, graph)) return;
    device_lock(device);
    for (size_t i = 0; i < graph->tasks.count; i++) {
        Task *task = &graph->tasks.at[i];
        Candidate *candidate = task->kind == TASK_DISPATCH ? (Candidate *)task->fused : NULL;
        if (!candidate) continue;
        if (!candidate->was_tried && (is_replayed || is_worth_compiling(candidate, &device->adapter)))
            compile(device, graph, i, candidate);
        if (candidate->program.native) substitute(cache, task, &graph->schedule.steps.at[i]);
    }
    device_unlock(device);
}

static void destroy(const Device *device, Candidate *candidate) {
    if (candidate && candidate->program.native)
        device->backend->destroy_program(device->state, candidate->program.native);
    free(candidate);
}

static bool has_all_members(const Device *device, const Recipe *recipe) {
    for (uint32_t i = 0; i < recipe->member_count; i++)
        if (!symbols_find(&device->symbols, recipe->members[i].tag)) return false;
    return true;
}

void fusion_cache_collect(FusionCache *cache) {
    for (size_t i = 0; i < cache->candidates.room; i++) {
        MapEntry *entry = &cache->candidates.entries[i];
        Candidate *candidate = (Candidate *)entry->value;
        if (!candidate || has_all_members(cache->device, &candidate->recipe)) continue;
        destroy(cache->device, candidate);
        entry->value = 0;
    }
}

void fusion_cache_free(FusionCache *cache) {
    for (size_t i = 0; i < cache->candidates.room; i++)
        destroy(cache->device, (Candidate *)cache->candidates.entries[i].value);
    free(cache->candidates.entries);
}
