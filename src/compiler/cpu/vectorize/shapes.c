/* Strides, as a rule for the divergence analysis. They start at INTRINSIC_LANE, and pass through arithmetic. The
 * analysis is optimistic: a phi takes the shape of the operands seen so far, and loses it if a later one differs. */
#include "cpu/vectorize/shapes.h"

#include "analysis/address.h"
#include "cpu/vectorize/interleave_groups.h"

static const Shape uniform = {SHAPE_EXACT, 0}, varying = {SHAPE_VARYING, 0};

/* A larger stride is of no use, and a gang's span could overflow. */
enum { LARGEST_STRIDE = 1 << 24 };

Shape shape_of(const GangShapes *shapes, Value value) {
    if (!LLVMIsAInstruction(value) && !set_has(&shapes->values, value)) return uniform;
    const Shape *known = map_get(&shapes->values, value).pointer;
    return known ? *known : (Shape){SHAPE_UNSEEN, 0};
}

bool inherits_mask(const GangShapes *shapes, Block block) {
    BlockDivergence at = divergence_at(&shapes->divergence, block);
    const FlowGraph *flow = &shapes->loops.flow;
    if (at.is_divergent_loop || !at.controlling_branch) return !at.is_divergent_loop;
    return node_of(flow, block_of(at.controlling_branch)) < node_of(flow, mask_source(&shapes->loops, block));
}

bool is_pure_call(Value instruction) {
    return starts_with(callee_name(instruction), "llvm.") &&
           has_attribute(callee_of(instruction), LLVMAttributeFunctionIndex, "speculatable");
}

bool may_write(Value instruction) {
    if (LLVMIsALoadInst(instruction)) return LLVMGetVolatile(instruction) || is_atomic_access(instruction);
    if (LLVMIsACallInst(instruction))
        return !is_pure_call(instruction) && !has_effects(intrinsic_of(instruction), EFFECTS_PURE);
    return is_access(instruction) || LLVMIsAFenceInst(instruction);
}

bool is_contiguous(const GangShapes *shapes, Value access) {
    Shape address = shape_of(shapes, address_of(access));
    Type type = accessed_type(access);
    return has_stride(address) && type != i1 && (uint64_t)address.stride == size_of(type);
}

bool is_scattered(const GangShapes *shapes, Value instruction) {
    return is_access(instruction) && !is_contiguous(shapes, instruction) &&
           !is_uniform(shapes, address_of(instruction));
}

static Shape meet(Shape a, Shape b) {
    if (a.kind == SHAPE_UNSEEN || b.kind == SHAPE_UNSEEN) return a.kind == SHAPE_UNSEEN ? b : a;
    return has_stride(a) && has_stride(b) && a.stride == b.stride ? (Shape){MAX(a.kind, b.kind), a.stride} : varying;
}

/* The result of a check of the lanes passes on to what is computed from the value, as a test for wrapping does. */
static Shape derived(Shape s) { return s.kind == SHAPE_IF_CHECKED ? (Shape){SHAPE_IF_NO_WRAP, s.stride} : s; }

static bool is_number_or_pointer(Type type) { return is_pointer(type) || (is_integer(type) && type != i1); }

static bool shifts_right(Value instruction, int64_t *by) {
    LLVMOpcode opcode = opcode_of(instruction);
    return (opcode == LLVMLShr || opcode == LLVMAShr) && integer_constant(operand(instruction, 1), by) &&
           (uint64_t)*by < bits_of(type_of(instruction));
}

WrapRule wrap_rule_of(const GangShapes *shapes, Value instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    int64_t stride = shape_of(shapes, operand(instruction, 0)).stride, number;
    if (!stride) return (WrapRule){0};
    unsigned width = bits_of(type_of(operand(instruction, 0)));
    if (opcode == LLVMZExt || opcode == LLVMSExt) return (WrapRule){width, opcode == LLVMSExt};
    if (shifts_right(instruction, &number))
        return (uint64_t)stride % (UINT64_C(1) << number) ? (WrapRule){(unsigned)number, false}
                                                          : (WrapRule){width, opcode == LLVMAShr};
    if (opcode != LLVMAnd || !integer_constant(operand(instruction, 1), &number)) return (WrapRule){0};
    /* The bits below the stride's lowest are the same in all lanes, so the mask may do as it likes with them. */
    int64_t below = (stride & -stride) - 1, kept = number | below, dropped = ~number | below;
    uint64_t change = (uint64_t)(number & (below + 1) ? ~kept : ~dropped);
    return (WrapRule){change ? MIN((unsigned)__builtin_ctzll(change), width) : width, false};
}

