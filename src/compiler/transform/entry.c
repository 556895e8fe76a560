/* Gives the entry wrapper's placeholders their meaning, as the target defines it.
 *
 *     f(__nam_space(), __nam_cell(base, 0));   =>   nam_space s = <where this cell is>;
 *                                                   f(&s, base + <its index>); */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

#include <nam/space.h>

/* Without matrix units the operations on parts are dead, but a debugger's code keeps dead branches. */
static void choose_matrix_units(Kernel *nam) {
    ValueList questions = calls_to(nam->module, INTRINSIC_UNIT_SIDE);
    EACH(call, questions) replace(*call, ir_i32(nam->unit_side));
    for (Intrinsic which = INTRINSIC_PART_LOAD; !nam->unit_side && which <= INTRINSIC_PART_SET; which++) {
        ValueList calls = calls_to(nam->module, which);
        EACH(call, calls) replace(*call, which == INTRINSIC_PART_STORE ? NULL : ir_i32(0));
    }
    if (questions.count && (nam->properties & PROPERTY_BIT(INLINED)))
        run_llvm(nam->module, "function(sccp,simplifycfg,sroa)");
}

void build_entry(Kernel *nam) {
    insert_at_start(entry_of(nam));
    Value space = ir_variable(LLVMArrayType2(i64, sizeof(nam_space) / sizeof(uint64_t)));
    nam->target->locate(nam, space);
    ValueList spaces = calls_to(nam->module, INTRINSIC_SPACE), cells = calls_to(nam->module, INTRINSIC_CELL);
    ValueList promises = calls_to(nam->module, INTRINSIC_UNIFORM);
    ValueList subgroup_promises = calls_to(nam->module, INTRINSIC_SUBGROUP_UNIFORM);
    EACH(call, spaces) replace(*call, space);
    EACH(call, promises) replace(*call, operand(*call, 0));
    EACH(call, subgroup_promises) replace(*call, operand(*call, 0));
    /* The race detector would not see the runtime's accesses. */
    ValueList questions = calls_to(nam->module, INTRINSIC_IS_SERIAL);
    EACH(call, questions)
        replace(*call, ir_i32(nam->target->back_end == BACK_END_CPU && !(nam->flags & NAM_IS_CHECKED)));
    EACH(call, cells) {
        const PointerSlot *slot = &nam->signature->slots.at[constant_operand(*call, 1)];
        insert_before(*call);
        replace(*call, nam->target->own_element(nam, space, *call, slot));
    }
    choose_matrix_units(nam);
    link_library(nam);
}
