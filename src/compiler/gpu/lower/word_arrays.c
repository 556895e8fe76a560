/* SPIR-V has no pointer arithmetic and no casts in tile or private memory. So an access there becomes accesses to the
 * elements of an array of integers:   *(double *)(p + 8 * i)   =>   join(array[2 * i], array[2 * i + 1]) */
#include "gpu/lower/placement.h"

#include "analysis/address.h"
#include "analysis/fragments.h"
#include "ir/build.h"
#include "transform/atomics.h"

#include <nam/matrix.h>
#include <string.h>

enum { QUAD = 16 }; /* bytes in a vector of four words */

/* The same bits as integers of another width. */
static ValueList regroup(ValueList from, unsigned to_bits) {
    unsigned from_bits = bits_of(type_of(from.at[0]));
    Type working = MAX(from_bits, to_bits) > 32 ? i64 : i32; /* Shifts are done at a legal width. */
    if (from_bits == to_bits) return from;
    ValueList to = {0};
    for (size_t bit = 0; bit < from.count * from_bits; bit += to_bits) {
        Value piece = ir_lshr(ir_resize(from.at[bit / from_bits], working), bit % from_bits);
        for (unsigned more = from_bits; more < to_bits; more += from_bits)
            piece = ir_or(piece, ir_shl(ir_resize(from.at[(bit + more) / from_bits], working), more));
        PUSH(to, ir_resize(piece, integer_type(to_bits)));
    }
    return to;
}

ValueList cut_into_units(Value value, unsigned unit) {
    ValueList lanes = {0};
    for (unsigned i = 0; i < lane_count(type_of(value)); i++) PUSH(lanes, ir_to_bits(ir_lane(value, i)));
    return regroup(lanes, 8 * unit);
}

Value join_units(ValueList units, Type type) {
    ValueList lanes = regroup(units, bits_of(lane_type(type)));
    EACH(lane, lanes) *lane = ir_from_bits(*lane, lane_type(type));
    return ir_gather(type, lanes.at);
}

typedef struct {
    const ArrayPlan *plan;
    Value number; /* of the array */
    unsigned unit;
    Map positions;  /* each pointer's offset in the array, as an i32 that counts grains */
    unsigned grain; /* in bytes: the largest power of two, up to the unit, that divides every offset */
} ArrayBuilder;

/* The low 32 bits of an index, computed in 32 bits as far back as that is cheap. */
static Value narrow(Value index, int depth) {
    enum { MAX_DEPTH = 6 };
    int64_t amount;
    LLVMOpcode opcode = depth < MAX_DEPTH && type_of(index) == i64 ? opcode_of(index) : 0;
    if (opcode == LLVMZExt || opcode == LLVMSExt) return ir_resize(operand(index, 0), i32);
    if (opcode == LLVMShl && integer_constant(operand(index, 1), &amount) && (uint64_t)amount < 32)
        return ir_shl(narrow(operand(index, 0), depth + 1), (unsigned)amount);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMAnd || opcode == LLVMOr ||
        opcode == LLVMXor) {
        Value first = narrow(operand(index, 0), depth + 1);
        bool adds = opcode == LLVMOr && LLVMGetIsDisjoint(index); /* A sum folds into the access's offset. */
        return ir_binary(adds ? LLVMAdd : opcode, first, narrow(operand(index, 1), depth + 1));
    }
    return ir_resize(index, i32);
}

static Value position_of(ArrayBuilder *b, Value pointer);

/* If the scale is no multiple of the grain, the index makes up for it. */
static Value in_grains(unsigned grain, AddressTerm term) {
    unsigned own = align_at(grain, term.scale);
    Value index = ir_ashr(narrow(term.index, 0), (unsigned)__builtin_ctz(grain / own));
    return ir_mul(index, ir_i32(term.scale / own));
}

