/* Interleave groups. Where each cell has a small struct, a pixel's channels or every other element, the lanes' structs
 * lie side by side though no one access's lanes do. A block's accesses to the same structs make a group, which moves
 * all the structs with whole vectors, and shuffles their members in registers.
 *
 *     x = p[i].x; y = p[i].y;    =>    v = load <32 x float> p + i; x = even lanes of v; y = odd lanes of v */
#pragma once

#include "cpu/vectorize/shapes.h"

typedef struct {
    Value access;
    int64_t offset; /* in the struct */
} Member;

typedef struct {
    LIST(Member) members; /* in the block's order. All load, and do so at the first; or all store, at the last. */
    int64_t stride;       /* a struct's size; negative if lane 0 has the last */
    int64_t used;         /* how many of a struct's bytes, from its start, are sure to exist */
    unsigned unit;        /* the bytes that are shuffled as one */
    bool has_gaps;        /* it stores only some bytes of a struct that is the cell's own */
} InterleaveGroup;

/* Maps each access that is in a group to that group. */
Map find_interleave_groups(const GangShapes *shapes);

static inline const InterleaveGroup *group_of(const GangShapes *shapes, Value access) {
    return map_get(&shapes->groups, access).pointer;
}

static inline bool is_loading(const InterleaveGroup *group) { return LLVMIsALoadInst(group->members.at[0].access); }
static inline Member leading_member(const InterleaveGroup *group) {
    return group->members.at[is_loading(group) ? 0 : group->members.count - 1];
}
static inline int64_t struct_size(const InterleaveGroup *group) {
    return group->stride < 0 ? -group->stride : group->stride;
}
static inline unsigned unit_count(const InterleaveGroup *group) { return (unsigned)struct_size(group) / group->unit; }
