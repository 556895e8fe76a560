/* Expands atomic additions of floats to compare-and-swap loops: in tile memory, in a variant for devices that lack the
 * instruction, and for terms so small that the instruction might flush a subnormal.
 *
 *     atomic_add(p, x);   =>   do old = *p; while (!compare_and_swap(p, old, old + x)); */
#include "analysis/float_bounds.h"
#include "analysis/points_to.h"
#include "gpu/variant.h"
#include "ir/build.h"
#include "transform/atomics.h"

static uint32_t feature_for(Value add) {
    return type_of(add) == f32 ? NAM_FEATURE_ATOMIC_ADD_FLOAT32 : NAM_FEATURE_ATOMIC_ADD_FLOAT64;
}

bool adds_float_atomically(Value x) { return type_of(x) == f32 && is_atomic_update(x, LLVMAtomicRMWBinOpFAdd); }
bool adds_double_atomically(Value x) { return type_of(x) == f64 && is_atomic_update(x, LLVMAtomicRMWBinOpFAdd); }

/* GPUs flush subnormals in their atomic addition of floats, whatever the module asks for. With a term of 2^-101 or more
 * that cannot change the sum. A smaller term is added by compare-and-swap, unless it would leave the sum as it is. */
static void emulate_tiny_terms(Value add) {
    insert_before(add);
    Value magnitude = ir_llvm_intrinsic("fabs", f32, VALUES(operand(add, 1)));
    Value tiny =
        fork_instruction(add, LLVMBuildFCmp(builder(), LLVMRealOLT, magnitude, LLVMConstReal(f32, 0x1p-101), ""));
    if (is_relaxed(tiny)) {
        insert_before(tiny);
        Value bits = load_atomically(i32, address_of(tiny), LLVMAtomicOrderingMonotonic), old = ir_from_bits(bits, f32);
        replace(fork_instruction(tiny, ir_compare(LLVMIntEQ, ir_to_bits(atomic_result(tiny, old)), bits)), old);
    }
    emulate_in_place(tiny);
}

void expand_float_adds(Kernel *nam) {
    const Variant *code = variant_of(nam);
    if (!optional_features(nam)) return;
    PointsTo *origins = find_origins(nam);
    ValueList emulated = {0}, flushing = {0};
    EACH_IN_MODULE(add, nam->module) {
        if (!is_atomic_update(add, LLVMAtomicRMWBinOpFAdd)) continue;
        if (!(code->features & feature_for(add)) || (regions_of(origins, address_of(add)) & FROM_TILE))
            PUSH(emulated, add);
        else if (type_of(add) == f32 && lower_bound(operand(add, 1)) < 0x1p-100)
            PUSH(flushing, add);
    }
    EACH(add, emulated) emulate_in_place(*add);
    EACH(add, flushing) emulate_tiny_terms(*add);
}
