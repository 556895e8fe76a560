/* Speculative execution: what may run earlier than the source says, and what that costs. */
#pragma once

#include "analysis/points_to.h"

/* Whether an instruction has no effect and cannot fault, whatever its operands. False for a phi. */
bool is_speculatable(Value instruction);

/* The memory that keeps its contents during the dispatch. Needs the nam's effects. */
RegionSet unwritten_regions(const Kernel *nam);

/* The memory of which each cell has its own part. */
RegionSet per_cell_regions(const Kernel *nam);

/* Whether it is a load, neither atomic nor volatile, from these regions alone. */
bool is_plain_load_from(PointsTo *origins, Value instruction, RegionSet regions);

/* Roughly, in a GPU's instructions. */
unsigned cost_of(Value instruction);

/* The registers that a value takes. */
static inline unsigned words_of(Type type) { return (unsigned)round_up(stored_size(type), 4) / 4; }
