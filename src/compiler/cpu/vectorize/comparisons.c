/* Comparisons of a strided value with a uniform bound. Positions are 64 bits wide, and so fill twice as many registers
 * as all else. Instead, scalar code finds the lane at which the answer changes, or tests the first lane and the last.
 *
 *     <x, x + 1, ...> < n    =>    <0, 1, ...> < (int)min(n - x, lanes) */
#include "cpu/vectorize/gang_builder.h"

static Value compare_vectors(GangBuilder *g, Value comparison) {
    return promote(g, ir_compare(LLVMGetICmpPredicate(comparison), vector_of(g, operand(comparison, 0)),
                                 vector_of(g, operand(comparison, 1))));
}

static bool counts_lanes(const GangBuilder *g, Value value) {
    Shape s = shape_of(g->shapes, value);
    return type_of(value) == i64 && s.kind == SHAPE_EXACT && s.stride == 1;
}

/* Compares each lane's index with that of the lane which has the bound. The values must not wrap within the gang. With
 * mask registers, one comparison of bytes serves the widest gang. */
static Value compare_lanes(GangBuilder *g, Value comparison) {
    LLVMIntPredicate how = LLVMGetICmpPredicate(comparison);
    unsigned side = !counts_lanes(g, operand(comparison, 0));
    Value first = scalar_of(g, operand(comparison, side)), bound = scalar_of(g, operand(comparison, !side));
    Type index = g->isa->has_mask_registers ? i8 : i32;
    Value lane = ir_resize(ir_llvm_intrinsic("umin", i64, VALUES(ir_sub(bound, first), ir_i64(g->lanes))), index);
    if (how != LLVMIntEQ && how != LLVMIntNE) {
        lane = ir_select(ir_compare(LLVMIntULT, bound, first), ir_int(index, -1), lane);
        how += LLVMIntSGT - LLVMIntUGT;
    }
    Value sides[] = {lane_steps(g, index, 1), splat(g, lane)};
    return promote(g, ir_compare(how, sides[side], sides[!side]));
}

Value vectorize_comparison(GangBuilder *g, Value comparison) {
    LLVMIntPredicate how = LLVMGetICmpPredicate(comparison);
    unsigned side = !counts_lanes(g, operand(comparison, 0));
    bool is_cheap = g->isa->has_mask_registers && g->lanes == g->isa->lanes;
    if (!g->shapes->code->plan.narrowing || how >= LLVMIntSGT || is_cheap ||
        !counts_lanes(g, operand(comparison, side)) || !is_uniform(g->shapes, operand(comparison, !side)))
        return compare_vectors(g, comparison);
    if (how == LLVMIntEQ || how == LLVMIntNE) return compare_lanes(g, comparison);
    Value fits = ir_compare(LLVMIntULE, scalar_of(g, operand(comparison, side)), ir_i64(-(int64_t)g->lanes));
    return emit_either(g, comparison, fits, compare_lanes, compare_vectors);
}

/* A comparison that has a strided_operand, over the whole gang. */
typedef struct {
    Value lowest, highest, bound; /* the first two are the ends, if the lanes do not wrap */
    int64_t span;
    unsigned side; /* of the strided operand */
    LLVMIntPredicate how;
} Range;

static Range range_of(const GangBuilder *g, Value comparison) {
    Value strided = strided_operand(g->shapes, comparison);
    int64_t span = shape_of(g->shapes, strided).stride * (g->lanes - 1);
    Range r = {.span = span < 0 ? -span : span,
               .side = operand(comparison, 1) == strided,
               .how = LLVMGetICmpPredicate(comparison)};
    Value first = ir_to_bits(scalar_of(g, strided)), last = ir_add(first, ir_like(first, span));
    r.lowest = span < 0 ? last : first;
    r.highest = span < 0 ? first : last;
    r.bound = ir_to_bits(scalar_of(g, operand(comparison, !r.side)));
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

Value lanes_agree(const GangBuilder *g, Value comparison) {
    Range r = range_of(g, comparison);
    if (r.how == LLVMIntEQ || r.how == LLVMIntNE) return misses_bound(r);
    return ir_and(does_not_wrap(r), ir_compare(LLVMIntEQ, compare_end(r, r.lowest), compare_end(r, r.highest)));
}

Value is_in_every_lane(const GangBuilder *g, Value comparison, bool answer) {
    Value strided = strided_operand(g->shapes, comparison);
    if (!strided) return ir_int(i1, 0);
    Range r = range_of(g, comparison);
    if (!answer) r.how = inverse_predicate(r.how);
    if (r.how == LLVMIntEQ) return ir_int(i1, 0);
    bool is_less = r.how == LLVMIntULT || r.how == LLVMIntULE || r.how == LLVMIntSLT || r.how == LLVMIntSLE;
    Value holds = r.how == LLVMIntNE
                      ? misses_bound(r)
                      : ir_and(does_not_wrap(r), compare_end(r, is_less != r.side ? r.highest : r.lowest));
    return both(gang_value(g, strided).holds, holds);
}
