/* Moves arrays of variable length from the cell's stack, which is small, to scratch memory, which the launch sizes for
 * them. That takes a length which the launch knows. A form of teams moves only the copies that a reduction makes: a
 * program may ask for more teams than could all have their arrays at once.
 *
 *     double t[n];   =>   t = <the end of the tile's scratch memory> - (index * cells + cell + 1) * array_stride */
#include "openmp/openmp.h"

static bool is_reduced(Value array) {
    EACH_USER(user, array)
        if (is_call_to(user, INTRINSIC_ITEM)) return true;
    return false;
}

static Value build_address(Module module, unsigned index) {
    Value shared = declared_variable(module, CONTEXT_VARIABLE);
    Value stride = ir_load(i64, ir_offset_by(shared, offsetof(nam_omp_context, array_stride)), 0);
    Value cells = ir_call_to(INTRINSIC_OMP_CELLS, NO_VALUES), cell = ir_call_to(INTRINSIC_OMP_CELL, NO_VALUES);
    Value place = ir_resize(ir_add(ir_add(ir_mul(cells, ir_i32(index)), cell), ir_i32(1)), i64);
    Value end = ir_scratch_stride(), back = ir_mul(place, ir_and(stride, ir_i64(-NAM_OMP_SCRATCH_ALIGN)));
    Value start = ir_tile_scratch();
    return ir_offset(start, ir_sub(end, back));
}

void place_variable_arrays(Kernel *form) {
    ValueList arrays = {0};
    EACH_IN_FUNCTION(array, region_of(form)) {
        if (!LLVMIsAAllocaInst(array) || LLVMIsAConstant(operand(array, 0))) continue;
        /* --checked knows the bounds of an array only on the stack. */
        bool is_wanted = is_reduced(array) || (!is_team_form(form) && !form->job->checked);
        if (!is_wanted || LLVMGetAlignment(array) > NAM_OMP_SCRATCH_ALIGN) continue;
        insert_before(array);
        Value each = ir_i64((int64_t)size_of(LLVMGetAllocatedType(array)));
        if (measure(form, NAM_OMP_ARRAY_BYTES, ir_mul(ir_resize(operand(array, 0), i64), each))) PUSH(arrays, array);
    }
    unsigned count = 0;
    EACH(array, arrays) insert_before(*array), replace(*array, build_address(form->module, count++));
    if (!count) return;
    measure(form, NAM_OMP_ARRAYS, ir_i64(count));
    if (form->form->plan.kind == NAM_OMP_CELLS) form->form->plan.kind = NAM_OMP_BLOCKS;
}
