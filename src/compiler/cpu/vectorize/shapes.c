/* Starts from the hope that all is uniform, and gives that up where it must until nothing changes. Differences start at
 * INTRINSIC_LANE, at atomic updates and at calls. They spread through data, and through control to the phis where lanes
 * meet. */
#include "cpu/vectorize/shapes.h"

#include "analysis/address.h"
#include "cpu/vectorize/records.h"

static const Shape uniform = {SHAPE_EXACT, 0}, varying = {SHAPE_VARYING, 0};

/* A larger stride is of no use, and a gang's span could overflow. */
enum { LARGEST_STRIDE = 1 << 24 };

Shape shape_of(const GangShapes *shapes, Value value) {
    if (!LLVMIsAInstruction(value)) return uniform;
    const Shape *known = map_get(&shapes->values, value).pointer;
    return known ? *known : (Shape){SHAPE_UNSEEN, 0};
}

bool inherits_mask(const GangShapes *shapes, int place) {
    return !shapes->at[place].diverges && shapes->at[place].decider < shapes->blocks->at[place].source;
}

bool is_pure_call(Value instruction) {
    return starts_with(callee_name(instruction), "llvm.") &&
           has_attribute(callee_of(instruction), LLVMAttributeFunctionIndex, "speculatable");
}

bool may_write(Value instruction) {
    if (LLVMIsALoadInst(instruction)) return LLVMGetVolatile(instruction) || is_atomic_access(instruction);
    if (LLVMIsACallInst(instruction)) return !is_pure_call(instruction) && !is_call_to(instruction, INTRINSIC_LANE);
    return is_access(instruction) || LLVMIsAFenceInst(instruction);
}

bool is_contiguous(const GangShapes *shapes, Value access) {
    Shape address = shape_of(shapes, address_of(access));
    Type type = accessed_type(access);
    return has_stride(address) && type != i1 && (uint64_t)address.stride == size_of(type);
}

static Shape meet(Shape a, Shape b) {
    if (a.kind == SHAPE_UNSEEN || b.kind == SHAPE_UNSEEN) return a.kind == SHAPE_UNSEEN ? b : a;
    return has_stride(a) && has_stride(b) && a.stride == b.stride ? (Shape){MAX(a.kind, b.kind), a.stride} : varying;
}

/* What is computed from a measured value is only guessed. */
static Shape derived(Shape s) { return s.kind == SHAPE_MEASURED ? (Shape){SHAPE_GUESSED, s.stride} : s; }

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
    if (value == LLVMGetParam(shapes->blocks->function, GANG_FIRST))
        return (unsigned)__builtin_ctz(shapes->is_run ? NARROWEST : shapes->lanes);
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

Value stepping_operand(const GangShapes *shapes, Value comparison) {
    if (opcode_of(comparison) != LLVMICmp) return NULL;
    unsigned side = is_uniform(shape_of(shapes, operand(comparison, 0)));
    Value value = operand(comparison, side);
    Shape s = shape_of(shapes, value);
    bool is_wide = is_pointer(type_of(value)) || type_of(value) == i64 || type_of(value) == i32;
    return is_wide && has_stride(s) && s.stride && is_uniform(shape_of(shapes, operand(comparison, !side))) ? value
                                                                                                            : NULL;
}

/* Of an instruction that has a WrapRule. */
static Shape guess(const GangShapes *shapes, Value instruction, WrapRule rule, ShapeKind kind) {
    Value from = operand(instruction, 0);
    int64_t stride = shape_of(shapes, from).stride, number;
    uint64_t span = (uint64_t)stride * (shapes->lanes - 1);
    if (stride < 0 || span >> MIN(rule.bits - rule.is_signed, 63)) return varying;
    bool never_carries = kind == SHAPE_EXACT && !(span >> first_lane_zeros(shapes, from));
    if (shifts_right(instruction, &number))
        stride = (uint64_t)stride % (UINT64_C(1) << number) ? 0 : stride >> number;
    else if (opcode_of(instruction) == LLVMAnd && !(constant_operand(instruction, 1) & (uint64_t)(stride & -stride)))
        stride = 0;
    return (Shape){never_carries ? SHAPE_EXACT : SHAPE_GUESSED, stride};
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
    bool all_uniform = true;
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        Shape s = derived(shape_of(shapes, operand(instruction, i)));
        kind = MAX(kind, s.kind);
        all_uniform &= is_uniform(s);
    }
    if (all_uniform) return uniform;
    if (kind == SHAPE_VARYING || !is_number_or_pointer(type_of(instruction))) return varying;
    WrapRule rule = wrap_rule_of(shapes, instruction);
    if (rule.bits) return guess(shapes, instruction, rule, kind);
    uint64_t stride;
    if (!stride_of(shapes, instruction, &stride)) return varying;
    unsigned unused = 64 - MIN(bits_of(type_of(instruction)), 64);
    int64_t wrapped = (int64_t)(stride << unused) >> unused;
    return wrapped >= -LARGEST_STRIDE && wrapped <= LARGEST_STRIDE ? (Shape){kind, wrapped} : varying;
}

/* A phi or a select. If the lanes choose differently, most gangs may still agree: an index is clamped only at an edge.
 */
