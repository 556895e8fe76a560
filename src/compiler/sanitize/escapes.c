/* Escape markers, which keep the optimiser from deleting an out-of-bounds access before check_accesses has seen it.
 *
 *     int a[4]; a[i] = 0;    =>    int a[4]; nam.escape(a); a[i] = 0;
 *
 * A local that may be accessed out of bounds is marked, so that sroa leaves it in memory, and the others are promoted.
 * A global that the program's own code uses is marked externally_initialized, so that the inliner folds no load of it.
 */
#include "sanitize/sanitize.h"

#include "analysis/address.h"
#include "ir/constants.h"
#include "ir/llvm_passes.h"

/* The bytes that an instruction accesses through the pointer; UINT64_MAX if it may do anything else with it. */
static uint64_t bytes_accessed(Value user, Value pointer) {
    if (is_access(user)) {
        for (unsigned i = 0; i < operand_count(user); i++)
            if (operand(user, i) == pointer && i != address_index(user)) return UINT64_MAX;
        return stored_size(accessed_type(user));
    }
    int64_t length;
    return is_memory_intrinsic(user) && integer_constant(operand(user, 2), &length) ? (uint64_t)length : UINT64_MAX;
}

static bool stays_inside(Value pointer, uint64_t offset, uint64_t size) {
    EACH_USER(user, pointer) {
        if (opcode_of(user) == LLVMGetElementPtr) {
            AddressSum step = sum_of_step(user);
            if (step.terms.count || !stays_inside(user, offset + (uint64_t)step.offset, size)) return false;
        } else if (offset > size || bytes_accessed(user, pointer) > size - offset) {
            return false;
        }
    }
    return true;
}

static void remove_escape_markers(Module module) {
    EACH_IN_MODULE(call, module)
        if (is_call_to(call, INTRINSIC_ESCAPE) || is_llvm_intrinsic(call, "lifetime")) replace(call, NULL);
}

static void promote_safe_locals(Module module) {
    remove_escape_markers(module);
    EACH_IN_MODULE(object, module) {
        if (!LLVMIsAAllocaInst(object)) continue;
        int64_t count;
        if (integer_constant(operand(object, 0), &count) &&
            stays_inside(object, 0, size_of(LLVMGetAllocatedType(object)) * (uint64_t)count))
            continue;
        insert_after(object);
        ir_call_to(INTRINSIC_ESCAPE, VALUES(object));
    }
    run_llvm(module, "function(sroa)");
}

void mark_escapes(Kernel *nam) {
    Map seen = {0};
    ValueList globals = {0};
    EACH_FUNCTION(function, nam->module) {
        if (is_library(function)) continue;
        EACH_IN_FUNCTION(instruction, function)
            for (unsigned i = 0; i < operand_count(instruction); i++)
                if (LLVMIsAConstant(operand(instruction, i)))
                    find_globals(operand(instruction, i), true, &seen, &globals);
    }
    EACH(global, globals) LLVMSetExternallyInitialized(*global, !LLVMIsDeclaration(*global));
    promote_safe_locals(nam->module);
}

/* Inlining shows more objects to be safe, and so does promoting one that held the address of another. Globals stay
 * marked until check_accesses. */
void unmark_escapes(Kernel *nam) {
    for (int round = 0; round < 2; round++) promote_safe_locals(nam->module);
    remove_escape_markers(nam->module);
}
