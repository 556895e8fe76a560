/* Defunctionalisation: the address of a function becomes a number, and a call through a pointer becomes a switch over
 * the functions that fit it. The optimiser folds the switch where the pointer is known.
 *
 *     p = f; ... p(x)   =>   p = 17; ... switch (p) { case 17: f(x); break; case 42: g(x); break; default: fail(); } */
#include "ir/build.h"
#include "kernel/kernel.h"

#include <string.h>

typedef struct {
    Value function, number;
} Callee;

typedef LIST(Callee) CalleeList;

static bool has_address_taken(Value function) {
    EACH_USER(user, function) {
        if (callee_of(user) != function) return true;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(user); i++)
            if (operand(user, i) == function) return true;
    }
    return false;
}

/* A hash of the name. So a pointer that another file's nam has stored either calls the right function, or faults. */
static Value number_of(Value function, Map *taken) {
    uint32_t hash = (uint32_t)hash_bytes(HASH_START, name_of(function), strlen(name_of(function)));
    while (!hash || !set_add(taken, ir_i32(hash))) hash++;
    return ir_i32(hash);
}

static void replace_address(Callee callee) {
    ValueList calls = direct_calls(callee.function);
    LLVMReplaceAllUsesWith(callee.function, LLVMConstIntToPtr(ir_resize(callee.number, i64), pointer_type));
    EACH(call, calls) LLVMSetOperand(*call, operand_count(*call) - 1, callee.function);
}

/* C allows only the functions of the call's own type. Those that the ABI allows count only if there is none. */
static CalleeList targets_for(Value call, CalleeList all) {
    CalleeList exact = {0}, loose = {0};
    EACH(each, all) {
        if (LLVMGlobalGetValueType(each->function) == LLVMGetCalledFunctionType(call))
            PUSH(exact, *each);
        else if (can_take_call(each->function, call))
            PUSH(loose, *each);
    }
    return exact.count ? exact : loose;
}

static void lower_call(Value call, CalleeList targets) {
    Block join = split_before(call), no_match = block_before(join);
    Value number = ir_cast(LLVMPtrToInt, LLVMGetCalledValue(call), i32);
    Value choice = LLVMBuildSwitch(builder(), number, no_match, (unsigned)targets.count);
    insert_at_end(no_match);
    ir_call_to(INTRINSIC_BAD_CALL, NO_VALUES);
    LLVMBuildUnreachable(builder());

    insert_before(call);
    bool has_result = type_of(call) != void_type && targets.count;
    Value result = has_result ? ir_phi(type_of(call)) : LLVMGetPoison(type_of(call) == void_type ? i1 : type_of(call));
    EACH(each, targets) {
        Block arm = block_before(join);
        LLVMAddCase(choice, each->number, arm);
        insert_at_end(arm);
        Value direct = ir_call_instead(each->function, call);
        ir_jump(join);
        if (has_result) add_incoming(result, direct, arm);
    }
    replace(call, result);
}

void lower_indirect_calls(Kernel *nam) {
    CalleeList targets = {0};
    Map taken = {0};
    EACH_FUNCTION(function, nam->module)
        if (has_address_taken(function)) PUSH(targets, (Callee){function, number_of(function, &taken)});
    EACH(each, targets) replace_address(*each);
    EACH_IN_MODULE(call, nam->module)
        if (LLVMIsACallInst(call) && !callee_of(call) && !LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
            lower_call(call, targets_for(call, targets));
}
