/* What a region does with its local variables, and whether its threads can meet in one; see openmp.h. */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "openmp/openmp.h"

#include <string.h>

bool is_bookkeeping(Value call) {
    Intrinsic which = intrinsic_of(call);
    return which && which != INTRINSIC_OMP_RUN_TASK && which != INTRINSIC_OMP_RUN_TASKLOOP &&
           which != INTRINSIC_OMP_MAKE_TASK && which != INTRINSIC_OMP_ALLOCATE;
}

bool is_local(Value pointer) {
    Derivation from = derivation_of(pointer);
    EACH(root, from.roots)
        if (!LLVMIsAAllocaInst(*root)) return false;
    return true;
}

static void follow(Value pointer, VariableUses *uses, Map *seen) {
    EACH_USER(user, pointer) {
        PUSH(uses->users, user);
        LLVMOpcode opcode = opcode_of(user);
        if (opcode == LLVMGetElementPtr || opcode == LLVMPHI || opcode == LLVMSelect) {
            uses->escapes |= derivation_of(user).roots.count != 1;
            if (set_add(seen, user)) follow(user, uses, seen);
        } else if (opcode == LLVMStore || is_memory_intrinsic(user)) {
            uses->escapes |= opcode == LLVMStore && operand(user, 0) == pointer;
            if (operand(user, opcode == LLVMStore) == pointer) PUSH(uses->writers, user);
        } else if (opcode != LLVMLoad && opcode != LLVMICmp && !is_bookkeeping(user)) {
            uses->escapes = true;
            PUSH(uses->writers, user);
        }
    }
}

VariableUses uses_of_variable(Value variable) {
    VariableUses uses = {0};
    follow(variable, &uses, &(Map){0});
    return uses;
}

/* ---- Writes ---- */

static bool leads_into(Value pointer, Value variable) {
    Derivation from = is_pointer(type_of(pointer)) ? derivation_of(pointer) : (Derivation){0};
    EACH(root, from.roots)
        if (*root == variable) return true;
    return false;
}

static bool stores_address(Value user, Value variable) {
    return LLVMIsAStoreInst(user) && leads_into(operand(user, 0), variable);
}

static bool may_write(Value user, Value variable, Map *seen);

static bool writes_through(Value parameter, Map *seen) {
    VariableUses uses = set_add(seen, parameter) ? uses_of_variable(parameter) : (VariableUses){0};
    EACH(user, uses.users)
        if (stores_address(*user, parameter)) return true;
    EACH(writer, uses.writers)
        if (may_write(*writer, parameter, seen)) return true;
    return false;
}

/* Of one of VariableUses.writers. */
static bool may_write(Value user, Value variable, Map *seen) {
    Value callee = defined_callee(user);
    for (unsigned i = 0; callee && i < LLVMGetNumArgOperands(user); i++) {
        if (!leads_into(operand(user, i), variable) || byval_type(user, i)) continue;
        if (i >= LLVMCountParams(callee) || writes_through(LLVMGetParam(callee, i), seen)) return true;
    }
    return !callee;
}

ValueList writers_of(Value variable) {
    VariableUses uses = uses_of_variable(variable);
    ValueList found = {0};
    EACH(writer, uses.writers)
        if (may_write(*writer, variable, &(Map){0})) PUSH(found, *writer);
    /* Any access may go through an address that was stored. */
    EACH(user, uses.users)
        if (stores_address(*user, variable)) PUSH(found, *user);
    return found;
}

ValueList initial_writes(Value variable) {
    Type element = LLVMGetAllocatedType(variable);
    while (is_array(element)) element = LLVMGetElementType(element);
    VariableUses uses = uses_of_variable(variable);
    Map writers = {0};
    EACH(writer, uses.writers) set_add(&writers, *writer);
    ValueList found = {0};
    uint64_t bytes = 0;
    EACH_IN_FUNCTION(each, function_of(variable)) {
        if (bytes >= size_of(element)) break;
        if (!set_has(&writers, each) || opcode_of(each) == LLVMPtrToInt) continue;
        PUSH(found, each);
        bytes += size_of(LLVMIsAStoreInst(each) ? accessed_type(each) : element);
    }
    return found;
}

/* ---- Reads ---- */

static bool overwrites(Value instruction, Value load) {
    return LLVMIsAStoreInst(instruction) && address_of(instruction) == address_of(load) &&
           size_of(accessed_type(instruction)) >= size_of(type_of(load));
}

static bool reads_across(Value load, Boundary *is_boundary, const void *of) {
    ValueList pending = {0};
    Map seen = {0};
    PUSH(pending, LLVMGetPreviousInstruction(load) ?: load);
    while (pending.count) {
        Value at = POP(pending);
        Block block = block_of(at);
        for (; at && !overwrites(at, load); at = LLVMGetPreviousInstruction(at))
            if (is_boundary(of, at)) return true;
        if (at) continue;
        EACH_USER(branch, LLVMBasicBlockAsValue(block))
            if (LLVMIsATerminatorInst(branch) && set_add(&seen, branch)) PUSH(pending, branch);
    }
    return false;
}

bool is_read_across(Value variable, Boundary *is_boundary, const void *of) {
    VariableUses uses = uses_of_variable(variable);
    EACH(user, uses.users) {
        if (is_atomic_access(*user) || (is_memory_copy(*user) && leads_into(operand(*user, 1), variable))) return true;
        if (LLVMIsALoadInst(*user) && reads_across(*user, is_boundary, of)) return true;
    }
    return uses.escapes;
}

/* ---- Synchronisation ---- */

bool takes_lock(Value call) {
    static const char *const names[] = {"omp_set_lock", "omp_set_nest_lock", "omp_test_lock", "omp_test_nest_lock"};
    return ANY_OF(equal, callee_name(call), names);
}

bool orders_threads(Value instruction) {
    return (is_atomic_access(instruction) && !is_relaxed(instruction)) || takes_lock(instruction) ||
           is_call_to(instruction, INTRINSIC_OMP_BARRIER) || equal(callee_name(instruction), "__kmpc_flush");
}

bool synchronizes_threads(Module module) {
    EACH_IN_MODULE(each, module)
        if (is_atomic_access(each) || orders_threads(each)) return true;
    return false;
}
