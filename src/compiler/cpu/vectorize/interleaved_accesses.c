/* Writes the accesses of an interleave group. If some lanes are idle, or their structs do not lie side by side after
 * all, the active lanes' structs are copied one by one to or from a buffer. */
#include "cpu/vectorize/gang_builder.h"
#include "cpu/vectorize/interleave_groups.h"

/* AVX-512 shuffles words across whole registers. */
static Transposition transposition_of(const GangBuilder *g, const InterleaveGroup *group) {
    bool is_free = (g->isa->has_mask_registers && group->unit >= 2) || unit_count(group) == 1;
    unsigned segment = MIN(g->lanes, (is_free ? g->isa->register_bytes : 16) / group->unit);
    bool is_one_short_piece = unit_count(group) == 1 && segment == g->lanes && group->used < struct_size(group);
    return (Transposition){g->lanes, is_one_short_piece ? segment / 2 : segment, unit_count(group)};
}

/* AVX2 has better shuffles for floats. */
static Type unit_type(const InterleaveGroup *group) {
    return group->unit == 8 ? f64 : group->unit == 4 ? f32 : integer_type(8 * group->unit);
}
static Type unit_vector(const GangBuilder *g, const InterleaveGroup *group) {
    return LLVMVectorType(unit_type(group), g->lanes);
}

static void reverse_if_falling(const GangBuilder *g, const InterleaveGroup *group, Value *units) {
    for (unsigned i = 0; group->stride < 0 && i < unit_count(group); i++)
        units[i] = take_lanes(units[i], units[i], g->lanes, (int)g->lanes - 1, -1);
}

/* Reads nothing from `end` on. A piece that would is read from an earlier address, and shifted. */
static Value load_piece(Type type, Value structs, int64_t offset, int64_t end) {
    int64_t size = (int64_t)size_of(type), missing = offset + size - end;
    if (missing <= 0) return ir_load(type, ir_offset_by(structs, offset), 1);
    if (missing >= size) return LLVMConstNull(type);
    Value early = ir_load(LLVMVectorType(i8, (unsigned)size), ir_offset_by(structs, end - size), 1);
    return ir_cast(LLVMBitCast, take_lanes(early, early, (unsigned)size, (int)missing, 1), type);
}

static Value *load_units(const GangBuilder *g, const InterleaveGroup *group, Value structs) {
    Transposition s = transposition_of(g, group);
    Type type = LLVMVectorType(unit_type(group), s.segment);
    unsigned count = s.lanes / s.segment * s.units;
    Value *pieces = NEW_ARRAY(Value, count);
    for (unsigned i = 0; i < count; i++)
        pieces[i] =
            load_piece(type, structs, (int64_t)(i * size_of(type)), struct_size(group) * (s.lanes - 1) + group->used);
    Value *units = units_from_pieces(s, pieces);
    reverse_if_falling(g, group, units);
    return units;
}

static Type integers(const GangBuilder *g, uint64_t bytes) {
    return LLVMVectorType(integer_type(8 * (unsigned)bytes), g->lanes);
}

static Value shift(const GangBuilder *g, LLVMOpcode how, Value vector, int64_t bytes) {
    return bytes ? ir_binary(how, vector, splat(g, ir_int(lane_type(type_of(vector)), 8 * bytes))) : vector;
}

static Value member_from(const GangBuilder *g, const InterleaveGroup *group, const Value *units, Member member) {
    Type type = vector_type(g, type_of(member.access));
    int64_t size = (int64_t)stored_size(type_of(member.access));
    Value bits = NULL;
    for (int64_t at = 0; at < size; at += group->unit) {
        Value unit = ir_cast(LLVMBitCast, units[(member.offset + at) / group->unit], integers(g, group->unit));
        unit = ir_resize(shift(g, LLVMLShr, unit, member.offset % group->unit), integers(g, (uint64_t)size));
        bits = bits ? ir_or(bits, shift(g, LLVMShl, unit, at)) : unit;
    }
    return ir_cast(is_pointer(lane_type(type)) ? LLVMIntToPtr : LLVMBitCast, bits, type);
}

