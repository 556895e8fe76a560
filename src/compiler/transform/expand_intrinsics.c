/* Expands LLVM's intrinsics, and bit casts of vectors, into plain instructions on integers of any width. What is left
 * has an instruction in SPIR-V: bit counts and reversal at 32 bits, and a few functions of float and double.
 *
 *     llvm.umin(a, b)   =>   a < b ? a : b              llvm.ctpop.i64(x)   =>   ctpop.i32(low) + ctpop.i32(high) */
#include "ir/build.h"
#include "kernel/kernel.h"

#include <string.h>

static unsigned width_of(Value number) { return bits_of(type_of(number)); }
static Value chunk_of(Value number, unsigned at) { return ir_resize(ir_lshr(number, at), i32); }
static Value sign_bit(Value like) { return ir_shl(ir_like(like, 1), width_of(like) - 1); }

static Value count_bits(const char *family, Value x) {
    unsigned width = width_of(x), padded = (unsigned)round_up(width, 32);
    bool leading = equal(family, "ctlz");
    Value count = ir_i32(equal(family, "ctpop") ? 0 : width);
    for (unsigned done = 0; done < padded; done += 32) {
        unsigned at = leading ? done : padded - 32 - done; /* The chunk that decides comes last. */
        Value chunk = chunk_of(x, at);
        if (equal(family, "ctpop")) {
            count = ir_add(count, ir_llvm_intrinsic(family, i32, VALUES(chunk)));
        } else {
            Value within = ir_llvm_intrinsic(family, i32, VALUES(chunk, ir_int(i1, 0)));
            Value outside = ir_i32(leading ? (int64_t)width - at - 32 : at);
            count = ir_select(ir_is_zero(chunk), count, ir_add(within, outside));
        }
    }
    return ir_resize(count, type_of(x));
}

static Value swap_bytes(Value word) {
    Value middle = ir_or(ir_shl(ir_and(word, ir_i32(0xFF00)), 8), ir_and(ir_lshr(word, 8), ir_i32(0xFF00)));
    return ir_or(ir_or(ir_shl(word, 24), ir_lshr(word, 24)), middle);
}

static Value reverse(Value x, bool bytes) {
    unsigned padded = (unsigned)round_up(width_of(x), 32);
    Value reversed = LLVMConstNull(integer_type(padded));
    for (unsigned at = 0; at < padded; at += 32) {
        Value chunk =
            bytes ? swap_bytes(chunk_of(x, at)) : ir_llvm_intrinsic("bitreverse", i32, VALUES(chunk_of(x, at)));
        reversed = ir_or(reversed, ir_shl(ir_resize(chunk, type_of(reversed)), padded - 32 - at));
    }
    return ir_resize(ir_lshr(reversed, padded - width_of(x)), type_of(x));
}

static Value funnel_shift(Value high, Value low, Value amount, bool left) {
    unsigned width = width_of(high);
    bool is_power_of_two = !(width & (width - 1));
    Value by = is_power_of_two ? ir_and(amount, ir_like(amount, width - 1))
                               : ir_resize(ir_binary(LLVMURem, ir_resize(amount, i32), ir_i32(width)), type_of(high));
    Value rest = ir_sub(ir_like(by, width), by);
    bool rotates = high == low && is_power_of_two;
    if (rotates) rest = ir_and(rest, ir_like(rest, width - 1));
    Value shifted = ir_or(ir_binary(LLVMShl, high, left ? by : rest), ir_binary(LLVMLShr, low, left ? rest : by));
    return rotates ? shifted : ir_select(ir_is_zero(by), left ? high : low, shifted);
}

static Value overflows(LLVMOpcode opcode, bool is_signed, Value a, Value b, Value result) {
    if (opcode == LLVMMul) {
        Value (*widen)(Value, Type) = is_signed ? ir_resize_signed : ir_resize;
        Type wide = integer_type(2 * width_of(a));
        return ir_compare(LLVMIntNE, ir_mul(widen(a, wide), widen(b, wide)), widen(result, wide));
    }
    if (!is_signed) return opcode == LLVMAdd ? ir_compare(LLVMIntULT, result, a) : ir_compare(LLVMIntULT, a, b);
    return ir_is_negative(ir_and(ir_xor(result, a), opcode == LLVMAdd ? ir_xor(result, b) : ir_xor(a, b)));
}

