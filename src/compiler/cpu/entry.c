/* The CPU as a target of build_entry, and the start of a cell's stack. The runtime has done most of the work: a row
 * starts at a known position, and has no cells out of bounds unless the nam is collective. */
#include "cpu/executor.h"

#include "ir/build.h"
#include "transform/stack.h"

#include <nam/space.h>

static Value position(int axis) { return coordinate(offsetof(nam_row, position), axis); }
static Value domain_size(int axis) { return coordinate(offsetof(nam_row, size), axis); }

static void locate(Kernel *nam, Value space) {
    (void)nam;
    static const size_t fields[][2] = {{offsetof(nam_space, x), offsetof(nam_row, position)},
                                       {offsetof(nam_space, cell_x), offsetof(nam_row, cell)},
                                       {offsetof(nam_space, tile_x), offsetof(nam_row, tile)},
                                       {offsetof(nam_space, size_x), offsetof(nam_row, size)},
                                       {offsetof(nam_space, tile_size_x), offsetof(nam_row, tile_size)}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (int axis = 0; axis < 3; axis++)
            ir_store(coordinate(fields[i][1], axis), ir_offset_by(space, (int64_t)fields[i][0] + 8 * (int64_t)axis), 0);
}

/* A trailing cell's element is an object of its own, which only such a cell zeroes. */
static Value element_or_scratch(Value call, Value element, const PointerSlot *slot) {
    Value scratch = ir_variable(LLVMArrayType2(i8, slot->element_size)), in_bounds = ir_int(i1, 1);
    LLVMSetAlignment(scratch, (unsigned)MAX(slot->element_align, 1));
    for (int axis = 0; axis < 3; axis++)
        in_bounds = ir_and(ir_compare(LLVMIntULT, position(axis), domain_size(axis)), in_bounds);
    Value chosen = ir_select(in_bounds, element, scratch);
    Block rest = split_unless(in_bounds, call);
    LLVMBuildMemSet(builder(), scratch, ir_int(i8, 0), ir_i64((int64_t)slot->element_size), LLVMGetAlignment(scratch));
    ir_jump(rest);
    return chosen;
}

static Value own_element(Kernel *nam, Value space, Value call, const PointerSlot *slot) {
    (void)space;
    Value row = ir_add(position(1), ir_mul(position(2), domain_size(1)));
    Value index = ir_add(position(0), ir_mul(row, domain_size(0)));
    Value element = ir_offset(operand(call, 0), ir_mul(index, ir_i64((int64_t)slot->element_size)));
    return nam->flags & NAM_IS_COLLECTIVE ? element_or_scratch(call, element, slot) : element;
}

const Target cpu_target = {BACK_END_CPU, locate, own_element};

void start_cpu_stack(Kernel *nam) {
    if (!(nam->flags & NAM_GROWS_STACK)) return;
    insert_at_start(entry_of(nam));
    Value base = row_pointer(offsetof(nam_row, stacks)), bytes = row_number(offsetof(nam_row, stack_bytes));
    if (nam->flags & NAM_IS_COLLECTIVE)
        base = ir_offset(base, ir_mul(ir_call_to(INTRINSIC_CELL_INDEX, NO_VALUES), bytes));
    set_stack_top(nam, base);
    set_stack_limit(nam, ir_add(ir_to_bits(base), bytes));
}