static unsigned zeros_within(const GangShapes *shapes, Value value, int depth) {
    int64_t number;
    if (integer_constant(value, &number)) return number ? (unsigned)__builtin_ctzll((uint64_t)number) : 64;
    if (is_in_entry(shapes) && value == LLVMGetParam(shapes->function, GANG_FIRST))
        return (unsigned)__builtin_ctz(shapes->in_main_loop ? NARROWEST : shapes->lanes);
    if (is_call_to(value, INTRINSIC_LANE)) return 64;
    LLVMOpcode opcode = opcode_of(value);
    if (!depth || !(LLVMIsABinaryOperator(value) || opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt))
        return 0;
    unsigned a = zeros_within(shapes, operand(value, 0), depth - 1);
    if (LLVMIsACastInst(value)) return a;
    unsigned b = zeros_within(shapes, operand(value, 1), depth - 1);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr: return MIN(a, b);
    case LLVMAnd: return MAX(a, b);
    case LLVMMul: return MIN(a + b, 64);
    case LLVMShl: return integer_constant(operand(value, 1), &number) ? MIN(a + (number & 63), 64) : 0;
    default: return 0;
    }
}

unsigned first_lane_zeros(const GangShapes *shapes, Value value) {
    enum { DEEPEST = 8 };
    return MIN(zeros_within(shapes, value, DEEPEST), 62);
}

Value strided_operand(const GangShapes *shapes, Value comparison) {
    if (opcode_of(comparison) != LLVMICmp) return NULL;
    unsigned side = is_uniform(shapes, operand(comparison, 0));
    Value value = operand(comparison, side);
    Shape s = shape_of(shapes, value);
    bool is_wide = is_pointer(type_of(value)) || type_of(value) == i64 || type_of(value) == i32;
    return is_wide && has_stride(s) && s.stride && is_uniform(shapes, operand(comparison, !side)) ? value : NULL;
}

/* Of an instruction that has a WrapRule. */
static Shape shape_unless_wrapping(const GangShapes *shapes, Value instruction, WrapRule rule, ShapeKind kind) {
    Value from = operand(instruction, 0);
    int64_t stride = shape_of(shapes, from).stride, number;
    uint64_t span = (uint64_t)stride * (shapes->lanes - 1);
    if (stride < 0 || span >> MIN(rule.bits - rule.is_signed, 63)) return varying;
    bool never_carries = kind == SHAPE_EXACT && !(span >> first_lane_zeros(shapes, from));
    if (shifts_right(instruction, &number))
        stride = (uint64_t)stride % (UINT64_C(1) << number) ? 0 : stride >> number;
    else if (opcode_of(instruction) == LLVMAnd && !(constant_operand(instruction, 1) & (uint64_t)(stride & -stride)))
        stride = 0;
    return (Shape){never_carries ? SHAPE_EXACT : SHAPE_IF_NO_WRAP, stride};
}

static bool stride_of_address(const GangShapes *shapes, Value step, uint64_t *stride) {
    AddressSum sum = sum_of_operands(step);
    *stride = (uint64_t)shape_of(shapes, sum.base).stride;
    EACH(term, sum.terms) {
        int64_t own = shape_of(shapes, term->index).stride;
        if (own && type_of(term->index) != i64) return false;
        *stride += (uint64_t)own * (uint64_t)term->scale;
    }
    return true;
}

/* For arithmetic that keeps strides even when it wraps. All operands have strides. */
static bool stride_of(const GangShapes *shapes, Value instruction, uint64_t *stride) {
    LLVMOpcode opcode = opcode_of(instruction);
    uint64_t a = (uint64_t)shape_of(shapes, operand(instruction, 0)).stride;
    Value second = operand_count(instruction) > 1 ? operand(instruction, 1) : NULL;
    uint64_t b = second ? (uint64_t)shape_of(shapes, second).stride : 0;
    int64_t number = 0;
    bool is_constant = second && integer_constant(second, &number);
    *stride = a;
    switch (opcode) {
    case LLVMGetElementPtr: return stride_of_address(shapes, instruction, stride);
    case LLVMOr: *stride = a + b; return LLVMGetIsDisjoint(instruction) || !(a | b);
    case LLVMAdd: *stride = a + b; return true;
    case LLVMSub: *stride = a - b; return true;
    case LLVMXor: *stride = -a; return number == -1 || !(a | b);
    case LLVMMul: *stride = a * (uint64_t)number; return is_constant || !(a | b);
    case LLVMShl: *stride = a << (number & 63); return is_constant;
    case LLVMLShr:
    case LLVMAShr: return is_constant && !a;
    case LLVMAnd:
    case LLVMZExt:
    case LLVMSExt: return !(a | b);
    case LLVMIntToPtr: return type_of(operand(instruction, 0)) == i64;
    case LLVMPtrToInt:
    case LLVMTrunc: return true;
    default: return false;
    }
}

