/* What the passes behind --checked share. docs/internals/checked.md has their design, and abi/checked.h the form of a
 * pointer's bounds. */
#pragma once

#include "abi/checked.h"
#include "analysis/points_to.h"
#include "ir/build.h"

/* Two i64 values: a pointer's offset in its object, and that object's extent, which packs its size, number and flags.
 */
typedef struct {
    Value offset, extent;
} Bounds;

/* The state of check_accesses. */
typedef struct {
    Kernel *nam;
    PointsTo *origins;

    Map extents;            /* of each variable, constant, tile array and allocation, as a Value */
    uint64_t *slot_extents; /* without their sizes */
    uint64_t space_extent, block_extent;
    bool detects_races; /* some object is shared and writable */

    Map holding_pointers; /* the set of objects in which a pointer is stored */
    ValueList shadowed;   /* the objects that have shadow memory */
    RegionSet shadowed_regions;

    Map known;                 /* for each value, the Bounds of its members */
    Map sites;                 /* by source location */
    Map site_parameters;       /* of the device library's functions, which have no lines and are told their caller's */
    ValueList incomplete_phis; /* those whose bounds lack their incoming values */
} Sanitizer;

/* Whether the nam sees one element of the slot, which no other cell writes. */
static inline bool is_one_element(const PointerSlot *slot) {
    return slot->extent == NAM_EXTENT_CELLS || slot->extent == NAM_EXTENT_TILES;
}

/* objects.c. Gives each object its extent, and its shadow memory if it needs any. */
void describe_objects(Sanitizer *s);

/* The hosts' ABIs pass a struct in at most two registers, so a value has at most two pointers. A scalar is member 0. */
enum { MOST_MEMBERS = 2 };

#define EACH_POINTER_MEMBER(member, type)                      \
    for (unsigned member = 0; member < MOST_MEMBERS; member++) \
        if (carries_pointer(type, member))

/* bounds.c. bounds_in moves the insertion point, and site_of gives the fault site of an instruction's line. */
bool carries_pointer(Type type, unsigned member);
Value pointer_in(Value value, unsigned member);
Bounds bounds_in(Sanitizer *s, Value value, unsigned member);
static inline Bounds bounds_of(Sanitizer *s, Value pointer) { return bounds_in(s, pointer, 0); }
Value site_of(Sanitizer *s, Value instruction);

/* These come in this order. The second passes bounds to a call's callee, to a return's caller, or to shadow memory. */
void add_bounds_parameters(Sanitizer *s, Value function);
void propagate_bounds(Sanitizer *s, Value instruction);
void complete_phis(Sanitizer *s);

/* heap.c. The first comes before any bounds are built. The last checks what free and realloc are given. */
void add_red_zones(Sanitizer *s);
void check_heap_access(Sanitizer *s, Value instruction, Value address, Value bytes, nam_event_kind kind);
void check_heap_call(Sanitizer *s, Value call);

static inline Value build_event(Sanitizer *s, Value instruction, nam_event_kind kind) {
    return ir_add(ir_mul(site_of(s, instruction), ir_i32(NAM_EVENT_KINDS)), ir_i32(kind));
}

/* shadow.c. Returns the larger object that replaces an alloca or a global, or NULL if it needs no shadow memory. */
Value add_shadow(Sanitizer *s, Value object, Type type);
void find_pointer_stores(Sanitizer *s);
Bounds load_from_shadow(Sanitizer *s, Value load, unsigned member);
void update_shadow(Sanitizer *s, Value write);
void initialize_shadows(const Sanitizer *s);

static inline bool may_be_shadowed(const Sanitizer *s, Value address) {
    return regions_of(s->origins, address) & s->shadowed_regions;
}
