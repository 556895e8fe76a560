/* lower_dynamic_frames: objects whose size is not fixed move to the cell's stack.
 *
 *     p = alloca(n); ... return;   =>   p = top; if (n > limit - top) fail; top += n; ... top = <on entry>; return; */
#include "transform/stack.h"

#include "ir/build.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

static Value top_variable(const Kernel *nam) { return cell_variable(nam->module, "nam.stack_top", pointer_type); }
static Value limit_variable(const Kernel *nam) { return cell_variable(nam->module, "nam.stack_limit", i64); }

Value build_stack_top(Kernel *nam) { return ir_load(pointer_type, top_variable(nam), 0); }
void set_stack_top(Kernel *nam, Value top) { ir_store(top, top_variable(nam), 0); }
void set_stack_limit(Kernel *nam, Value limit) { ir_store(limit, limit_variable(nam), 0); }

Value move_along_stack(Value pointer, Value bytes) {
    Value moved = ir_offset(pointer, bytes);
    set_flag(moved, STACK_MOVE);
    return moved;
}

Value overflow_site(Kernel *nam, Value instruction) {
    nam->flags |= NAM_GROWS_STACK;
    return add_fault_site(nam, instruction, NAM_ERROR_STACK_OVERFLOW, STACK_OVERFLOW_TEXT);
}

Value push_frame(Kernel *nam, Value instruction, Value bytes, Value site) {
    insert_before(instruction);
    Value top = build_stack_top(nam);
    Value next = move_along_stack(top, ir_and(ir_add(bytes, ir_i64(STACK_STEP - 1)), ir_i64(-STACK_STEP)));
    split_unless(ir_compare(LLVMIntULE, ir_to_bits(next), ir_load(i64, limit_variable(nam), 0)), instruction);
    build_failure(site);
    insert_before(instruction);
    set_stack_top(nam, next);
    return top;
}

static void move_object(Kernel *nam, Value object, Value before, Value site) {
    insert_before(before);
    /* Clamping the count keeps the product from wrapping, and such a count still overflows any stack. */
    Value count = ir_resize(operand(object, 0), i64), most = ir_i64(UINT32_MAX);
    count = ir_select(ir_compare(LLVMIntULT, count, most), count, most);
    int64_t align = LLVMGetAlignment(object), slack = MAX(align - STACK_STEP, 0);
    Value bytes = ir_add(ir_mul(count, ir_i64((int64_t)size_of(LLVMGetAllocatedType(object)))), ir_i64(slack));
    int64_t size;
    if (!integer_constant(bytes, &size) || size > STACK_STEP) nam->has_long_stack_objects = true;
    Value start = push_frame(nam, before, bytes, site);
    if (slack) start = ir_offset(start, ir_and(ir_sub(ir_i64(0), ir_to_bits(start)), ir_i64(align - 1)));
    replace(object, start);
}

void pop_frames_at_returns(Kernel *nam, Value function, Value top) {
    EACH_IN_FUNCTION(exit, function) {
        if (!LLVMIsAReturnInst(exit) || function == entry_of(nam)) continue;
        insert_before(exit);
        set_stack_top(nam, top);
    }
}

void move_frame_to_stack(Kernel *nam, Value function, Value site) {
    hoist_static_allocas(function);
    ValueList fixed = {0}, dynamic = {0};
    EACH_IN_FUNCTION(object, function) {
        if (LLVMIsAAllocaInst(object) && !is_static_alloca(object)) PUSH(dynamic, object);
        if (site && is_static_alloca(object)) PUSH(fixed, object);
    }
    if (!fixed.count && !dynamic.count) return;

    Value on_entry = build_stack_top(nam), body = LLVMGetNextInstruction(on_entry);
    EACH(object, fixed) move_object(nam, *object, body, site);
    EACH(object, dynamic) move_object(nam, *object, *object, overflow_site(nam, *object));
    pop_frames_at_returns(nam, function, on_entry);
}

void lower_dynamic_frames(Kernel *nam) {
    EACH_FUNCTION(function, nam->module)
        if (!LLVMIsDeclaration(function)) move_frame_to_stack(nam, function, NULL);
    EACH_IN_MODULE(call, nam->module) {
        bool saves = is_llvm_intrinsic(call, "stacksave"), grows = nam->flags & NAM_GROWS_STACK;
        if (!saves && !is_llvm_intrinsic(call, "stackrestore")) continue;
        insert_before(call);
        if (!saves && grows) set_stack_top(nam, operand(call, 0));
        replace(call, grows && saves ? build_stack_top(nam) : LLVMConstNull(pointer_type));
    }
}