static Shape shape_of_arithmetic(const GangShapes *shapes, Value instruction) {
    ShapeKind kind = SHAPE_EXACT;
    for (unsigned i = 0; i < operand_count(instruction); i++)
        kind = MAX(kind, derived(shape_of(shapes, operand(instruction, i))).kind);
    if (kind == SHAPE_VARYING || !is_number_or_pointer(type_of(instruction))) return varying;
    WrapRule rule = wrap_rule_of(shapes, instruction);
    if (rule.bits) return shape_unless_wrapping(shapes, instruction, rule, kind);
    uint64_t stride;
    if (!stride_of(shapes, instruction, &stride)) return varying;
    unsigned unused = 64 - MIN(bits_of(type_of(instruction)), 64);
    int64_t wrapped = (int64_t)(stride << unused) >> unused;
    return wrapped >= -LARGEST_STRIDE && wrapped <= LARGEST_STRIDE ? (Shape){kind, wrapped} : varying;
}

/* A phi or a select. Even if its lanes may choose differently, those of most gangs may still agree: an index is clamped
 * only at an edge. And a counter often stays the same in all lanes, though they might have stepped it at different
 * times. */
static Shape shape_of_choice(const GangShapes *shapes, Value choice, bool lanes_agree, bool may_check) {
    bool may_be_counter = false;
    Shape all = {SHAPE_UNSEEN, 0}, likely = varying;
    for (unsigned i = LLVMIsASelectInst(choice) ? 1 : 0; i < operand_count(choice); i++) {
        Shape s = derived(shape_of(shapes, operand(choice, i)));
        all = meet(all, s);
        may_be_counter |= LLVMIsAPHINode(choice) && LLVMIsAInstruction(operand(choice, i));
        if (has_stride(s) && s.stride && !has_stride(likely)) likely = (Shape){SHAPE_IF_CHECKED, s.stride};
    }
    if (may_be_counter && is_number_or_pointer(type_of(choice)) && has_stride(all) && !all.stride)
        likely = (Shape){SHAPE_IF_CHECKED, 0};
    return lanes_agree && has_stride(all) ? all : may_check ? likely : varying;
}

static Shape shape_of_instruction(const GangShapes *shapes, Value instruction) {
    if (!is_divergent_by_itself(&shapes->divergence, instruction)) return uniform;
    Block block = block_of(instruction);
    switch (opcode_of(instruction)) {
    case LLVMPHI:
        return shape_of_choice(shapes, instruction, !divergence_at(&shapes->divergence, block).is_join,
                               !is_header_of(loop_at(&shapes->loops, block), block));
    case LLVMSelect: return shape_of_choice(shapes, instruction, is_uniform(shapes, operand(instruction, 0)), true);
    case LLVMCall: return is_call_to(instruction, INTRINSIC_LANE) ? (Shape){SHAPE_EXACT, 1} : varying;
    default: return shape_of_arithmetic(shapes, instruction);
    }
}

static bool differs_between_lanes(DivergenceInfo *info, Value instruction) {
    GangShapes *shapes = (GangShapes *)info;
    if (type_of(instruction) == void_type) return is_divergent_by_itself(info, instruction);
    Shape old = shape_of(shapes, instruction), now = meet(old, shape_of_instruction(shapes, instruction));
    if (now.kind == old.kind || set_has(&shapes->guards, instruction)) return is_divergent(info, instruction);
    Shape *noted = map_at(&shapes->values, instruction)->pointer = NEW(Shape);
    *noted = now;
    if (shapes->in_main_loop) *noted = speculate_shape(shapes, instruction);
    info->changed = true;
    return noted->kind != SHAPE_EXACT || noted->stride;
}

static GangShapes *new_shapes(const Executor *code, Value function, unsigned lanes) {
    GangShapes *shapes = NEW(GangShapes);
    *shapes = (GangShapes){
        {differs_between_lanes, .lockstep = &shapes->loops}, code, function, find_loops(function), .lanes = lanes};
    return shapes;
}

static const GangShapes *solve(GangShapes *shapes) {
    do {
        shapes->divergence.changed = false;
        spread_divergence(&shapes->divergence, shapes->function);
    } while (shapes->divergence.changed);
    if (shapes->code->plan.interleave_groups) shapes->groups = find_interleave_groups(shapes);
    return shapes;
}

const GangShapes *find_shapes(const Executor *code, unsigned lanes, bool in_main_loop) {
    GangShapes *shapes = new_shapes(code, entry_of(&code->nam), lanes);
    shapes->in_main_loop = in_main_loop;
    if (in_main_loop) shapes->restartable = find_restartable(shapes);
    return solve(shapes);
}

const GangShapes *find_shapes_of_callee(const Executor *code, Value function, const Shape *parameters) {
    GangShapes *shapes = new_shapes(code, function, code->isa->lanes);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        Shape *noted = map_at(&shapes->values, LLVMGetParam(function, i))->pointer = NEW(Shape);
        *noted = parameters[i];
        if (noted->kind != SHAPE_EXACT || noted->stride) mark_divergent(&shapes->divergence, LLVMGetParam(function, i));
    }
    return solve(shapes);
}
