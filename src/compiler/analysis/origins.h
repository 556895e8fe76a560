/* Where a kernel's pointers come from: the points-to analysis, with a region for each argument. */
#ifndef NAM_ANALYSIS_ORIGINS_H
#define NAM_ANALYSIS_ORIGINS_H

#include "analysis/points_to.h"
#include "kernel/kernel.h"

#define FROM_ARGUMENTS REGION(0)
#define FROM_CONSTANT REGION(1)
#define FROM_HEADER REGION(2)
#define FROM_RUNTIME REGION(3) /* the buffers that the header names */
#define FROM_STACK REGION(4)   /* frames on the dynamic stack */
#define FROM_SPACE REGION(5)   /* until the entry is built */
#define FROM_TILE REGION(6)
#define FROM_STORED REGION(7) /* any vector, through a pointer that was read from one */
#define FROM_HIDDEN REGION(8) /* the same, through data whose type does not say that it holds a pointer */

/* Slots and the cell's own objects share regions once they run out. */
enum { FIRST_SLOT_REGION = 9, SLOT_REGIONS = 48, FIRST_PRIVATE_REGION = FIRST_SLOT_REGION + SLOT_REGIONS };

#define FROM_SLOTS (REGION(FIRST_PRIVATE_REGION) - REGION(FIRST_SLOT_REGION))
#define FROM_PRIVATE (~(REGION(FIRST_PRIVATE_REGION) - 1))
#define FROM_ANY_VECTOR (FROM_STORED | FROM_HIDDEN)
#define FROM_VECTORS (FROM_SLOTS | FROM_ANY_VECTOR)

static inline RegionSet slot_region(size_t slot) { return REGION(FIRST_SLOT_REGION + slot % SLOT_REGIONS); }

PointsTo *find_origins(const Kernel *nam);

/* Narrows them by telling the fields of the cell's own objects apart, which takes longer. */
PointsTo *narrow_origins(PointsTo *origins);

/* The regions that hold only slots that pass the test. */
RegionSet slots_where(const Kernel *nam, bool (*test)(const Kernel *nam, size_t slot));

/* The regions, with those of all slots that the borrow checks allow to overlap them though one is written. */
RegionSet with_overlaps(const Kernel *nam, RegionSet regions);

/* The operand through which an instruction reads or writes memory, or NULL. */
Value read_address(Value instruction);
Value written_address(Value instruction);

#endif