/* Constants are kept outermost, where drivers see that neighbouring accesses can merge. */
static Value position_of_step(ArrayBuilder *b, Value step) {
    AddressSum sum = sum_of_address(step);
    Value position = position_of(b, sum.base);
    insert_after(step);
    EACH(term, sum.terms) position = ir_add(position, in_grains(b->grain, *term));
    return ir_add(position, ir_i32(sum.offset / b->grain));
}

static Value position_of_phi(ArrayBuilder *b, Value phi) {
    insert_before(phi);
    Value position = map_at(&b->positions, phi)->pointer = ir_phi(i32);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        add_incoming(position, position_of(b, LLVMGetIncomingValue(phi, i)), LLVMGetIncomingBlock(phi, i));
    return position;
}

static Value position_of_select(ArrayBuilder *b, Value select) {
    Value yes = position_of(b, operand(select, 1)), no = position_of(b, operand(select, 2));
    insert_after(select);
    return ir_select(operand(select, 0), yes, no);
}

static Value low_half(const ArrayBuilder *b, Value pointer) {
    return ir_ashr(ir_resize(ir_to_bits(pointer), i32), (unsigned)__builtin_ctz(b->grain));
}

static Value find_position(ArrayBuilder *b, Value pointer) {
    switch (opcode_of(pointer)) {
    case LLVMGetElementPtr: return position_of_step(b, pointer);
    case LLVMPHI: return position_of_phi(b, pointer);
    case LLVMSelect: return position_of_select(b, pointer);
    case LLVMFreeze: return position_of(b, operand(pointer, 0));
    case LLVMCall: insert_after(pointer); return low_half(b, pointer);
    default: break;
    }
    if (!LLVMIsAArgument(pointer)) return ir_i32((int64_t)(map_get(b->plan->offsets, pointer).number / b->grain));
    insert_at_start(LLVMGetParamParent(pointer));
    return low_half(b, pointer);
}

static Value position_of(ArrayBuilder *b, Value pointer) {
    Value position = map_get(&b->positions, pointer).pointer;
    if (position) return position;
    position = find_position(b, pointer);
    map_at(&b->positions, pointer)->pointer = position;
    return position;
}

static Value element(const ArrayBuilder *b, Value index, unsigned later) {
    return ir_call_to(INTRINSIC_ELEMENT, VALUES(b->number, later ? ir_add(index, ir_i32(later)) : index));
}

static Value aliased_like(Value original, Value access) {
    copy_aliasing(original, access);
    return access;
}

static void access_whole_units(const ArrayBuilder *b, Value access, Value index) {
    Type type = accessed_type(access);
    bool stores = LLVMIsAStoreInst(access);
    ValueList units = {0};
    if (stores) units = cut_into_units(operand(access, 0), b->unit);
    for (unsigned i = 0; i < size_of(type) / b->unit; i++) {
        if (stores)
            aliased_like(access, ir_store(units.at[i], element(b, index, i), 0));
        else
            PUSH(units, aliased_like(access, ir_load(integer_type(8 * b->unit), element(b, index, i), 0)));
    }
    replace(access, LLVMIsALoadInst(access) ? join_units(units, type) : NULL);
}

/* In tile memory another cell may be storing to the rest of the element. */
static void access_part_of_unit(const ArrayBuilder *b, Value access, Value address, Value shift) {
    Type type = accessed_type(access), unit_type = integer_type(8 * b->unit);
    shift = ir_resize(shift, unit_type);
    if (LLVMIsALoadInst(access)) {
        Value bits = ir_binary(LLVMLShr, aliased_like(access, ir_load(unit_type, address, 0)), shift);
        return replace(access, ir_from_bits(ir_resize(bits, integer_type(bits_of(type))), type));
    }
    Value others = ir_not(ir_binary(LLVMShl, ir_low_bits(unit_type, bits_of(type)), shift));
    Value part = ir_binary(LLVMShl, ir_resize(ir_to_bits(operand(access, 0)), unit_type), shift);
    if (b->plan->array.is_tile) {
        LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpAnd, address, others, LLVMAtomicOrderingMonotonic, false);
        LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpOr, address, part, LLVMAtomicOrderingMonotonic, false);
    } else {
        aliased_like(access, ir_store(ir_or(ir_and(aliased_like(access, ir_load(unit_type, address, 0)), others), part),
                                      address, 0));
    }
    replace(access, NULL);
}

