/* Guards accesses that may be misaligned. C code often casts a byte pointer to a wider one, which the host forgives at
 * any address and a GPU does not. So where an address is not proven to be as aligned as its access claims:
 *
 *     load i32 p, align 4   =>   p % 4 ? (load i32 p, align 1) : (load i32 p, align 4)
 *
 * A parameter is as aligned as its arguments, and a call as its callee's results. A pointer read from memory is
 * trusted, unless the program stores or returns the address of a packed struct's member. So are a target region's
 * pointers, whose types are not known. */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "kernel/kernel.h"

static unsigned claimed_alignment(Value access) {
    return align_at(LLVMGetAlignment(access), (int64_t)align_of(lane_type(accessed_type(access))));
}

static void guard_access(Value access) {
    insert_before(access);
    Value low_bits = ir_cast(LLVMPtrToInt, address_of(access), i32);
    Value is_misaligned = ir_is_nonzero(ir_and(low_bits, ir_i32(claimed_alignment(access) - 1)));
    LLVMSetAlignment(access, claimed_alignment(access));
    LLVMSetAlignment(fork_instruction(access, is_misaligned), 1);
}

/* A memcpy that assumes less alignment is only slower, so it needs no test. */
static void limit_copy(const AlignmentRules *rules, const Map *alignments, Value copy) {
    for (unsigned i = 0; i < (is_memory_copy(copy) ? 2 : 1); i++) {
        unsigned proven = proven_alignment(rules, alignments, operand(copy, i));
        if (proven < MIN(8, parameter_align(copy, i))) LLVMSetInstrParamAlignment(copy, i + 1, proven);
    }
}

static bool holds_packed_struct(Type type) {
    if (is_array(type)) return holds_packed_struct(LLVMGetElementType(type));
    if (!is_struct(type)) return false;
    bool found = LLVMIsPackedStruct(type);
    for (unsigned i = 0; i < member_count(type) && !found; i++) found = holds_packed_struct(member_type(type, i));
    return found;
}

/* Whether a value is, or holds, a pointer into an object with a packed struct. `seen` ends cycles and repeats. */
static bool points_into_packed(Value value, Map *seen) {
    if (!set_add(seen, value)) return false;
    if (LLVMIsAGlobalVariable(value)) return holds_packed_struct(LLVMGlobalGetValueType(value));
    if (LLVMIsAAllocaInst(value)) return holds_packed_struct(LLVMGetAllocatedType(value));
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMGetElementPtr)
        return holds_packed_struct(LLVMGetGEPSourceElementType(value)) || points_into_packed(operand(value, 0), seen);
    bool found = false;
    if (opcode == LLVMPHI || opcode == LLVMSelect || LLVMIsAConstantArray(value) || LLVMIsAConstantStruct(value))
        for (unsigned i = 0; i < operand_count(value) && !found; i++)
            found = points_into_packed(operand(value, i), seen);
    if (LLVMIsAArgument(value)) {
        ValueList arguments = arguments_for(value);
        EACH(argument, arguments) found = found || points_into_packed(*argument, seen);
    }
    return found;
}

static bool packed_address_escapes(Module module) {
    Map seen = {0};
    EACH_GLOBAL(global, module)
        if (LLVMGetInitializer(global) && points_into_packed(LLVMGetInitializer(global), &seen)) return true;
    EACH_IN_MODULE(instruction, module) {
        bool escapes = LLVMIsAStoreInst(instruction) || (LLVMIsAReturnInst(instruction) && operand_count(instruction));
        if (escapes && is_pointer(type_of(operand(instruction, 0))) &&
            points_into_packed(operand(instruction, 0), &seen))
            return true;
    }
    return false;
}

/* Lowers what is known of the callees' parameters. Returns whether that changed any. */
static bool pass_alignments(const AlignmentRules *rules, Map *passed, Value function) {
    Map alignments = find_alignments(rules, function);
    bool changed = false;
    EACH_IN_FUNCTION(call, function) {
        Value callee = defined_callee(call);
        for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++) {
            if (!is_pointer(type_of(operand(call, i))) || byval_type(call, i)) continue;
            unsigned align = proven_alignment(rules, &alignments, operand(call, i));
            MapValue *known = map_at(passed, LLVMGetParam(callee, i));
            if (known->number && known->number <= align) continue;
            known->number = align;
            changed = true;
        }
    }
    return changed;
}

/* Visits callers first, and repeats a recursive group of functions until nothing changes. */
static void find_passed_alignments(const AlignmentRules *rules, Map *passed, Module module) {
    CallGraph calls = call_graph_of(module);
    for (size_t i = calls.bottom_up.count; i--;) {
        NodeList group = calls.bottom_up.at[i];
        for (bool changed = true; changed; changed &= is_cycle(&calls.graph, group)) {
            changed = false;
            EACH(node, group) changed |= pass_alignments(rules, passed, calls.functions.at[*node]);
        }
    }
}

static unsigned returned_alignment(const AlignmentRules *rules, Value function) {
    Map alignments = find_alignments(rules, function);
    unsigned align = rules->unknown_align;
    EACH_IN_FUNCTION(end, function)
        if (LLVMIsAReturnInst(end)) align = MIN(align, proven_alignment(rules, &alignments, operand(end, 0)));
    return align;
}

/* Lowers what is known of the results of the program's own functions, callees first. Returns whether any changed. */
static bool pass_results(const AlignmentRules *rules, Map *passed, Module module) {
    CallGraph calls = call_graph_of(module);
    bool changed = false;
    EACH(group, calls.bottom_up) {
        EACH(node, *group) {
            Value function = calls.functions.at[*node];
            if (!is_pointer(return_type(function)) || is_library(function)) continue;
            unsigned align = returned_alignment(rules, function);
            ValueList sites = direct_calls(function);
            EACH(call, sites) {
                if (align >= (map_get(passed, *call).number ?: rules->unknown_align)) continue;
                map_at(passed, *call)->number = align;
                changed = true;
            }
        }
    }
    return changed;
}

void guard_alignment(Kernel *nam) {
    Map passed = {0};
    bool is_region = nam->signature->is_region;
    AlignmentRules rules = {nam, is_region ? 16 : 1, packed_address_escapes(nam->module) ? 1 : 16, &passed, is_region};
    do find_passed_alignments(&rules, &passed, nam->module);
    while (pass_results(&rules, &passed, nam->module));
    EACH_FUNCTION(function, nam->module) {
        Map alignments = find_alignments(&rules, function);
        ValueList unproven = {0};
        EACH_IN_FUNCTION(instruction, function) {
            if (is_memory_intrinsic(instruction)) limit_copy(&rules, &alignments, instruction);
            if (is_plain_access(instruction) &&
                proven_alignment(&rules, &alignments, address_of(instruction)) < claimed_alignment(instruction))
                PUSH(unproven, instruction);
        }
        EACH(access, unproven) guard_access(*access);
    }
}
