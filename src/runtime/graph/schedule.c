/* Each resource has a segment tree over its offsets, grown on demand, that gives the last level to read or write in a
 * range. Levels only rise, so an update never has to be pushed down. The tree spans the hull of the accesses, so that
 * the usual flow, which always uses the same range of a vector, never leaves the root. */
#include "schedule.h"

#include <stdlib.h>
#include <string.h>

enum { NODES_PER_ACCESS = 4 * 64 };

/* A range, and the size of the node that it is counted from. */
typedef struct {
    uint64_t begin, end, size;
} Span;

typedef struct {
    Levels indirect;  /* of indirect accesses, which count for every addressed resource */
    Levels addressed; /* of direct accesses to any addressed resource */
    uint32_t floor, top, printed;
} Progress;

static bool is_hazard(const Access *access) { return access->mode && access->begin < access->end; }

static uint32_t later(uint32_t a, uint32_t b) { return a > b ? a : b; }

static uint32_t last_conflict(Levels levels, uint32_t mode) {
    return mode & ACCESS_WRITE ? later(levels.read, levels.write) : mode ? levels.write : 0;
}

static void note(Levels *levels, uint32_t mode, uint32_t level) {
    if (mode & ACCESS_WRITE)
        levels->write = later(levels->write, level);
    else if (mode)
        levels->read = later(levels->read, level);
}

static Span span_of(const Resource *resource, const Access *access) {
    uint64_t size = UINT64_C(1) << (64 - __builtin_clzll(resource->end));
    return (Span){access->begin == resource->begin ? 0 : access->begin,
                  access->end == resource->end ? size : access->end, size};
}

static bool covers(Span span) { return span.begin == 0 && span.end == span.size; }

/* The part of a span in its node's lower half (0) or upper half (1). */
static Span half_of(Span span, int side) {
    uint64_t half = span.size / 2, start = side ? half : 0;
    return (Span){max(span.begin, start) - start, min(span.end - start, half), half};
}

static int last_side(Span span) { return span.end > span.size / 2; }
static bool straddles(Span span) { return span.begin < span.size / 2 && last_side(span); }

/* Raises `level` to the last that conflicts in the span. This and `update` recurse only where a span straddles. */
static uint32_t query(const RangeNode *nodes, const RangeNode *node, Span span, uint32_t mode, uint32_t level) {
    while (last_conflict(node->any, mode) > level) {
        if (covers(span)) return last_conflict(node->any, mode);
        level = later(level, last_conflict(node->all, mode));
        if (straddles(span) && node->halves[0])
            level = query(nodes, &nodes[node->halves[0]], half_of(span, 0), mode, level);
        int side = last_side(span);
        if (!node->halves[side]) break;
        node = &nodes[node->halves[side]];
        span = half_of(span, side);
    }
    return level;
}

static RangeNode *grow_half(Schedule *schedule, RangeNode *node, int side) {
    if (!node->halves[side]) {
        node->halves[side] = (uint32_t)schedule->nodes.count++;
        schedule->nodes.at[node->halves[side]] = (RangeNode){0};
    }
    return &schedule->nodes.at[node->halves[side]];
}

static void update(Schedule *schedule, RangeNode *node, Span span, uint32_t mode, uint32_t level) {
    while (!covers(span)) {
        note(&node->any, mode, level);
        if (straddles(span)) update(schedule, grow_half(schedule, node, 0), half_of(span, 0), mode, level);
        node = grow_half(schedule, node, last_side(span));
        span = half_of(span, last_side(span));
    }
    note(&node->any, mode, level);
    note(&node->all, mode, level);
}

/* Node i is the root of resource i. */
static nam_status plant_trees(Schedule *schedule) {
    schedule->nodes.count = 0;
    TRY(RESERVE(schedule->nodes, schedule->resources.count));
    for (size_t i = 0; i < schedule->resources.count; i++) {
        schedule->resources.at[i].begin = UINT64_MAX;
        schedule->resources.at[i].end = 0;
        schedule->nodes.at[schedule->nodes.count++] = (RangeNode){0};
    }
    for (size_t i = 0; i < schedule->accesses.count; i++) {
        const Access *access = &schedule->accesses.at[i];
        if (!is_hazard(access)) continue;
        Resource *resource = &schedule->resources.at[access->resource];
        resource->begin = min(resource->begin, access->begin);
        resource->end = max(resource->end, access->end);
    }
    return NAM_OK;
}

static uint32_t earliest_level(const Schedule *schedule, const Step *step, const Progress *progress) {
    if (step->is_fence) return progress->top + 1;
    uint32_t last =
        later(last_conflict(progress->indirect, step->indirect), last_conflict(progress->addressed, step->indirect));
    if (step->prints) last = later(last, progress->printed);
    for (uint32_t i = 0; i < step->access_count; i++) {
        const Access *access = &schedule->accesses.at[step->first_access + i];
        if (!is_hazard(access)) continue;
        const Resource *resource = &schedule->resources.at[access->resource];
        const RangeNode *nodes = schedule->nodes.at;
        last = query(nodes, &nodes[access->resource], span_of(resource, access), access->mode, last);
        if (resource->addressed) last = later(last, last_conflict(progress->indirect, access->mode));
    }
    return later(last + 1, progress->floor);
}

static nam_status place_step(Schedule *schedule, Step *step, Progress *progress) {
    step->level = earliest_level(schedule, step, progress);
    progress->top = later(progress->top, step->level);
    if (step->is_fence) progress->floor = step->level;
    if (step->prints) progress->printed = step->level;
    note(&progress->indirect, step->indirect, step->level);
    for (uint32_t i = 0; i < step->access_count; i++) {
        const Access *access = &schedule->accesses.at[step->first_access + i];
        if (!is_hazard(access)) continue;
        const Resource *resource = &schedule->resources.at[access->resource];
        TRY(RESERVE(schedule->nodes, NODES_PER_ACCESS));
        update(schedule, &schedule->nodes.at[access->resource], span_of(resource, access), access->mode, step->level);
        if (resource->addressed) note(&progress->addressed, access->mode, step->level);
    }
    return NAM_OK;
}

/* A counting sort. */
static nam_status sort_by_level(Schedule *schedule, uint32_t top) {
    size_t count = schedule->steps.count;
    schedule->order.count = 0;
    TRY(RESERVE(schedule->order, count));
    TRY(RESERVE(schedule->level_starts, (size_t)top + 2));
    uint32_t *starts = schedule->level_starts.at;
    memset(starts, 0, ((size_t)top + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) starts[schedule->steps.at[i].level + 1]++;
    for (uint32_t level = 1; level <= top; level++) starts[level] += starts[level - 1];
    for (size_t i = 0; i < count; i++) schedule->order.at[starts[schedule->steps.at[i].level]++] = (uint32_t)i;
    schedule->order.count = count;
    return NAM_OK;
}

nam_status schedule_build(Schedule *schedule) {
    TRY(plant_trees(schedule));
    Progress progress = {0};
    for (size_t i = 0; i < schedule->steps.count; i++) TRY(place_step(schedule, &schedule->steps.at[i], &progress));
    return sort_by_level(schedule, progress.top);
}

void schedule_clear(Schedule *schedule) {
    schedule->steps.count = schedule->accesses.count = schedule->resources.count = schedule->order.count = 0;
}

void schedule_free(Schedule *schedule) {
    free(schedule->steps.at);
    free(schedule->accesses.at);
    free(schedule->resources.at);
    free(schedule->order.at);
    free(schedule->nodes.at);
    free(schedule->level_starts.at);
    *schedule = (Schedule){0};
}
