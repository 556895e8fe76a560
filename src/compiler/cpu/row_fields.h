/* Builds reads of the nam_row, before bind_to_row gives functions a pointer to it. */
#ifndef NAM_CPU_ROW_FIELDS_H
#define NAM_CPU_ROW_FIELDS_H

#include "cpu/executor.h"
#include "ir/build.h"

static inline Value row_number(size_t offset, int axis) {
    return ir_call_to(INTRINSIC_ROW_NUMBER, VALUES(ir_i32((int64_t)offset + 8 * (int64_t)axis)));
}

static inline Value row_pointer(size_t offset) {
    return ir_call_to(INTRINSIC_ROW_POINTER, VALUES(ir_i32((int64_t)offset)));
}

static inline Value cell_index(void) { return ir_call_to(INTRINSIC_CELL_INDEX, NO_VALUES); }

/* The cell's own value of a field that the row gives for its first cell. */
static inline Value coordinate(size_t offset, int axis) {
    bool steps = axis == 0 && (offset == offsetof(nam_row, position) || offset == offsetof(nam_row, cell));
    return steps ? ir_add(row_number(offset, axis), cell_index()) : row_number(offset, axis);
}

#endif
