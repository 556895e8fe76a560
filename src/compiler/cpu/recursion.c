/* Recursion with the processor's own calls. Each function on the way takes the room that is left of the cell's
 * nam_options.stack_bytes, so a cell overflows at the same depth in every executor. The thread's real stack is far
 * larger than that, but only the code generator knows what a frame takes, so it is checked too.
 *
 *     f(x) { ... f(y) ... }   =>   f(x, room) { ... if (room < cost || sp < floor) fail; f(y, room - cost) ... } */
#include "cpu/executor.h"

#include "analysis/calls.h"
#include "ir/build.h"
#include "transform/fault_sites.h"
#include "transform/stack.h"

#include <llvm-c/DebugInfo.h>
#include <nam/error.h>

uint64_t object_bytes(Value function) {
    uint64_t bytes = 0;
    EACH_IN_FUNCTION(object, function)
        if (is_static_alloca(object)) bytes += object_size(object);
    return bytes;
}

static Map recursive_functions(const CallGraph *calls) {
    Map cycles = {0};
    EACH(group, calls->bottom_up)
        for (size_t i = 0; is_cycle(&calls->graph, *group) && i < group->count; i++)
            set_add(&cycles, calls->functions.at[group->at[i]]);
    return cycles;
}

ValueList functions_reaching_recursion(Module module) {
    CallGraph calls = call_graph_of(module);
    ValueList found = {0};
    Map members = {0};
    EACH(group, calls.bottom_up) {
        bool reaches = is_cycle(&calls.graph, *group);
        EACH(callee, calls.graph.successors[group->at[0]]) reaches |= set_has(&members, calls.functions.at[*callee]);
        for (size_t i = 0; reaches && i < group->count; i++) {
            set_add(&members, calls.functions.at[group->at[i]]);
            PUSH(found, calls.functions.at[group->at[i]]);
        }
    }
    return found;
}

/* A gang can be suspended only in its entry. The objects of a checked nam have shadows on the cell's stack. */
bool can_recurse_natively(const Kernel *nam) {
    CallGraph calls = call_graph_of(nam->module);
    Map cycles = recursive_functions(&calls), collective = functions_reaching(nam->module, is_collective);
    EACH(function, calls.functions)
        if (set_has(&cycles, *function) &&
            (set_has(&collective, *function) || object_bytes(*function) > LARGEST_ON_STACK))
            return false;
    return cycles.count && !(nam->flags & NAM_IS_CHECKED);
}

static Value add_room_parameter(Value function) {
    unsigned count = LLVMCountParams(function), convention = LLVMGetFunctionCallConv(function);
    Type *types = NEW_ARRAY(Type, count + 1);
    LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
    types[count] = i64;
    Value retyped = retype_function(function, LLVMFunctionType(return_type(function), types, count + 1, false));
    LLVMSetFunctionCallConv(retyped, convention);
    return retyped;
}

/* The bytes of the thread's stack that are left, as a function starts. */
static Value spare_bytes_in(Value function, Map *known) {
    MapValue *spare = map_at(known, function);
    if (spare->pointer) return spare->pointer;
    hoist_static_allocas(function);
    Value pointer = ir_to_bits(ir_llvm_intrinsic("stacksave", pointer_type, NO_VALUES));
    return spare->pointer = ir_sub(pointer, row_number(offsetof(nam_row, stack_floor)));
}

/* Returns the room that is left for the callee. */
static Value charge_for(Kernel *nam, Value call, Value room, Value spare) {
    Value left = ir_sub(room, ir_i64(STACK_STEP + (int64_t)round_up(object_bytes(callee_of(call)), STACK_STEP)));
    Value site = add_fault_site(nam, call, NAM_ERROR_STACK_OVERFLOW, STACK_OVERFLOW_TEXT);
    split_unless(ir_not(ir_is_negative(ir_or(left, spare))), call);
    build_failure(site);
    insert_before(call);
    return left;
}

void bound_recursion(Kernel *nam) {
    ValueList functions = functions_reaching_recursion(nam->module), calls = {0};
    EACH(function, functions) {
        if (*function == entry_of(nam)) continue;
        ValueList own = direct_calls(*function);
        EACH(call, own) PUSH(calls, *call);
    }
    CallGraph graph = call_graph_of(nam->module);
    Map cycles = recursive_functions(&graph), charged = {0}, spares = {0};
    EACH(call, calls)
        if (set_has(&cycles, callee_of(*call))) set_add(&charged, *call);
    EACH(function, functions)
        if (*function != entry_of(nam)) add_room_parameter(*function);
    EACH(call, calls) {
        Value caller = function_of(*call), spare = set_has(&charged, *call) ? spare_bytes_in(caller, &spares) : NULL;
        insert_before(*call);
        Value room = caller == entry_of(nam) ? row_number(offsetof(nam_row, stack_bytes)) : LLVMGetLastParam(caller);
        ValueList arguments = arguments_of(*call);
        PUSH(arguments, spare ? charge_for(nam, *call, room, spare) : room);
        replace(*call, ir_call(callee_of(*call), arguments));
    }
    executor_of(nam)->info.flags |= NAM_EXECUTOR_RECURSES;
    LLVMStripModuleDebugInfo(nam->module);
}
