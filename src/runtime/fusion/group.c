/* Which dispatches may be fused, and how many cells an invocation should pack. backend/dependence.h has the test that
 * keeps fusion correct; the rest is about what a fused program can do, and what pays. */
#include "group.h"

#include "runtime/backend/dependence.h"

#include <string.h>

#define MAX_CELLS (UINT64_C(1) << 31) /* so that a program can count in 32 bits */

/* For guessing the savings. */
#define BYTES_PER_SECOND 1e12
#define SECONDS_PER_DISPATCH 2e-6
#define SAVED_BY_PACKING 0.25

enum {
    TILE = 256,
    REACH = 2,                /* the most unrelated dispatches in a row that a group may span */
    MAX_SIZE = 5000,          /* instructions, for all of an invocation's cells */
    COST_PER_BYTE = 12,       /* instructions; beyond this, a nam is not bound by memory */
    MAX_ARGUMENT_BYTES = 4096 /* of a member */
};

/* A dispatch, as grouping sees it. */
typedef struct {
    const Task *task;
    const nam_cell_function *cell;
    const nam_cell_element *elements;
    const nam_slot *slots;
    const Access *accesses;
    uint32_t slot_count;
} Member;

static const nam_cell_function *cell_of(const TaskGraph *graph, size_t index) {
    const Task *task = &graph->tasks.at[index];
    return index < graph->tasks.count && task->kind == TASK_DISPATCH ? nam_cell_function_of(task->kernel->descriptor)
                                                                     : NULL;
}

static Member member_at(const TaskGraph *graph, size_t index) {
    const Task *task = &graph->tasks.at[index];
    const nam_descriptor *descriptor = task->kernel->descriptor;
    return (Member){task,
                    nam_cell_function_of(descriptor),
                    elements_of(descriptor),
                    nam_descriptor_array(descriptor, descriptor->slots),
                    graph_accesses(graph, index),
                    descriptor->slots.count};
}

static bool is_streamed(const Member *member, uint32_t slot) {
    return member->elements[slot].read | member->elements[slot].written;
}

/* ACCESS_* over the slots that all cells share. */
static uint32_t shared_modes(const Member *member) {
    uint32_t modes = 0;
    for (uint32_t i = 0; i < member->slot_count; i++)
        if (member->slots[i].extent != NAM_EXTENT_CELLS) modes |= member->accesses[i].mode;
    return modes;
}

/* Whether the member's speed may depend on which cells run side by side. */
static bool cares_for_neighbours(const Member *member) {
    return (member->cell->flags & NAM_CELL_LOOPS) ||
           ((member->cell->flags & NAM_CELL_USES_POSITION) && shared_modes(member));
}

static Footprint footprint_of(const Member *member, uint32_t slot) {
    const Access *access = &member->accesses[slot];
    return (Footprint){&member->slots[slot], access->resource, access->begin, access->end};
}

static uint32_t features_for(uint32_t unit) {
    return unit == 1 ? NAM_FEATURE_STORAGE8 : unit == 2 ? NAM_FEATURE_STORAGE16 : 0;
}

static uint32_t unit_of(const Member *member, uint32_t slot) {
    return unit_for(member->slots[slot].element_size | member->accesses[slot].begin);
}

static bool can_stream(const Member *member, uint32_t slot, const Adapter *adapter) {
    const nam_cell_element *element = &member->elements[slot];
    if (element->written && !(member->accesses[slot].mode & ACCESS_WRITE)) return false;
    for (uint32_t other = 0; element->apart >> other; other++)
        if ((element->apart >> other & 1) && are_same_elements(footprint_of(member, slot), footprint_of(member, other)))
            return false;
    return !(features_for(unit_of(member, slot)) & ~adapter->features);
}

static bool can_be_member(const Member *member, const Group *group) {
    const Adapter *adapter = group->adapter;
    const Grid *grid = &member->task->grid;
    bool keeps_tile = grid->size[1] == 1 && grid->size[2] == 1 &&
                      min(grid->tile[0], grid->size[0]) == min(group->layout.tile, grid->size[0]);
    /* A fused program has no header, and so can neither be cut into pieces nor report a loop that was cut short. */
    if (grid->is_paced || (adapter->info.max_loop_iterations && (member->cell->flags & NAM_CELL_LOOPS))) return false;
    if (grid_is_part(grid) || memcmp(grid->size, group->tasks->grid.size, sizeof grid->size) != 0 ||
        (member->cell->features & ~adapter->features) ||
        member->task->kernel->descriptor->argument_bytes > MAX_ARGUMENT_BYTES ||
        (!keeps_tile && cares_for_neighbours(member)))
        return false;
    for (uint32_t i = 0; i < member->slot_count; i++)
        if (is_streamed(member, i) && !can_stream(member, i, adapter)) return false;
    return true;
}