static LLVMOpcode opcode_named(const char *name) {
    return name[1] == 'a' ? LLVMAdd : name[1] == 's' ? LLVMSub : LLVMMul;
}

/* `name` is like "sadd.with.overflow.i32" or "usub.sat.i8". */
static Value checked_arithmetic(const char *name, Value call) {
    bool is_signed = name[0] == 's';
    LLVMOpcode opcode = opcode_named(name);
    Value a = operand(call, 0), b = operand(call, 1), result = ir_binary(opcode, a, b);
    Value overflowed = overflows(opcode, is_signed, a, b, result);
    if (!starts_with(name + 4, ".sat")) return ir_gather(type_of(call), (Value[]){result, overflowed});
    Value limit = is_signed ? ir_select(ir_is_negative(a), sign_bit(a), ir_not(sign_bit(a)))
                            : ir_like(a, opcode == LLVMAdd ? -1 : 0);
    return ir_select(overflowed, limit, result);
}

/* LLVM's scalariser leaves these whole, since they return a struct. */
static Value checked_vector_arithmetic(const char *name, Value call) {
    Type type = type_of(call);
    unsigned count = lane_count(member_type(type, 0));
    Value *results = NEW_ARRAY(Value, count), *flags = NEW_ARRAY(Value, count);
    for (unsigned i = 0; i < count; i++) {
        Value a = ir_lane(operand(call, 0), i), b = ir_lane(operand(call, 1), i);
        results[i] = ir_binary(opcode_named(name), a, b);
        flags[i] = overflows(opcode_named(name), name[0] == 's', a, b, results[i]);
    }
    return ir_gather(type, (Value[]){ir_gather(member_type(type, 0), results), ir_gather(member_type(type, 1), flags)});
}

/* `name` starts with "smin", "smax", "umin" or "umax". */
static Value min_max(const char *name, Value a, Value b) {
    Value less = ir_compare(name[0] == 's' ? LLVMIntSLT : LLVMIntULT, a, b);
    return name[2] == 'i' ? ir_select(less, a, b) : ir_select(less, b, a);
}

static Value three_way(bool is_signed, Value a, Value b, Type result) {
    LLVMIntPredicate less = is_signed ? LLVMIntSLT : LLVMIntULT;
    return ir_sub(ir_resize(ir_compare(less, b, a), result), ir_resize(ir_compare(less, a, b), result));
}

/* Returns the name after "llvm." if the call is of one of the families, which spaces separate. */
static const char *match(Value call, const char *families) {
    for (char *rest = format("%s", families), *family; (family = strsep(&rest, " "));)
        if (is_llvm_intrinsic(call, family)) return callee_name(call) + sizeof "llvm";
    return NULL;
}

static const char *stem_of(const char *name) { return format("%.*s", (int)strcspn(name, "."), name); }

static Value integer_intrinsic(Value call) {
    const char *name;
    Value a = operand(call, 0);
    if ((name = match(call, "smin smax umin umax"))) return min_max(name, a, operand(call, 1));
    if (match(call, "abs")) return ir_select(ir_is_negative(a), LLVMBuildNeg(builder(), a, ""), a);
    if ((name = match(call, "fshl fshr"))) return funnel_shift(a, operand(call, 1), operand(call, 2), name[3] == 'l');
    if ((name = match(call, "sadd uadd ssub usub smul.with umul.with"))) return checked_arithmetic(name, call);
    if ((name = match(call, "scmp ucmp"))) return three_way(name[0] == 's', a, operand(call, 1), type_of(call));
    if (match(call, "bswap")) return reverse(a, true);
    if (type_of(a) == i32) return NULL;
    if (match(call, "bitreverse")) return reverse(a, false);
    return (name = match(call, "ctpop ctlz cttz")) ? count_bits(stem_of(name), a) : NULL;
}

