/* Lowers setjmp and longjmp to error propagation, as Emscripten does. longjmp notes where it is going and returns, and
 * so does each of its callers, up to the activation that the jmp_buf names. That one branches back to its setjmp.
 *
 *     x = setjmp(b);    =>    *b = (frame, 1); x = 0; 1:
 *     longjmp(b, v);    =>    target = *b; value = v; goto unwind;
 *     f();              =>    f(); if (value) goto unwind;
 *                             unwind: if (target.frame != frame) return; x = value; value = 0; goto target.site;
 *
 * Where no caller can have a setjmp, `return` is a fault at once, so that the code after it stays uniform.
 * Local variables are still in memory here, so all of them keep their latest values, volatile or not. */
#include "analysis/calls.h"
#include "ir/build.h"
#include "kernel/kernel.h"
#include "transform/callbacks.h"
#include "transform/live_values.h"

/* In a jmp_buf, the number of an activation is followed by that of a setjmp in it. */
enum { SITE_OFFSET = 8 };

typedef struct {
    Value value, frame, site; /* of the jump under way; the value is 0 if there is none */
    Value last_frame;
    Map jumping; /* the set of functions that may return with a jump under way */
    Map guarded; /* the set of functions that may run under another activation's setjmp */
    bool may_jump_indirectly;
} Jumps;