static Dependence dependence_of(const Member *a, const Member *b) {
    Dependence worst = INDEPENDENT;
    for (uint32_t i = 0; i < a->slot_count; i++)
        for (uint32_t j = 0; j < b->slot_count; j++)
            worst = (Dependence)max(worst, dependence_between(footprint_of(a, i), footprint_of(b, j)));
    return worst;
}

/* A quick test that rules most groups out: whether one of the next few tasks starts at a member's elements. */
static bool shares_ahead(const TaskGraph *graph, size_t index, const Member *member) {
    const Step *last = &graph->schedule.steps.at[min(index + 1 + REACH, graph->tasks.count - 1)];
    const Access *end = graph->schedule.accesses.at + last->first_access + last->access_count;
    for (uint32_t i = 0; i < member->slot_count; i++) {
        if (!is_streamed(member, i)) continue;
        for (const Access *later = member->accesses + member->slot_count; later < end; later++)
            if (later->begin == member->accesses[i].begin && later->resource == member->accesses[i].resource)
                return true;
    }
    return false;
}

/* Fills `members` with the longest run whose last member shares elements with an earlier one; returns its length. */
static uint32_t find_members(const TaskGraph *graph, size_t first, uint32_t limit, const Group *group,
                             Member *members) {
    uint32_t count = 1, size = members->cell->size;
    for (uint32_t next = 1; next < limit && next <= count + REACH && cell_of(graph, first + next); next++) {
        members[next] = member_at(graph, first + next);
        Dependence dependence = INDEPENDENT;
        for (uint32_t earlier = 0; earlier < next; earlier++)
            dependence = (Dependence)max(dependence, dependence_of(&members[earlier], &members[next]));
        size += members[next].cell->size;
        if (dependence == CONFLICT || size > MAX_SIZE) break;
        if (dependence == INDEPENDENT) continue;
        for (uint32_t i = count == 1 ? 0 : count; i <= next; i++)
            if (!can_be_member(&members[i], group)) return count;
        count = next + 1;
    }
    return count;
}

/* NO_STREAM if there is no room for another. */
static uint8_t find_stream(Group *group, const Member *member, uint32_t slot, uint32_t arguments) {
    const Access *access = &member->accesses[slot];
    uint32_t index = 0;
    for (; index < group->stream_count; index++) {
        const Access *known = group->streams[index].access;
        if (known->resource == access->resource && known->begin == access->begin && known->end == access->end)
            return (uint8_t)index;
    }
    if (index == MAX_STREAMS) return NO_STREAM;
    group->streams[group->stream_count++] = (Stream){access, (uint32_t)member->slots[slot].element_size,
                                                     .address_offset = arguments + member->slots[slot].offset};
    group->recipe.units[index] = (uint8_t)unit_of(member, slot);
    return (uint8_t)index;
}

static bool add_member(Group *group, const Member *member) {
    const nam_descriptor *descriptor = member->task->kernel->descriptor;
    uint32_t index = group->recipe.member_count++;
    uint32_t arguments = group->layout.offsets[index] =
        (uint32_t)align_up(group->layout.argument_bytes, descriptor->argument_align);
    group->layout.argument_bytes = arguments + descriptor->argument_bytes;
    group->layout.argument_align = (uint32_t)max(group->layout.argument_align, descriptor->argument_align);
    group->recipe.traits |= member->task->program->constants[NAM_SPEC_TRAITS];
    group->recipe.members[index].tag = member->task->kernel->symbol.tag;
    uint8_t *stream_of = memset(group->recipe.members[index].stream_of, NO_STREAM, NAM_CELL_MAX_SLOTS);
    for (uint32_t i = 0; i < member->slot_count; i++) {
        if (!is_streamed(member, i)) continue;
        if ((stream_of[i] = find_stream(group, member, i, arguments)) == NO_STREAM) return false;
        Stream *stream = &group->streams[stream_of[i]];
        if (member->elements[i].read & ~stream->overwritten) stream->is_loaded = true;
    }
    for (uint32_t i = 0; i < member->slot_count; i++) {
        if (stream_of[i] == NO_STREAM) continue;
        group->streams[stream_of[i]].written |= member->elements[i].written;
        group->streams[stream_of[i]].overwritten |= member->elements[i].overwritten;
    }
    return true;
}

_Static_assert((int)NAM_CELL_MAX_SLOTS <= MAX_STREAMS, "a first member always fits");

/* Returns how many of the members fit. The group is usable only if all do. */
static uint32_t add_members(Group *group, const Member *members, uint32_t count) {
    memset(&group->recipe, 0, offsetof(Recipe, members));
    group->stream_count = group->layout.argument_bytes = group->layout.argument_align = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!add_member(group, &members[i])) return i;
    for (Stream *stream = group->streams; stream < group->streams + group->stream_count; stream++)
        if (stream->written && stream->overwritten != nam_byte_mask(0, stream->size)) stream->is_loaded = true;
    return count;
}

