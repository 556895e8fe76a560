/* Atomic additions of floats become compare-and-swap loops, where the variant may not use the device's own or that
 * would flush a subnormal. */
#include "analysis/float_bounds.h"
#include "analysis/origins.h"
#include "gpu/variant.h"
#include "ir/build.h"
#include "transform/atomics.h"

static uint32_t feature_for(Value add) {
    return type_of(add) == f32 ? NAM_FEATURE_ATOMIC_ADD_FLOAT32 : NAM_FEATURE_ATOMIC_ADD_FLOAT64;
}

uint32_t optional_features(const Kernel *nam) {
    uint32_t features = 0;
    EACH_IN_MODULE(access, nam->module)
        if (is_atomic_update(access, LLVMAtomicRMWBinOpFAdd)) features |= feature_for(access);
    return features;
}

/* GPUs flush subnormals in their atomic addition of floats, whatever the module asks for. From this size up, a term
 * neither feels a subnormal nor leaves one. A smaller one is added by compare-and-swap, unless it changes nothing. */
static void emulate_tiny_terms(Value add) {
    insert_before(add);
    Value size = ir_llvm_intrinsic("fabs", f32, VALUES(operand(add, 1)));
    Value tiny = fork_instruction(add, LLVMBuildFCmp(builder(), LLVMRealOLT, size, LLVMConstReal(f32, 0x1p-101), ""));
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
