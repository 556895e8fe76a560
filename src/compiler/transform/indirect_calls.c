/* Defunctionalisation: the address of a function becomes a number, and a call through a pointer becomes a switch over
 * the functions that fit it. The optimiser folds the switch where the pointer is known.
 *
 *     p = f; ... p(x)   =>   p = 17; ... switch (p) { case 17: f(x); break; case 42: g(x); break; default: fail(); }
 *
 * If pointers to functions may pass between the nam and the host, a function's number is its address on the host. That
 * is known only at run time, so it is sent like a global, and the switch becomes a chain of tests:
 *
 *     p = f; ... p(x)   =>   p = &f; ... if (p == &f) f(x); else if (p == &g) g(x); else fail();
 *
 * A function may fit a call and never be called. So code that only such calls lead to gets SPECULATIVE_FLAG, and what
 * would be a compile error there is a fault. */
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/callbacks.h"
#include "transform/globals.h"

#include <string.h>

typedef struct {
    Value function;
    Value number; /* an i32, or the global that stands for the host's address */
    bool is_taken_on_device;
} Callee;

typedef LIST(Callee) CalleeList;

/* Another nam of the file may store such an address, so extract_nam must keep them all. */
void list_callees(Kernel *file) {
    EACH_FUNCTION(function, file->module)
        if (has_address_taken(function)) add_marker(function, CALLEE_MARKER);
}

uint32_t likely_number_of(Value function) {
    return (uint32_t)hash_bytes(HASH_START, name_of(function), strlen(name_of(function)));
}

static Value number_of(Value function, Map *taken) {
    uint32_t hash = likely_number_of(function);
    while (!hash || !set_add(taken, ir_i32(hash))) hash++;
    return ir_i32(hash);
}

/* bind_globals replaces this global by the address that it is sent for. */
static Value host_address_of(Kernel *nam, Value marker) {
    GlobalVariable variable = origin_of_global(marker);
    Value global = LLVMAddGlobal(nam->module, i64, format("nam.address.%s", name_of(LLVMGetInitializer(marker))));
    LLVMSetGlobalConstant(global, true);
    variable.symbol = format("%s", name_of(global));
    variable.is_sent = variable.is_constant = variable.has_slots = true;
    PUSH(nam->globals, variable);
    return global;
}

static CalleeList take_markers(Kernel *nam, bool is_open) {
    CalleeList callees = {0};
    Map indices = {0}, taken = {0};
    EACH_GLOBAL(marker, nam->module) {
        if (!is_marker(marker)) continue;
        bool is_hosts = starts_with(name_of(marker), HOST_CALLEE_MARKER);
        Value function = LLVMIsAFunction(LLVMGetInitializer(marker));
        if (function && (is_open || !is_hosts)) {
            MapValue *index = map_at(&indices, function);
            if (!index->number || !callees.count) {
                PUSH(callees, {.function = function});
                index->number = callees.count;
            }
            Callee *callee = &callees.at[index->number - 1];
            callee->is_taken_on_device |= !is_hosts;
            if (is_hosts && !callee->number) callee->number = host_address_of(nam, marker);
        }
        LLVMDeleteGlobal(marker);
    }
    EACH(callee, callees) callee->number = callee->number ?: number_of(callee->function, &taken);
    return callees;
}

static Value address_of_callee(Callee callee) {
    return LLVMIsAConstantInt(callee.number) ? LLVMConstIntToPtr(ir_resize(callee.number, i64), pointer_type)
                                             : callee.number;
}

static void replace_address(Callee callee) {
    ValueList calls = direct_calls(callee.function);
    LLVMReplaceAllUsesWith(callee.function, address_of_callee(callee));
    /* Promoting a variable may have made a call direct, though it has another type. */
    EACH(call, calls)
        if (LLVMGetCalledFunctionType(*call) == LLVMGlobalGetValueType(callee.function) ||
            LLVMIsDeclaration(callee.function))
            LLVMSetOperand(*call, operand_count(*call) - 1, callee.function);
}

static bool has_type_of(Value function, Value call) {
    Type type = LLVMGlobalGetValueType(function);
    return type == LLVMGetCalledFunctionType(call) || type == prototype_implied_by(call);
}