/* llvm.is.fpclass, on the bits, so that it holds where subnormals are flushed. The mask's bits run from signalling NaN
 * and quiet NaN through -infinity to +infinity. `starts` has the least magnitude of each class. */
static Value classify(Value x, uint64_t mask) {
    unsigned fraction = type_of(x) == f16 ? 10 : type_of(x) == f32 ? 23 : 52;
    Value bits = ir_to_bits(x), magnitude = ir_and(bits, ir_not(sign_bit(bits))), negative = ir_is_negative(bits);
    Value least_normal = ir_shl(ir_like(bits, 1), fraction), infinity = ir_sub(sign_bit(bits), least_normal);
    Value starts[] = {ir_like(bits, 0),
                      ir_like(bits, 1),
                      least_normal,
                      infinity,
                      ir_add(infinity, ir_like(bits, 1)),
                      ir_add(infinity, ir_lshr(least_normal, 1))};
    Value answer = NULL, previous = NULL;
    for (int kind = 0; kind < 6; kind++) {
        bool if_positive = mask >> (kind < 4 ? 6 + kind : kind - 4) & 1;
        bool if_negative = mask >> (kind < 4 ? 5 - kind : kind - 4) & 1;
        Value here = if_positive == if_negative ? ir_int(i1, if_positive) : if_negative ? negative : ir_not(negative);
        if (here != previous)
            answer = answer ? ir_select(ir_compare(LLVMIntUGE, magnitude, starts[kind]), here, answer) : here;
        previous = here;
    }
    return answer;
}

static Value copy_sign(Value magnitude, Value sign) {
    Value a = ir_to_bits(magnitude), b = ir_to_bits(sign);
    return ir_from_bits(ir_or(ir_and(a, ir_not(sign_bit(a))), ir_and(b, sign_bit(b))), type_of(magnitude));
}

/* IEEE 754-2019's minimum and maximum: NaN wins, and -0 is less than +0. */
static Value float_min_max(Value a, Value b, bool least) {
    Value same = ir_from_bits(ir_binary(least ? LLVMOr : LLVMAnd, ir_to_bits(a), ir_to_bits(b)), type_of(a));
    Value chosen = ir_select(LLVMBuildFCmp(builder(), least ? LLVMRealOLT : LLVMRealOGT, a, b, ""), a, b);
    chosen = ir_select(LLVMBuildFCmp(builder(), LLVMRealOEQ, a, b, ""), same, chosen);
    return ir_select(LLVMBuildFCmp(builder(), LLVMRealUNO, a, b, ""), ir_binary(LLVMFAdd, a, b), chosen);
}

static Value unless_nan(Value x, Value otherwise) {
    return ir_select(LLVMBuildFCmp(builder(), LLVMRealUNO, x, x, ""), otherwise, x);
}

/* Lavapipe's own Trunc and RoundEven are wrong for doubles, but its Floor is right. */
static Value round_double(Value x, bool to_nearest) {
    Value magnitude = ir_llvm_intrinsic("fabs", f64, VALUES(x)), two_to_52 = LLVMConstReal(f64, 0x1p52);
    if (!to_nearest) return copy_sign(ir_llvm_intrinsic("floor", f64, VALUES(magnitude)), x);
    Value rounded = ir_binary(LLVMFSub, ir_binary(LLVMFAdd, magnitude, two_to_52), two_to_52);
    return ir_select(LLVMBuildFCmp(builder(), LLVMRealOLT, magnitude, two_to_52, ""), copy_sign(rounded, x), x);
}

/* Computes a function of halves in float. */
static Value through_float(Value call) {
    ValueList arguments = arguments_of(call);
    EACH(argument, arguments) *argument = ir_cast(LLVMFPExt, *argument, f32);
    return ir_cast(LLVMFPTrunc, ir_llvm_intrinsic(stem_of(callee_name(call) + sizeof "llvm"), f32, arguments), f16);
}

