/* Positions are 64 bits wide, which fills twice as many registers as all else. To compare one with a bound that the
 * lanes share, scalar code finds the lane at which the answer changes. */
#include "cpu/vector/widener.h"

#include "ir/build.h"

static Value compare_vectors(Widener *w, Value comparison) {
    return keep(w, ir_compare(LLVMGetICmpPredicate(comparison), vector_of(w, operand(comparison, 0)),
                              vector_of(w, operand(comparison, 1))));
}

static bool counts_lanes(const Widener *w, Value value) {
    Shape s = shape_of(w->shapes, value);
    return type_of(value) == i64 && s.kind == SHAPE_EXACT && s.stride == 1;
}

/* Lanes are to the bound's lane as their values are to the bound, unless those wrap. */
static Value compare_lanes(Widener *w, Value comparison) {
    LLVMIntPredicate how = LLVMGetICmpPredicate(comparison);
    unsigned side = !counts_lanes(w, operand(comparison, 0));
    Value first = wide_of(w, operand(comparison, side)).scalar, bound = wide_of(w, operand(comparison, !side)).scalar;
    Value lane = ir_resize(ir_intrinsic("umin", i64, VALUES(ir_sub(bound, first), ir_i64(w->lanes))), i32);
    if (how != LLVMIntEQ && how != LLVMIntNE) {
        lane = ir_select(ir_compare(LLVMIntULT, bound, first), ir_i32(-1), lane);
        how += LLVMIntSGT - LLVMIntUGT;
    }
    Value sides[] = {lane_steps(w, i32, 1), splat(w, lane)};
    return keep(w, ir_compare(how, sides[side], sides[!side]));
}

Value widen_comparison(Widener *w, Value comparison) {
    LLVMIntPredicate how = LLVMGetICmpPredicate(comparison);
    unsigned side = !counts_lanes(w, operand(comparison, 0));
    if (how >= LLVMIntSGT || w->target->has_mask_registers || !counts_lanes(w, operand(comparison, side)) ||
        !is_uniform(shape_of(w->shapes, operand(comparison, !side))))
        return compare_vectors(w, comparison);
    if (how == LLVMIntEQ || how == LLVMIntNE) return compare_lanes(w, comparison);
    Value fits = ir_compare(LLVMIntULE, wide_of(w, operand(comparison, side)).scalar, ir_i64(-(int64_t)w->lanes));
    return widen_either(w, comparison, fits, compare_lanes, compare_vectors);
}