/* C allows only the functions of the call's own type. Those that the ABI allows count only if device code takes the
 * address of none. */
static CalleeList targets_for(Value call, CalleeList all) {
    CalleeList targets = {0};
    bool has_exact = false;
    EACH(each, all) {
        if (!has_type_of(each->function, call)) continue;
        PUSH(targets, *each);
        has_exact |= each->is_taken_on_device;
    }
    EACH(each, all) {
        bool is_loose = !has_type_of(each->function, call);
        bool is_named = LLVMGetCalledValue(call) == address_of_callee(*each);
        if (is_loose && (is_named || (!has_exact && each->is_taken_on_device)) && can_take_call(each->function, call))
            PUSH(targets, *each);
    }
    return targets;
}

/* Ends the current block. The numbers go in a switch, before which the host's addresses are tested one by one. */
static void build_choice(Value pointer, CalleeList targets, const Block *arms, Block no_match) {
    for (size_t i = 0; i < targets.count; i++) {
        if (LLVMIsAConstantInt(targets.at[i].number)) continue;
        Block next = block_before(no_match);
        LLVMBuildCondBr(builder(), ir_compare(LLVMIntEQ, pointer, targets.at[i].number), arms[i], next);
        insert_at_end(next);
    }
    Value choice = LLVMBuildSwitch(builder(), ir_cast(LLVMPtrToInt, pointer, i32), no_match, (unsigned)targets.count);
    for (size_t i = 0; i < targets.count; i++)
        if (LLVMIsAConstantInt(targets.at[i].number)) LLVMAddCase(choice, targets.at[i].number, arms[i]);
}

static void lower_call(Value call, CalleeList targets, bool is_open) {
    Block join = split_before(call), start = LLVMGetInsertBlock(builder()), no_match = block_before(join);
    insert_at_end(no_match);
    ir_call_to(INTRINSIC_BAD_CALL, NO_VALUES);
    LLVMBuildUnreachable(builder());

    insert_before(call);
    bool has_result = type_of(call) != void_type && targets.count;
    Value result = has_result ? ir_phi(type_of(call)) : LLVMGetPoison(type_of(call) == void_type ? i1 : type_of(call));
    Block *arms = NEW_ARRAY(Block, targets.count);
    for (size_t i = 0; i < targets.count; i++) {
        insert_at_end(arms[i] = block_before(join));
        Value direct = ir_call_instead(targets.at[i].function, call);
        ir_jump(join);
        if (has_result) add_incoming(result, direct, arms[i]);
        if (is_open || targets.count > 1)
            EACH_INSTRUCTION(each, arms[i]) set_flag(each, SPECULATIVE_FLAG);
    }
    insert_at_end(start);
    build_choice(LLVMGetCalledValue(call), targets, arms, no_match);
    replace(call, result);
}

static void flag_speculative_functions(const Kernel *nam) {
    Map certain = {0};
    ValueList pending = {0};
    PUSH(pending, entry_of(nam));
    while (pending.count) {
        Value function = POP(pending);
        if (!set_add(&certain, function)) continue;
        EACH_IN_FUNCTION(call, function)
            if (callee_of(call) && !has_flag(call, SPECULATIVE_FLAG)) PUSH(pending, callee_of(call));
    }
    EACH_IN_MODULE(instruction, nam->module)
        if (!set_has(&certain, function_of(instruction))) set_flag(instruction, SPECULATIVE_FLAG);
}

void lower_indirect_calls(Kernel *nam) {
    bool is_open = may_exchange_functions(nam, reached_constants(VALUES(entry_of(nam))));
    if (is_open) add_attribute(entry_of(nam), DEPENDS_ON_LINK_MARK);
    bool has_markers = false, has_calls = false;
    EACH_GLOBAL(global, nam->module) has_markers |= is_marker(global);
    CalleeList callees = take_markers(nam, is_open);
    EACH(each, callees) replace_address(*each);
    EACH_IN_MODULE(call, nam->module) {
        if (!is_indirect_call(call)) continue;
        lower_call(call, targets_for(call, callees), is_open);
        has_calls = true;
    }
    if (has_markers) run_llvm(nam->module, "globaldce");
    if (has_calls) flag_speculative_functions(nam);
}
