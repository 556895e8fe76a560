/* Load and store vectorisation: neighbouring accesses to device memory become one of up to 16 bytes. raise_alignment
 * first gives each access the alignment that its address proves, since that limits how wide it may become.
 *
 *     x = p[0]; y = p[1];   =>   v = *(<2 x i32> *)p; x = v[0]; y = v[1]; */
#include "gpu/lower/placement.h"

#include "analysis/address.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

bool gains_from_alignment(const Kernel *nam, unsigned slot_align) {
    AlignmentRules plain = {nam, 1, .unknown_align = 1}, assuming = {nam, slot_align, .unknown_align = 1};
    EACH_FUNCTION(function, nam->module) {
        Map without = find_alignments(&plain, function), with = find_alignments(&assuming, function);
        EACH_IN_FUNCTION(access, function) {
            if (!is_plain_access(access)) continue;
            unsigned known = MAX(LLVMGetAlignment(access), proven_alignment(&plain, &without, address_of(access)));
            if (proven_alignment(&assuming, &with, address_of(access)) > known) return true;
        }
    }
    return false;
}

void raise_alignment(Kernel *nam) {
    AlignmentRules rules = {nam, variant_of(nam)->slot_align, .unknown_align = 1};
    EACH_FUNCTION(function, nam->module) {
        Map alignments = find_alignments(&rules, function);
        EACH_IN_FUNCTION(access, function) {
            if (!is_plain_access(access)) continue;
            unsigned proven = proven_alignment(&rules, &alignments, address_of(access));
            if (proven > LLVMGetAlignment(access)) LLVMSetAlignment(access, proven);
        }
    }
}

/* A vector is loaded or stored as words, or as one integer if it is no larger than a word. */
static void use_words(Value access) {
    Type type = accessed_type(access);
    unsigned size = (unsigned)stored_size(type), unit = MIN(4, size);
    Type carrier = size > 4 ? LLVMVectorType(i32, size / 4) : integer_type(8 * size);
    if (type == carrier) return;
    insert_before(access);
    if (LLVMIsAStoreInst(access))
        return LLVMSetOperand(access, 0, ir_gather(carrier, cut_into_units(operand(access, 0), unit).at));
    Value load = ir_load(carrier, address_of(access), LLVMGetAlignment(access));
    if (has_flag(access, NEVER_WRITTEN)) set_flag(load, NEVER_WRITTEN);
    if (has_flag(access, UNSHARED)) set_flag(load, UNSHARED);
    replace(access, join_units(cut_into_units(load, unit), type));
}

void vectorize_accesses(Kernel *nam) {
    run_llvm(nam->module, "function(early-cse,adce,load-store-vectorizer)");
    EACH_IN_MODULE(access, nam->module)
        if (is_plain_access(access) && is_vector(accessed_type(access))) use_words(access);
}