static Value float_intrinsic(Value call) {
    const char *name;
    Value a = operand(call, 0);
    if (match(call, "is.fpclass")) return classify(a, constant_operand(call, 1));
    if (match(call, "copysign")) return copy_sign(a, operand(call, 1));
    if (match(call, "canonicalize arithmetic.fence")) return a;
    if ((name = match(call, "minimum maximum"))) return float_min_max(a, operand(call, 1), name[1] == 'i');
    if ((name = match(call, "minimumnum maximumnum")))
        return float_min_max(unless_nan(a, operand(call, 1)), unless_nan(operand(call, 1), a), name[1] == 'i');
    if (type_of(a) == f64 && (name = match(call, "trunc rint nearbyint roundeven")))
        return round_double(a, name[0] != 't');
    return type_of(call) == f16 ? through_float(call) : NULL;
}

static Value reduce_pair(const char *how, Value a, Value b) {
    static const struct {
        const char *name;
        LLVMOpcode opcode;
    } plain[] = {{"add.", LLVMAdd}, {"mul.", LLVMMul},   {"and.", LLVMAnd},  {"or.", LLVMOr},
                 {"xor.", LLVMXor}, {"fadd.", LLVMFAdd}, {"fmul.", LLVMFMul}};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (starts_with(how, plain[i].name)) return ir_binary(plain[i].opcode, a, b);
    if (how[0] != 'f') return min_max(how, a, b);
    if (how[4] != '.') return float_min_max(a, b, how[2] == 'i');
    return ir_llvm_intrinsic(how[2] == 'i' ? "minnum" : "maxnum", type_of(a), VALUES(a, b));
}

static Value reduce_vector(Value call) {
    bool has_start = LLVMGetNumArgOperands(call) == 2;
    Value vector = operand(call, has_start), total = has_start ? operand(call, 0) : ir_lane(vector, 0);
    for (unsigned lane = !has_start; lane < lane_count(type_of(vector)); lane++)
        total = reduce_pair(callee_name(call) + sizeof "llvm.vector.reduce", total, ir_lane(vector, lane));
    return total;
}

static Value cast_vector(Value from, Type to) {
    Type whole = integer_type(bits_of(to)), lane = lane_type(to);
    Value bits = LLVMConstNull(whole), *lanes = NEW_ARRAY(Value, lane_count(to));
    for (unsigned i = 0; i < lane_count(type_of(from)); i++) {
        Value part = ir_to_bits(ir_lane(from, i));
        bits = ir_or(bits, ir_shl(ir_resize(part, whole), i * width_of(part)));
    }
    for (unsigned i = 0; i < lane_count(to); i++)
        lanes[i] = ir_from_bits(ir_resize(ir_lshr(bits, i * bits_of(lane)), integer_type(bits_of(lane))), lane);
    return ir_gather(to, lanes);
}

static Value expansion_of(Value instruction) {
    if (opcode_of(instruction) == LLVMBitCast) {
        bool has_vector = is_vector(type_of(instruction)) || is_vector(type_of(operand(instruction, 0)));
        return has_vector ? cast_vector(operand(instruction, 0), type_of(instruction)) : NULL;
    }
    Value first = operand(instruction, 0);
    if (is_llvm_intrinsic(instruction, "vector.reduce")) return reduce_vector(instruction);
    if (is_llvm_intrinsic(instruction, "ptrmask"))
        return ir_offset(first, ir_sub(ir_i64(0), ir_and(ir_to_bits(first), ir_not(operand(instruction, 1)))));
    if (is_integer(type_of(first))) return integer_intrinsic(instruction);
    const char *checked = match(instruction, "sadd.with uadd.with ssub.with usub.with smul.with umul.with");
    if (checked) return checked_vector_arithmetic(checked, instruction);
    return is_float(type_of(first)) ? float_intrinsic(instruction) : NULL;
}

void expand_intrinsics(Kernel *nam) {
    EACH_IN_MODULE(instruction, nam->module) {
        if (opcode_of(instruction) != LLVMBitCast && !starts_with(callee_name(instruction), "llvm.")) continue;
        if (match(instruction, "assume lifetime experimental.noalias donothing sideeffect fake.use")) {
            replace(instruction, NULL);
            continue;
        }
        insert_before(instruction);
        Value expansion = expansion_of(instruction);
        if (expansion) replace(instruction, expansion);
    }
}
