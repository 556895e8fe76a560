/* Gives the entry wrapper's placeholders their meaning, as the target defines it.
 *
 *     f(__nam_space(), __nam_cell(base, 0));   =>   nam_space s = <where this cell is>;
 *                                                   f(&s, base + <its index>); */
#include "ir/build.h"
#include "kernel/kernel.h"

#include <nam/space.h>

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
    link_library(nam);
}
