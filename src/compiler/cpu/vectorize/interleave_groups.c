/* Walks each block. A group is open to more accesses until one comes that its members could not be moved past. */
#include "cpu/vectorize/interleave_groups.h"

#include <stdlib.h>

/* The most units in a struct, and for each unit that is used. Beyond that, lane by lane is faster. */
enum { MOST_UNITS = 16, MOST_FOR_EACH_USED = 4 };

/* The most groups that are open at once. */
enum { MOST_OPEN = 32 };

typedef struct {
    InterleaveGroup group; /* whose offsets are still from the base */
    BaseOffset at;
    int64_t low, high;
} OpenGroup;

typedef struct {
    const GangShapes *shapes;
    LIST(OpenGroup) open;
    Map groups;
} GroupFinder;

static int64_t size_at(Value access) { return (int64_t)stored_size(accessed_type(access)); }

static bool may_touch(const OpenGroup *open, Value access, BaseOffset at) {
    bool is_same_base = have_same_base(open->at, at);
    EACH(member, open->group.members) {
        bool overlaps =
            at.offset < member->offset + size_at(member->access) && member->offset < at.offset + size_at(access);
        if (is_same_base ? overlaps : !are_known_apart(member->access, access)) return true;
    }
    return false;
}

/* A load that joins later moves up past all in between, so any store near the structs ends a group of loads. */
static bool must_close(const OpenGroup *open, Value access, BaseOffset at) {
    bool loads = LLVMIsALoadInst(access);
    if (!is_loading(&open->group)) return !(loads && has_flag(access, INVARIANT)) && may_touch(open, access, at);
    return !loads && (have_same_base(open->at, at) || may_touch(open, access, at));
}

/* Whether each member is made of whole units, or lies within one. */
static bool suits(const InterleaveGroup *group, int64_t unit) {
    EACH(member, group->members) {
        int64_t size = size_at(member->access), within = member->offset % unit;
        if (size >= unit ? within : within + size > unit || unit > 4) return false;
    }
    return struct_size(group) % unit == 0;
}

/* Whether the struct is the cell's element of an argument, so that no other cell has any part in it. */
static bool is_own_element(const GangShapes *shapes, const OpenGroup *open) {
    const PointerSlot *slot = slot_behind(&shapes->code->nam, open->at.base);
    int64_t size = open->group.stride;
    return slot && slot->extent == NAM_EXTENT_CELLS && (int64_t)slot->element_size == size && open->low >= 0 &&
           open->high <= size && open->at.terms.count == 1 && open->at.terms.at[0].scale == size &&
           !(shapes->code->nam.flags & NAM_IS_COLLECTIVE);
}

static void close_group(GroupFinder *all, OpenGroup *open) {
    InterleaveGroup *group = NEW(InterleaveGroup);
    *group = open->group;
    bool is_own = is_own_element(all->shapes, open);
    int64_t covered = 0, units_used = 0;
    group->used = is_own ? group->stride : open->high - open->low;
    EACH(member, group->members) {
        member->offset -= is_own ? 0 : open->low;
        covered += size_at(member->access);
    }
    for (group->unit = 8; !suits(group, group->unit);) group->unit /= 2;
    EACH(member, group->members) units_used += MAX(size_at(member->access) / group->unit, 1);
    group->has_gaps = !is_loading(group) && covered < struct_size(group);
    bool pays = unit_count(group) <= MIN(MOST_UNITS, MOST_FOR_EACH_USED * units_used);
    if (pays && (is_own || !group->has_gaps))
        EACH(member, group->members) map_at(&all->groups, member->access)->pointer = group;
    *open = POP(all->open);
}

static bool try_joining(OpenGroup *open, Value access, BaseOffset at, int64_t stride) {
    if (open->group.stride != stride || is_loading(&open->group) != (LLVMIsALoadInst(access) != NULL) ||
        !have_same_base(open->at, at))
        return false;
    int64_t low = MIN(open->low, at.offset), high = MAX(open->high, at.offset + size_at(access));
    if (high - low > llabs(stride)) return false;
    open->low = low;
    open->high = high;
    PUSH(open->group.members, (Member){access, at.offset});
    return true;
}

static bool may_be_member(const GangShapes *shapes, Value access, BaseOffset at) {
    Shape address = shape_of(shapes, address_of(access));
    int64_t size = size_at(access);
    return has_stride(address) && !is_contiguous(shapes, access) && llabs(address.stride) >= size &&
           llabs(address.stride) <= 8 * MOST_UNITS && bits_of(accessed_type(access)) == 8 * size && size <= 8 &&
           !(size & (size - 1)) && have_same_base(at, at);
}

static void visit_access(GroupFinder *all, Value access) {
    BaseOffset at = base_offset_of(access);
    for (size_t i = all->open.count; i--;)
        if (must_close(&all->open.at[i], access, at)) close_group(all, &all->open.at[i]);
    if (!may_be_member(all->shapes, access, at)) return;
    int64_t stride = shape_of(all->shapes, address_of(access)).stride;
    EACH(open, all->open)
        if (try_joining(open, access, at, stride)) return;
    if (all->open.count == MOST_OPEN) close_group(all, all->open.at);
    OpenGroup fresh = {{.stride = stride}, at, at.offset, at.offset + size_at(access)};
    PUSH(fresh.group.members, (Member){access, at.offset});
    PUSH(all->open, fresh);
}

Map find_interleave_groups(const GangShapes *shapes) {
    GroupFinder all = {.shapes = shapes};
    EACH_IN_FUNCTION(instruction, shapes->function) {
        if (is_plain_access(instruction) && !LLVMGetVolatile(instruction))
            visit_access(&all, instruction);
        else if (may_write(instruction) || LLVMIsATerminatorInst(instruction))
            while (all.open.count) close_group(&all, all.open.at);
    }
    return all.groups;
}
