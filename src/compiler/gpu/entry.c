/* Gives the wrapper's placeholders their meaning: the cell's space, and the address of each of its elements. A cell
 * outside the domain leaves at once, unless the nam is collective. src/device/support/entry.c has the arithmetic. */
#include "transform/transform.h"

#include "ir/build.h"

#include <nam/space.h>

static Value own_element(Kernel *nam, Value space, Value call, ValueList *scratch_users) {
    const PointerSlot *slot = &nam->signature->slots.at[constant_operand(call, 1)];
    Value base = operand(call, 0), size = ir_i64((int64_t)slot->element_size);
    if (!(nam->flags & NAM_IS_COLLECTIVE))
        return ir_call_named("__nam_own_element", pointer_type, VALUES(space, base, size));

    uint64_t offset = round_up(nam->scratch_bytes, MAX(16, slot->element_align));
    nam->scratch_bytes = offset + round_up(slot->element_size, 4);
    Value element = ir_call_named("__nam_element_or_scratch", pointer_type,
                                  VALUES(space, base, size, ir_i64((int64_t)offset), ir_i64(0)));
    PUSH(*scratch_users, element);
    return element;
}

static void place_elements(Kernel *nam, Value space) {
    ValueList calls = calls_to(nam->module, "__nam_cell"), scratch_users = {0};
    uint64_t align = 16;
    EACH(call, calls) {
        align = MAX(align, nam->signature->slots.at[constant_operand(*call, 1)].element_align);
        insert_before(*call);
        replace(*call, own_element(nam, space, *call, &scratch_users));
    }
    nam->scratch_bytes = round_up(nam->scratch_bytes, align);
    EACH(call, scratch_users) LLVMSetOperand(*call, 4, ir_i64((int64_t)nam->scratch_bytes));
}

void build_entry(Kernel *nam) {
    bool collective = nam->flags & NAM_IS_COLLECTIVE;
    Value entry = entry_of(nam);
    insert_at_start(entry);
    Value space = ir_variable(LLVMArrayType2(i64, sizeof(nam_space) / sizeof(uint64_t)));
    Value runs = ir_call_named("__nam_locate", i32, VALUES(space, ir_i32(collective)));
    Block body = split_before(LLVMGetNextInstruction(runs)), leave = block_before(body);
    ir_branch(ir_is_nonzero(runs), body, leave);
    insert_at_end(leave);
    LLVMBuildRetVoid(builder());

    ValueList spaces = calls_to(nam->module, "__nam_space"), vouched = calls_to(nam->module, "__nam_uniform");
    EACH(call, spaces) replace(*call, space);
    EACH(call, vouched) replace(*call, operand(*call, 0));
    place_elements(nam, space);
    link_library(nam->module, nam->library);
}