/* Memory moves in sectors, so part of an element counts as all of it. */
static uint32_t group_traffic(const Group *group) {
    uint32_t bytes = 0;
    for (const Stream *stream = group->streams; stream < group->streams + group->stream_count; stream++)
        bytes += stream->size * (stream->is_loaded + (stream->written != 0));
    return bytes;
}

/* The bytes that the member moves for each cell when not fused. A conditional store may be rare, and does not count. */
static uint32_t traffic_alone(const Member *member) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < member->slot_count; i++)
        bytes += (uint32_t)member->slots[i].element_size *
                 ((member->elements[i].read != 0) + (member->elements[i].overwritten != 0));
    return bytes;
}

/* The fewest cells that make whole words of every stream, and whole widest accesses of the largest. */
static uint32_t natural_width(const Group *group, bool has_thresholds) {
    uint32_t width = 1, largest = 0;
    for (const Stream *stream = group->streams; stream < group->streams + group->stream_count; stream++) {
        width = (uint32_t)max(width, sizeof(uint32_t) / unit_for(stream->size));
        largest = (uint32_t)max(largest, stream->size);
    }
    /* Three-word elements keep memory busy unpacked, and packing four would spread the accesses too far. */
    if (has_thresholds && largest == 3 * sizeof(uint32_t)) return 1;
    width = (uint32_t)max(width, WIDEST_ACCESS / unit_for(largest));
    for (const Stream *stream = group->streams; stream < group->streams + group->stream_count; stream++)
        if (stream->access->begin % unit_for((uint64_t)width * stream->size)) return 1;
    return width * largest <= MAX_SPAN ? width : 1;
}

static uint32_t choose_width(const Group *group, const Member *members, bool has_thresholds) {
    uint32_t cost = 0, size = 0, width = natural_width(group, has_thresholds);
    for (uint32_t i = 0; i < group->recipe.member_count; i++) {
        if (cares_for_neighbours(&members[i]) || (shared_modes(&members[i]) & ACCESS_WRITE)) return 1;
        cost += members[i].cell->cost;
        size += members[i].cell->size;
    }
    bool is_bound_by_memory = cost <= COST_PER_BYTE * max(group_traffic(group), sizeof(uint32_t));
    return width * size <= MAX_SIZE && (is_bound_by_memory || !has_thresholds) ? width : 1;
}

static double guess_savings(const Group *group, const Member *members, uint64_t cells) {
    double bytes = -(double)group_traffic(group) * (group->recipe.width > 1 ? 1 - SAVED_BY_PACKING : 1);
    for (uint32_t i = 0; i < group->recipe.member_count; i++) bytes += traffic_alone(&members[i]);
    return bytes * (double)cells / BYTES_PER_SECOND + (group->recipe.member_count - 1) * SECONDS_PER_DISPATCH;
}

/* A program numbers its cells along one axis, and is never split. */
static uint32_t traits_for(uint32_t of_members, const uint32_t size[3]) {
    return (of_members & ~(uint32_t)(NAM_TRAIT_FLAT_Y | NAM_TRAIT_FLAT_Z | NAM_TRAIT_LARGE)) |
           (size[1] == 1 ? NAM_TRAIT_FLAT_Y : 0) | (size[2] == 1 ? NAM_TRAIT_FLAT_Z : 0);
}

bool group_form(const TaskGraph *graph, const Adapter *adapter, size_t first, Group *group) {
    if (!cell_of(graph, first)) return false;
    group->adapter = adapter;
    Member members[MAX_MEMBERS];
    members[0] = member_at(graph, first);
    group->tasks = members->task;
    group->layout.tile = (uint32_t)min(TILE, min(adapter->info.max_tile_size[0], adapter->info.max_tile_cells));
    uint64_t cells = grid_volume(group->tasks->grid.size);
    bool has_thresholds = adapter->abilities & ABILITY_FUSION_THRESHOLDS;
    bool may_pack = (adapter->abilities & ABILITY_PACKING) && (cells >= LARGE_GRID_CELLS || !has_thresholds);
    bool may_fuse = (adapter->abilities & ABILITY_FUSION) && shares_ahead(graph, first, members);
    if (cells > MAX_CELLS || !(may_fuse || may_pack)) return false;

    for (uint32_t limit = may_fuse ? MAX_MEMBERS : 1, count = 0; limit != count;) {
        count = find_members(graph, first, limit, group, members);
        if (count == 1 && !(may_pack && can_be_member(members, group))) return false;
        limit = add_members(group, members, count);
    }
    group->recipe.traits = traits_for(group->recipe.traits, group->tasks->grid.size);
    group->recipe.width = (uint16_t)(may_pack ? choose_width(group, members, has_thresholds) : 1);
    group->layout.member_count = group->recipe.member_count;
    group->layout.width = group->recipe.width;
    group->layout.traffic = group_traffic(group);
    group->savings = guess_savings(group, members, cells);
    return (group->recipe.member_count > 1 || group->recipe.width > 1) && (group->savings > 0 || !has_thresholds);
}
