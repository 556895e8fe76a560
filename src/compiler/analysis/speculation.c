/* Speculation is safe for arithmetic, and for loads from memory that exists and does not change. */
#include "analysis/speculation.h"

#include "analysis/address.h"

static bool is_pure_call(Value call) {
    Value callee = callee_of(call);
    if (!callee || !LLVMIsDeclaration(callee)) return false;
    return has_effects(intrinsic_of(call), EFFECTS_PURE) ||
           has_attribute(callee, LLVMAttributeFunctionIndex, "speculatable");
}

static bool reads_argument(Value load) {
    if (!LLVMIsAConstant(address_of(load)) || LLVMGetVolatile(load)) return false;
    AddressSum from = sum_of_address(address_of(load));
    return is_argument_buffer(from.base) && from.offset >= 0 &&
           (uint64_t)from.offset + stored_size(type_of(load)) <= size_of(LLVMGlobalGetValueType(from.base));
}

bool is_speculatable(Value instruction) {
    int64_t divisor;
    switch (opcode_of(instruction)) {
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem: return integer_constant(operand(instruction, 1), &divisor) && divisor > 0;
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMFNeg:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMGetElementPtr:
    case LLVMExtractValue: return true;
    case LLVMCall: return is_pure_call(instruction);
    case LLVMLoad: return reads_argument(instruction);
    default: return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
    }
}

static bool is_unwritten(const Kernel *nam, size_t slot) { return !(nam->slot_flags[slot] & NAM_SLOT_WRITTEN); }

RegionSet unwritten_regions(const Kernel *nam) {
    RegionSet fixed = FROM_ARGUMENTS | FROM_CONSTANT | FROM_HEADER;
    if (nam->flags & NAM_WRITES_STORED) return fixed;
    RegionSet unwritten = slots_where(nam, is_unwritten), written = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) written |= slot_region(i) & ~unwritten;
    return fixed | (unwritten & ~with_overlaps(nam, written)) |
           (written || (nam->flags & NAM_USES_HEAP) ? 0 : FROM_ANY_VECTOR);
}

static bool is_per_cell(const Kernel *nam, size_t slot) {
    return nam->signature->slots.at[slot].extent == NAM_EXTENT_CELLS;
}

RegionSet per_cell_regions(const Kernel *nam) { return slots_where(nam, is_per_cell); }

bool is_plain_load_from(PointsTo *origins, Value instruction, RegionSet regions) {
    if (!is_plain_load(instruction)) return false;
    RegionSet from = regions_of(origins, address_of(instruction));
    return from && !(from & ~regions);
}

unsigned cost_of(Value instruction) {
    enum { COST_OF_DIVISION = 12 };
    LLVMOpcode opcode = opcode_of(instruction);
    return (opcode >= LLVMUDiv && opcode <= LLVMFRem) || is_llvm_intrinsic(instruction, "sqrt") ? COST_OF_DIVISION : 1;
}
