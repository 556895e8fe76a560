/* Positions are 64 bits wide, which fills twice as many registers as all else. To compare one with a bound that the
 * lanes share, scalar code finds the lane at which the answer changes. */
#include "cpu/vectorize/widener.h"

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
    Value lane = ir_resize(ir_llvm_intrinsic("umin", i64, VALUES(ir_sub(bound, first), ir_i64(w->lanes))), i32);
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
    if (how >= LLVMIntSGT || w->isa->has_mask_registers || !counts_lanes(w, operand(comparison, side)) ||
        !is_uniform(shape_of(w->shapes, operand(comparison, !side))))
        return compare_vectors(w, comparison);
    if (how == LLVMIntEQ || how == LLVMIntNE) return compare_lanes(w, comparison);
    Value fits = ir_compare(LLVMIntULE, wide_of(w, operand(comparison, side)).scalar, ir_i64(-(int64_t)w->lanes));
    return widen_either(w, comparison, fits, compare_lanes, compare_vectors);
}

/* A comparison that has a stepping_operand, over the whole gang. */
typedef struct {
    Value lowest, highest, bound; /* the first two are so if the lanes do not wrap */
    int64_t span;
    unsigned side; /* of the stepping operand */
    LLVMIntPredicate how;
} Range;

static Range range_of(const Widener *w, Value comparison) {
    Value stepping = stepping_operand(w->shapes, comparison);
    int64_t span = shape_of(w->shapes, stepping).stride * (w->lanes - 1);
    Range r = {.span = span < 0 ? -span : span,
               .side = operand(comparison, 1) == stepping,
               .how = LLVMGetICmpPredicate(comparison)};
    Value first = ir_to_bits(wide_of(w, stepping).scalar), last = ir_add(first, ir_like(first, span));
    r.lowest = span < 0 ? last : first;
    r.highest = span < 0 ? first : last;
    r.bound = ir_to_bits(wide_of(w, operand(comparison, !r.side)).scalar);
    return r;
}

static Value compare_end(Range r, Value end) {
    return r.side ? ir_compare(r.how, r.bound, end) : ir_compare(r.how, end, r.bound);
}

static Value misses_bound(Range r) {
    return ir_compare(LLVMIntUGT, ir_sub(r.bound, r.lowest), ir_like(r.bound, r.span));
}

static Value does_not_wrap(Range r) {
    return ir_compare(r.how >= LLVMIntSGT ? LLVMIntSLT : LLVMIntULT, r.lowest, r.highest);
}

Value lanes_agree(const Widener *w, Value comparison) {
    Range r = range_of(w, comparison);
    if (r.how == LLVMIntEQ || r.how == LLVMIntNE) return misses_bound(r);
    return ir_and(does_not_wrap(r), ir_compare(LLVMIntEQ, compare_end(r, r.lowest), compare_end(r, r.highest)));
}

Value holds_in_every_lane(const Widener *w, Value comparison) {
    Value stepping = stepping_operand(w->shapes, comparison);
    if (!stepping || LLVMGetICmpPredicate(comparison) == LLVMIntEQ) return ir_int(i1, 0);
    Range r = range_of(w, comparison);
    bool is_less = r.how == LLVMIntULT || r.how == LLVMIntULE || r.how == LLVMIntSLT || r.how == LLVMIntSLE;
    Value holds = r.how == LLVMIntNE
                      ? misses_bound(r)
                      : ir_and(does_not_wrap(r), compare_end(r, is_less != r.side ? r.highest : r.lowest));
    return both(wide_of(w, stepping).holds, holds);
}