/* These two leave the insertion point before the access. */
static Value position_for(ArrayBuilder *b, Value access) {
    Value position = b->plan->offsets ? position_of(b, address_of(access)) : NULL;
    insert_before(access);
    return position ?: low_half(b, address_of(access));
}

static Value index_at(const ArrayBuilder *b, Value position) {
    return ir_lshr(position, (unsigned)__builtin_ctz(b->unit / b->grain));
}

static void rewrite_access(ArrayBuilder *b, Value access) {
    Value position = position_for(b, access), index = index_at(b, position);
    if (is_part_access(access)) return LLVMSetOperand(access, 0, element(b, index, 0));
    bool is_whole = size_of(accessed_type(access)) >= b->unit;
    if (is_whole && is_atomic_access(access))
        return LLVMSetOperand(access, address_index(access), element(b, index, 0));
    if (is_whole) return access_whole_units(b, access, index);

    Value shift = ir_shl(ir_and(ir_mul(position, ir_i32(b->grain)), ir_i32(b->unit - 1)), 3);
    if (is_atomic_access(access))
        emulate_atomic(access, element(b, index, 0), integer_type(8 * b->unit), shift);
    else
        access_part_of_unit(b, access, element(b, index, 0), shift);
}

/* The accesses' size if all are of 8 bytes, or the least size if all are under 4; else 4. A 64-bit atomic needs 8. */
static unsigned choose_unit(ValueList accesses) {
    unsigned sizes = 0, atomic_sizes = 0;
    EACH(access, accesses) {
        if (is_part_access(*access)) continue;
        sizes |= (unsigned)size_of(accessed_type(*access));
        if (is_atomic_access(*access)) atomic_sizes |= (unsigned)size_of(accessed_type(*access));
    }
    if (sizes == 8 || (atomic_sizes & 8)) return 8;
    return sizes && sizes < 4 ? sizes & -sizes : 4;
}

/* An array may also be one of quads, vectors of four words, so that the driver need not merge accesses itself. */

/* The address in such an array: its terms count whole quads. `base` is NULL if the address has no such form. */
static AddressSum quad_address(const ArrayPlan *plan, Value access) {
    AddressSum sum = sum_of_address(address_of(access));
    bool suits = is_tile(sum.base) && sum.offset % 4 == 0;
    EACH(term, sum.terms) suits &= (uint64_t)term->scale * known_multiple(term->index) % QUAD == 0;
    if (!suits) return (AddressSum){0};
    sum.offset += (int64_t)map_get(plan->offsets, sum.base).number;
    return sum;
}

static bool moves_word(Value access) {
    return is_plain_access(access) && !LLVMGetVolatile(access) && size_of(accessed_type(access)) == 4;
}

static Value next_effect(Value instruction) {
    do instruction = LLVMGetNextInstruction(instruction);
    while (instruction && !is_access(instruction) && !LLVMIsACallInst(instruction));
    return instruction;
}

/* Whether four stores in a row fill one quad. */
static bool fills_quad(const ArrayPlan *plan, const Value *stores) {
    AddressSum first = quad_address(plan, stores[0]);
    for (int64_t i = 0; i < 4; i++) {
        if (!LLVMIsAStoreInst(stores[i]) || !moves_word(stores[i]) || (i && stores[i] != next_effect(stores[i - 1])))
            return false;
        AddressSum own = quad_address(plan, stores[i]);
        if (!own.base || own.offset != first.offset + 4 * i || own.terms.count != first.terms.count ||
            (own.terms.count && memcmp(own.terms.at, first.terms.at, own.terms.count * sizeof *own.terms.at) != 0))
            return false;
    }
    return first.offset % QUAD == 0;
}