/* An idle lane's value may be poison, and so may padding. Neither must spread to the bytes beside it. */
static void put_member(const GangBuilder *g, const InterleaveGroup *group, Value *units, Member member) {
    Value value = ir_freeze(vector_of(g, operand(member.access, 0)));
    int64_t size = (int64_t)stored_size(accessed_type(member.access)), within = member.offset % group->unit;
    value =
        ir_cast(is_pointer(lane_type(type_of(value))) ? LLVMPtrToInt : LLVMBitCast, value, integers(g, (uint64_t)size));
    for (int64_t at = 0; at < size; at += group->unit) {
        Value *unit = &units[(member.offset + at) / group->unit];
        Value bits = shift(g, LLVMShl, ir_resize(shift(g, LLVMLShr, value, at), integers(g, group->unit)), within);
        if (size < group->unit && *unit) {
            Value others =
                ir_not(ir_shl(ir_low_bits(integer_type(8 * group->unit), 8 * (unsigned)size), 8 * (unsigned)within));
            bits = ir_or(bits, ir_and(ir_cast(LLVMBitCast, *unit, type_of(bits)), splat(g, others)));
        }
        *unit = ir_cast(LLVMBitCast, bits, unit_vector(g, group));
    }
}

/* Where the gang's structs are. */
typedef struct {
    Value contiguous; /* the lowest one's address, if all lie side by side */
    Value is_usual;   /* an i1: whether they do and all lanes are active. NULL if that is sure. */
    Value buffer;     /* otherwise */
} Structs;

static Structs find_structs(GangBuilder *g, const InterleaveGroup *group) {
    Member leader = leading_member(group);
    GangValue address = gang_value(g, address_of(leader.access));
    Structs at = {ir_offset(address.scalar, ir_i64(MIN(group->stride, 0) * (g->lanes - 1) - leader.offset)),
                  both(address.holds, is_mask_full(g)), NULL};
    if (at.is_usual) at.buffer = spill_slot(g, 0, LLVMArrayType2(unit_vector(g, group), unit_count(group)));
    return at;
}

static void copy_structs_if_unusual(GangBuilder *g, const InterleaveGroup *group, Structs at, bool to_buffer) {
    if (!at.is_usual) return;
    Block after = following_block(), copies = following_block();
    branch_mostly(at.is_usual, after, copies);
    insert_at_end(copies);
    Member leader = leading_member(group);
    Value slot = spill_value(g, 1, address_of(leader.access));
    LaneLoop loop = open_lane_loop(g);
    Value own = ir_offset(lane_of(g, address_of(leader.access), slot, loop.lane), ir_i64(-leader.offset));
    Value index = group->stride < 0 ? ir_sub(ir_i64(g->lanes - 1), loop.lane) : loop.lane;
    Value buffered = ir_offset(at.buffer, ir_mul(index, ir_i64(struct_size(group))));
    Value bytes = ir_load(LLVMVectorType(i8, (unsigned)group->used), to_buffer ? own : buffered, 1);
    ir_store(bytes, to_buffer ? buffered : own, 1);
    close_lane_loop(loop);
    ir_jump(after);
    insert_at_end(after);
}

static Value address_in_use(Structs at) {
    return at.is_usual ? ir_select(at.is_usual, at.contiguous, at.buffer) : at.contiguous;
}

static void load_group(GangBuilder *g, const InterleaveGroup *group) {
    Structs at = find_structs(g, group);
    copy_structs_if_unusual(g, group, at, true);
    const Value *units = load_units(g, group, address_in_use(at));
    EACH(member, group->members)
        define(g, member->access, (GangValue){.vector = member_from(g, group, units, *member)});
}

static void store_group(GangBuilder *g, const InterleaveGroup *group) {
    Structs at = find_structs(g, group);
    if (group->has_gaps) copy_structs_if_unusual(g, group, at, true);
    unsigned count = unit_count(group);
    Value *units = group->has_gaps ? load_units(g, group, address_in_use(at)) : NEW_ARRAY(Value, count);
    EACH(member, group->members) put_member(g, group, units, *member);
    reverse_if_falling(g, group, units);
    ValueList structs = {structs_from_units(transposition_of(g, group), units), count, 0};
    store_vectors(g, leading_member(group).access, structs, address_in_use(at));
    copy_structs_if_unusual(g, group, at, false);
}

bool vectorize_in_group(GangBuilder *g, Value access) {
    const InterleaveGroup *group = group_of(g->shapes, access);
    if (group && leading_member(group).access == access) (is_loading(group) ? load_group : store_group)(g, group);
    return group;
}