static Shape shape_of_choice(const GangShapes *shapes, Value choice, bool lanes_agree, bool may_measure) {
    Shape all = {SHAPE_UNSEEN, 0}, hope = varying;
    for (unsigned i = LLVMIsASelectInst(choice) ? 1 : 0; i < operand_count(choice); i++) {
        Shape s = derived(shape_of(shapes, operand(choice, i)));
        all = meet(all, s);
        if (has_stride(s) && s.stride && !has_stride(hope)) hope = (Shape){SHAPE_MEASURED, s.stride};
    }
    return lanes_agree && has_stride(all) ? all : may_measure ? hope : varying;
}

static Shape shape_of_instruction(const GangShapes *shapes, int place, Value instruction) {
    switch (opcode_of(instruction)) {
    case LLVMPHI:
        return shape_of_choice(shapes, instruction, !shapes->at[place].is_join,
                               shapes->blocks->at[place].loop != place);
    case LLVMSelect:
        return shape_of_choice(shapes, instruction, is_uniform(shape_of(shapes, operand(instruction, 0))), true);
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return varying;
    case LLVMCall:
        if (is_call_to(instruction, INTRINSIC_LANE)) return (Shape){SHAPE_EXACT, 1};
        if (is_call_to(instruction, INTRINSIC_IN_EVERY_LANE) || is_call_to(instruction, INTRINSIC_IS_FULL))
            return uniform;
        return is_pure_call(instruction) ? shape_of_arithmetic(shapes, instruction) : varying;
    default: return shape_of_arithmetic(shapes, instruction);
    }
}

/* Follows the lanes from a branch at which they part to the block where all meet again. Each path bears a label, and
 * where labels differ is a join. */
typedef struct {
    GangShapes *shapes;
    int *labels; /* a place, plus one */
    int meeting;
} Parting;

static void arrive(Parting *p, int place, int label) {
    bool joins = p->labels[place] && p->labels[place] != label;
    p->shapes->at[place].is_join |= joins;
    p->labels[place] = joins ? place + 1 : label;
}

/* Some lanes go round a loop without the others, so all meet only after it. Returns false if that is news. */
static bool go_round(Parting *p, int header) {
    const Outline *blocks = p->shapes->blocks;
    p->shapes->at[header].diverges = true;
    bool is_known = !is_in_loop(blocks, p->meeting, header);
    while (is_in_loop(blocks, p->meeting, header)) p->meeting = blocks->at[p->meeting].sink;
    NodeList exits = loop_exits(blocks, header);
    EACH(exit, exits) {
        p->shapes->at[*exit].is_join = true;
        p->labels[*exit] = *exit + 1;
    }
    return is_known;
}

static bool follow_lanes(Parting *p, int branch) {
    const Outline *blocks = p->shapes->blocks;
    for (int place = branch; place < blocks->count; place++) p->labels[place] = 0;
    for (int place = branch; place < blocks->count; place++) {
        if (place != branch && (!p->labels[place] || place == p->meeting)) continue;
        if (place != branch) p->shapes->at[place].decider = MAX(p->shapes->at[place].decider, branch);
        EACH(to, blocks->at[place].successors) {
            if (*to > place)
                arrive(p, *to, place == branch ? *to + 1 : p->labels[place]);
            else if (*to <= branch && !go_round(p, *to))
                return false;
        }
    }
    return true;
}

static bool update_branch(GangShapes *shapes, int place, int *labels) {
    const OutlineBlock *block = &shapes->blocks->at[place];
    if (block->successors.count < 2 || shapes->at[place].parts) return false;
    if (is_uniform(shape_of(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->block))))) return false;
    shapes->at[place].parts = true;
    Parting p = {shapes, labels, block->sink};
    while (!follow_lanes(&p, place)) continue;
    return true;
}

static bool update_value(GangShapes *shapes, int place, Value instruction) {
    if (type_of(instruction) == void_type) return false;
    Shape old = shape_of(shapes, instruction), now = meet(old, shape_of_instruction(shapes, place, instruction));
    if (now.kind == old.kind || set_has(&shapes->hopes, instruction)) return false;
    Shape *kept = map_at(&shapes->values, instruction)->pointer = NEW(Shape);
    *kept = now;
    if (shapes->is_run) *kept = hoped_shape(shapes, instruction);
    return true;
}

GangShapes find_shapes(const Kernel *nam, const Outline *blocks, unsigned lanes, bool is_run) {
    GangShapes shapes = {nam, blocks, lanes, is_run, .at = NEW_ARRAY(BlockShape, blocks->count)};
    if (is_run) shapes.early = find_early_instructions(blocks);
    int *labels = NEW_ARRAY(int, blocks->count);
    for (int place = 0; place < blocks->count; place++) shapes.at[place].decider = NO_NODE;
    for (bool changed = true; changed;) {
        changed = false;
        for (int place = 0; place < blocks->count; place++) {
            EACH_INSTRUCTION(instruction, blocks->at[place].block) changed |= update_value(&shapes, place, instruction);
            changed |= update_branch(&shapes, place, labels);
        }
    }
    shapes.bundles = find_bundles(&shapes);
    return shapes;
}