static bool is_set_jump(Value function) {
    static const char *const names[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"};
    return LLVMIsDeclaration(function) && ANY_OF(equal, name_of(function), names) && LLVMCountParams(function) &&
           return_type(function) == i32;
}

static bool is_long_jump(Value function) {
    static const char *const names[] = {"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"};
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && ANY_OF(equal, name_of(function), names) &&
           LLVMGlobalGetValueType(function) == LLVMFunctionType(void_type, (Type[]){pointer_type, i32}, 2, false);
}

static Value add_thread_local(Module module, const char *name, Type type) {
    Value variable = LLVMAddGlobal(module, type, name);
    LLVMSetInitializer(variable, LLVMConstNull(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetThreadLocal(variable, true);
    return variable;
}

/* It gets a body, since libraries such as libpng call it through a pointer. */
static void define_long_jump(const Jumps *j, Value function) {
    Value buffer = LLVMGetParam(function, 0), value = LLVMGetParam(function, 1);
    LLVMGlobalClearMetadata(function);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, LIBRARY_MARK);
    insert_at_end(append_block(function));
    ir_store(ir_load(i64, buffer, 0), j->frame, 0);
    ir_store(ir_load(i32, ir_offset_by(buffer, SITE_OFFSET), 0), j->site, 0);
    ir_store(ir_select(ir_is_zero(value), ir_i32(1), value), j->value, 0);
    LLVMBuildRetVoid(builder());
}

static bool may_jump(const Jumps *j, Value call) {
    if (!LLVMIsACallInst(call) || LLVMIsAInlineAsm(LLVMGetCalledValue(call))) return false;
    return callee_of(call) ? set_has(&j->jumping, callee_of(call)) : j->may_jump_indirectly;
}

/* Unlike has_address_taken, this counts the host's pointers. */
static bool may_be_pointed_at(Value function) {
    size_t uses = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) uses++;
    return uses != direct_calls(function).count;
}

static void add_jumping(Jumps *j, Value function, ValueList *pending) {
    if (set_add(&j->jumping, function)) PUSH(*pending, function);
}

/* Once the address of a function that may jump is taken, any call through a pointer may jump. */
static void add_callers(Jumps *j, Module module, ValueList pending) {
    while (pending.count) {
        Value function = POP(pending);
        ValueList calls = direct_calls(function);
        EACH(call, calls) add_jumping(j, function_of(*call), &pending);
        if (j->may_jump_indirectly || !may_be_pointed_at(function)) continue;
        j->may_jump_indirectly = true;
        EACH_IN_MODULE(call, module)
            if (may_jump(j, call)) add_jumping(j, function_of(call), &pending);
    }
}

/* `pending` starts as the functions with a setjmp. */
static void find_guarded(Jumps *j, Module module, ValueList pending) {
    bool has_indirect_call = false;
    while (pending.count) {
        Value function = POP(pending);
        EACH_IN_FUNCTION(call, function) {
            if (callee_of(call) && set_add(&j->guarded, callee_of(call))) PUSH(pending, callee_of(call));
            if (has_indirect_call || !(has_indirect_call = is_indirect_call(call))) continue;
            EACH_FUNCTION(callee, module)
                if (may_be_pointed_at(callee) && set_add(&j->guarded, callee)) PUSH(pending, callee);
        }
    }
}

/* The function now returns where it did not, with no result, and writes the cell's variables. */
static void drop_promises(Value function_or_call) {
    static const char *const of_function[] = {"noreturn", "memory", "speculatable"};
    static const char *const of_result[] = {"noundef", "nonnull", "range", "dereferenceable"};
    for (size_t i = 0; i < COUNT_OF(of_function); i++)
        remove_attribute(function_or_call, LLVMAttributeFunctionIndex, of_function[i]);
    for (size_t i = 0; i < COUNT_OF(of_result); i++) remove_attribute(function_or_call, 0, of_result[i]);
}

static Block build_way_out(const Jumps *j, Value function) {
    Block out = append_block(function);
    insert_at_end(out);
    if (!set_has(&j->guarded, function)) {
        ir_call_to(INTRINSIC_BAD_JUMP, NO_VALUES);
        LLVMBuildUnreachable(builder());
    } else if (return_type(function) == void_type) {
        LLVMBuildRetVoid(builder());
    } else {
        LLVMBuildRet(builder(), LLVMConstNull(return_type(function)));
    }
    return out;
}

/* A jump may enter a scope that has ended. Returns whether the function has objects of variable size. */
static bool prepare_objects(Value function) {
    bool grows = false;
    EACH_IN_FUNCTION(instruction, function) {
        grows |= LLVMIsAAllocaInst(instruction) && !is_static_alloca(instruction);
        if (is_llvm_intrinsic(instruction, "lifetime")) replace(instruction, NULL);
    }
    return grows;
}

/* `jump` leads to the block that the call opens. Returns the block in which a longjmp lands. */
static Block lower_set_jump(const Jumps *j, Value call, Value jump, Value frame, Value site, bool grows) {
    Block resume = block_of(call), landing = block_before(resume);
    insert_before(jump);
    Value result = ir_variable(i32), top = grows ? ir_variable(pointer_type) : NULL;
    ir_store(frame, operand(call, 0), 0);
    ir_store(site, ir_offset_by(operand(call, 0), SITE_OFFSET), 0);
    ir_store(ir_i32(0), result, 0);
    if (top) ir_store(ir_llvm_intrinsic("stacksave", pointer_type, NO_VALUES), top, 0);

    insert_at_end(landing);
    ir_store(ir_load(i32, j->value, 0), result, 0);
    ir_store(ir_i32(0), j->value, 0);
    if (top) ir_llvm_intrinsic("stackrestore", pointer_type, VALUES(ir_load(pointer_type, top, 0)));
    ir_jump(resume);
    insert_before(call);
    replace(call, ir_load(i32, result, 0));
    return landing;
}

/* Returns the block that catches this activation's jumps, and leaves by `out` with the others. */
static Block lower_set_jumps(const Jumps *j, Value function, ValueList calls, Block out) {
    bool grows = prepare_objects(function);
    hoist_static_allocas(function);
    Value frame = ir_add(ir_load(i64, j->last_frame, 0), ir_i64(1));
    ir_store(frame, j->last_frame, 0);
    Block catch = block_before(out);
    insert_at_end(catch);
    Value site =
        ir_select(ir_compare(LLVMIntEQ, ir_load(i64, j->frame, 0), frame), ir_load(i32, j->site, 0), ir_i32(0));
    Value choice = LLVMBuildSwitch(builder(), site, out, (unsigned)calls.count);

    ValueList jumps = split_at_calls(function, calls);
    BlockList landings = {0};
    for (size_t i = 0; i < calls.count; i++)
        PUSH(landings, lower_set_jump(j, calls.at[i], jumps.at[i], frame, ir_i32((int64_t)i + 1), grows));
    demote_live_values(function, jumps);
    for (size_t i = 0; i < calls.count; i++) LLVMAddCase(choice, ir_i32((int64_t)i + 1), landings.at[i]);
    return catch;
}

static void lower_function(const Jumps *j, Value function) {
    ValueList sets = {0}, calls = {0};
    EACH_IN_FUNCTION(call, function) {
        if (callee_of(call) && is_set_jump(callee_of(call))) PUSH(sets, call);
        if (may_jump(j, call)) PUSH(calls, call);
    }
    if (!sets.count && !calls.count) return;
    Block unwind = build_way_out(j, function);
    if (sets.count) unwind = lower_set_jumps(j, function, sets, unwind);
    EACH(call, calls) {
        drop_promises(*call);
        LLVMSetTailCall(*call, false);
        Block rest = split_before(LLVMGetNextInstruction(*call));
        ir_branch(ir_is_nonzero(ir_load(i32, j->value, 0)), unwind, rest);
    }
}

void lower_long_jumps(Kernel *file) {
    Module module = file->module;
    ValueList long_jumps = {0}, catchers = {0};
    EACH_FUNCTION(function, module) {
        if (is_long_jump(function)) PUSH(long_jumps, function);
        ValueList sets = is_set_jump(function) ? direct_calls(function) : NO_VALUES;
        EACH(call, sets) PUSH(catchers, function_of(*call));
    }
    if (!long_jumps.count && !catchers.count) return;
    Jumps j = {add_thread_local(module, "nam.jump_value", i32), add_thread_local(module, "nam.jump_frame", i64),
               add_thread_local(module, "nam.jump_site", i32),
               .last_frame = add_thread_local(module, "nam.last_frame", i64)};
    EACH(function, long_jumps) {
        define_long_jump(&j, *function);
        set_add(&j.jumping, *function);
    }
    add_callers(&j, module, long_jumps);
    find_guarded(&j, module, catchers);
    EACH_FUNCTION(function, module) {
        if (set_has(&j.jumping, function)) drop_promises(function);
        if (!LLVMIsDeclaration(function)) lower_function(&j, function);
    }
}
