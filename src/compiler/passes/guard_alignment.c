/* C code often casts a byte pointer to a wider one, which the host forgives at any address and a GPU does not. Where
 * the arithmetic on a pointer does not prove the alignment that an access claims, a test chooses between that access
 * and one that assumes nothing. */
#include "passes/passes.h"

#include "analysis/address.h"
#include "ir/build.h"

static unsigned claimed_alignment(Value access) {
    return align_at(LLVMGetAlignment(access), (int64_t)align_of(lane_type(accessed_type(access))));
}

static void guard_access(Value access) {
    insert_before(access);
    Value low_bits = ir_cast(LLVMPtrToInt, address_of(access), i32);
    Value is_off = ir_is_nonzero(ir_and(low_bits, ir_i32(claimed_alignment(access) - 1)));
    LLVMSetAlignment(access, claimed_alignment(access));
    LLVMSetAlignment(fork_instruction(access, is_off), 1);
}

/* A copy that assumes less is only slower, so it needs no test. */
static void limit_copy(const alignment_rules *rules, const map *alignments, Value copy) {
    for (unsigned i = 0; i < (is_memory_copy(copy) ? 2 : 1); i++) {
        LLVMAttributeRef claim = call_attribute(copy, i, "align");
        unsigned proven = proven_alignment(rules, alignments, operand(copy, i));
        if (claim && proven < MIN(8, LLVMGetEnumAttributeValue(claim))) LLVMSetInstrParamAlignment(copy, i + 1, proven);
    }
}

void guard_alignment(kernel *nam) {
    alignment_rules rules = {nam, .slot_align = 1, .unknown_align = 16};
    EACH_FUNCTION(function, nam->module) {
        map alignments = find_alignments(&rules, function);
        value_list doubtful = {0};
        EACH_IN_FUNCTION(instruction, function) {
            if (is_memory_intrinsic(instruction)) limit_copy(&rules, &alignments, instruction);
            if (is_access(instruction) && !is_atomic_access(instruction) &&
                proven_alignment(&rules, &alignments, address_of(instruction)) < claimed_alignment(instruction))
                PUSH(doubtful, instruction);
        }
        EACH(access, doubtful) guard_access(*access);
    }
}
