/* Points-to analysis: which regions of memory each value may point into. Each pointer argument has a region.
 *
 * It is Andersen's analysis, and so ignores the order of instructions, the calling context and offsets within a region.
 * It follows integers as well as pointers, since C may carry an address in them. */
#pragma once

#include "kernel/kernel.h"

enum { REGION_COUNT = 128 };

__extension__ typedef unsigned __int128 RegionSet;

#define REGION(index) ((RegionSet)1 << (index))

#define FROM_ARGUMENTS REGION(0)
#define FROM_CONSTANT REGION(1)
#define FROM_HEADER REGION(2)
#define FROM_RUNTIME REGION(3) /* the buffers that the header names */
#define FROM_STACK REGION(4)   /* frames on the dynamic stack */
#define FROM_SPACE REGION(5)   /* until the entry is built */
#define FROM_TILE REGION(6)
#define FROM_STORED REGION(7) /* any vector, through a pointer that was read from one */
#define FROM_HIDDEN REGION(8) /* the same, through data whose type does not say that it holds a pointer */
#define FROM_HEAP REGION(9)   /* the blocks that this dispatch has allocated; older ones are reached as FROM_STORED */

/* Each slot and each of the cell's own objects has a region. They share regions once those run out. */
enum { FIRST_SLOT_REGION = 10, SLOT_REGIONS = 48, FIRST_PRIVATE_REGION = FIRST_SLOT_REGION + SLOT_REGIONS };

#define FROM_SLOTS (REGION(FIRST_PRIVATE_REGION) - REGION(FIRST_SLOT_REGION))
#define FROM_PRIVATE (~(REGION(FIRST_PRIVATE_REGION) - 1))
#define FROM_ANY_VECTOR (FROM_STORED | FROM_HIDDEN)
#define FROM_VECTORS (FROM_SLOTS | FROM_ANY_VECTOR | FROM_HEAP)

static inline RegionSet slot_region(size_t slot) { return REGION(FIRST_SLOT_REGION + slot % SLOT_REGIONS); }

static inline int lowest_region(RegionSet regions) {
    return (uint64_t)regions ? __builtin_ctzll((uint64_t)regions) : 64 + __builtin_ctzll((uint64_t)(regions >> 64));
}

typedef struct PointsTo PointsTo;

PointsTo *find_origins(const Kernel *nam);

/* A narrower result, which takes longer. It tells the fields of the cell's own objects and blocks apart (see fields.h),
 * and knows when the cell has replaced a pointer in its own element. */
PointsTo *narrow_origins(PointsTo *origins);

RegionSet regions_of(PointsTo *origins, Value value);

/* The regions that pointers stored in these regions may point into. */
RegionSet contents_of(const PointsTo *origins, RegionSet regions);

/* A slot's region, or 0 if the nam never reads that pointer from its arguments. Slots may share a region. */
RegionSet region_if_loaded(const PointsTo *origins, size_t slot);

/* The regions that hold only slots that pass the test. */
RegionSet slots_where(const Kernel *nam, bool (*test)(const Kernel *nam, size_t slot));

/* The regions, with those of all slots that the borrow checks allow to overlap them though one is written. */
RegionSet with_overlaps(const Kernel *nam, RegionSet regions);

/* The regions whose addresses an instruction may leave where a later launch finds them. A number that was computed from
 * addresses counts only in memory that holds pointers, since it is more often an index. */
RegionSet addresses_left_by(PointsTo *origins, Value instruction);

/* The operand through which an instruction reads or writes memory, or NULL. */
Value read_address(Value instruction);
Value written_address(Value instruction);