/* A word is loaded with its whole quad, so there must be about four loads of each. A part of a fragment starts at a
 * quad, unless its rows are shorter. */
static bool suits_quads(const Kernel *nam, const ArrayPlan *plan, ValueList accesses) {
    size_t loads = 0, quads = 0;
    bool has_parts = false;
    if (!plan->array.is_tile || !plan->offsets) return false;
    for (size_t i = 0; i < accesses.count; i += LLVMIsAStoreInst(accesses.at[i]) ? 4 : 1) {
        Value access = accesses.at[i];
        AddressSum sum = quad_address(plan, access);
        if (is_part_access(access) && nam->unit_side * nam_scalar_size_(kind_named_by(access)) >= QUAD)
            has_parts = true;
        else if (LLVMIsALoadInst(access) && moves_word(access) && sum.base)
            loads++, quads += sum.offset % QUAD == 0;
        else if (i + 4 > accesses.count || !fills_quad(plan, accesses.at + i))
            return false;
    }
    return loads == 4 * quads && (has_parts || loads);
}

static Value quad_element(const ArrayBuilder *b, AddressSum sum) {
    Value index = ir_i32(0);
    EACH(term, sum.terms) index = ir_add(index, in_grains(QUAD, *term));
    return element(b, ir_add(index, ir_i32(sum.offset >> __builtin_ctz(QUAD))), 0);
}

/* LLVM later merges the loads of one quad. Returns how many accesses it has taken. */
static size_t rewrite_in_quads(ArrayBuilder *b, Value *accesses) {
    if (is_part_access(*accesses)) return rewrite_access(b, *accesses), 1;
    Type type = LLVMVectorType(i32, 4);
    AddressSum sum = quad_address(b->plan, *accesses);
    if (LLVMIsALoadInst(*accesses)) {
        insert_before(*accesses);
        Value quad = ir_load(type, quad_element(b, sum), 0);
        replace(*accesses, ir_from_bits(ir_lane(quad, (unsigned)(sum.offset & (QUAD - 1)) / 4), type_of(*accesses)));
        return 1;
    }
    insert_before(accesses[3]);
    Value words[4];
    for (unsigned i = 0; i < 4; i++) words[i] = ir_to_bits(operand(accesses[i], 0));
    Value quad = ir_gather(type, words);
    ir_store(quad, quad_element(b, sum), 0);
    for (unsigned i = 0; i < 4; i++) replace(accesses[i], NULL);
    return 4;
}

void build_word_array(Variant *code, const ArrayPlan *plan) {
    ValueList accesses = {0};
    EACH(access, plan->accesses) {
        if (!plan->array.is_tile && is_atomic_access(*access))
            make_access_plain(*access, &accesses);
        else
            PUSH(accesses, *access);
    }
    bool has_quads = suits_quads(&code->nam, plan, accesses);
    unsigned unit = has_quads ? QUAD : choose_unit(accesses);
    WordArray array = plan->array;
    array.unit = unit;
    array.length = MAX(1, round_up(plan->bytes, unit) / unit);
    array.is_per_subgroup &= array.length == NAM_MAX_SUBGROUPS_;
    EACH(access, accesses)
        array.starts_zeroed |= !array.is_tile && LLVMIsAStoreInst(*access) && size_of(accessed_type(*access)) < unit;
    if (array.is_tile) code->tile_bytes += array.length * unit;
    ArrayBuilder b = {plan, ir_i32((int64_t)code->arrays.count), unit,
                      .grain = plan->offsets ? align_at(unit, (int64_t)plan->strides) : 1};
    PUSH(code->arrays, array);
    for (size_t i = 0; i < accesses.count;) {
        if (has_quads)
            i += rewrite_in_quads(&b, accesses.at + i);
        else
            rewrite_access(&b, accesses.at[i++]);
    }
}
