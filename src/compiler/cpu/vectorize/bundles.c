/* Writes the accesses of a bundle (see records.h). If some lanes are idle, or their records do not lie side by side
 * after all, the active lanes' records are copied one by one to or from a buffer. */
#include "cpu/vectorize/records.h"
#include "cpu/vectorize/shuffles.h"
#include "cpu/vectorize/widener.h"

#include "ir/build.h"

/* AVX-512 shuffles words across whole registers. */
static Sorting sorting_of(const Widener *w, const Bundle *b) {
    bool is_free = (w->isa->has_mask_registers && b->unit >= 2) || unit_count(b) == 1;
    unsigned group = MIN(w->lanes, (is_free ? w->isa->register_bytes : 16) / b->unit);
    bool is_one_short_piece = unit_count(b) == 1 && group == w->lanes && b->used < record_size(b);
    return (Sorting){w->lanes, is_one_short_piece ? group / 2 : group, unit_count(b)};
}

/* AVX2 has better shuffles for floats. */
static Type unit_type(const Bundle *b) { return b->unit == 8 ? f64 : b->unit == 4 ? f32 : integer_type(8 * b->unit); }
static Type unit_vector(const Widener *w, const Bundle *b) { return LLVMVectorType(unit_type(b), w->lanes); }

static void reverse_if_falling(const Widener *w, const Bundle *b, Value *units) {
    for (unsigned i = 0; b->stride < 0 && i < unit_count(b); i++)
        units[i] = take_lanes(units[i], units[i], w->lanes, (int)w->lanes - 1, -1);
}

/* Reads nothing from `end` on. A piece that would is read from an earlier place, and shifted. */
static Value load_piece(Type type, Value records, int64_t offset, int64_t end) {
    int64_t size = (int64_t)size_of(type), missing = offset + size - end;
    if (missing <= 0) return ir_load(type, ir_offset_by(records, offset), 1);
    if (missing >= size) return LLVMConstNull(type);
    Value early = ir_load(LLVMVectorType(i8, (unsigned)size), ir_offset_by(records, end - size), 1);
    return ir_cast(LLVMBitCast, take_lanes(early, early, (unsigned)size, (int)missing, 1), type);
}

static Value *load_units(const Widener *w, const Bundle *b, Value records) {
    Sorting s = sorting_of(w, b);
    Type type = LLVMVectorType(unit_type(b), s.group);
    unsigned count = s.lanes / s.group * s.units;
    Value *pieces = NEW_ARRAY(Value, count);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = load_piece(type, records, (int64_t)(i * size_of(type)), record_size(b) * (s.lanes - 1) + b->used);
    Value *units = units_from_pieces(s, pieces);
    reverse_if_falling(w, b, units);
    return units;
}

static Type integers(const Widener *w, uint64_t bytes) {
    return LLVMVectorType(integer_type(8 * (unsigned)bytes), w->lanes);
}

static Value shift(const Widener *w, LLVMOpcode how, Value vector, int64_t bytes) {
    return bytes ? ir_binary(how, vector, splat(w, ir_int(lane_type(type_of(vector)), 8 * bytes))) : vector;
}

static Value field_from(const Widener *w, const Bundle *b, const Value *units, Field field) {
    Type type = kept_type(w, type_of(field.access));
    int64_t size = (int64_t)stored_size(type_of(field.access));
    Value bits = NULL;
    for (int64_t at = 0; at < size; at += b->unit) {
        Value unit = ir_cast(LLVMBitCast, units[(field.offset + at) / b->unit], integers(w, b->unit));
        unit = ir_resize(shift(w, LLVMLShr, unit, field.offset % b->unit), integers(w, (uint64_t)size));
        bits = bits ? ir_or(bits, shift(w, LLVMShl, unit, at)) : unit;
    }
    return ir_cast(is_pointer(lane_type(type)) ? LLVMIntToPtr : LLVMBitCast, bits, type);
}

/* An idle lane's value may be poison, and so may padding. Neither must spread to the bytes beside it. */
static void put_field(const Widener *w, const Bundle *b, Value *units, Field field) {
    Value value = ir_freeze(vector_of(w, operand(field.access, 0)));
    int64_t size = (int64_t)stored_size(accessed_type(field.access)), within = field.offset % b->unit;
    value =
        ir_cast(is_pointer(lane_type(type_of(value))) ? LLVMPtrToInt : LLVMBitCast, value, integers(w, (uint64_t)size));
    for (int64_t at = 0; at < size; at += b->unit) {
        Value *unit = &units[(field.offset + at) / b->unit];
        Value bits = shift(w, LLVMShl, ir_resize(shift(w, LLVMLShr, value, at), integers(w, b->unit)), within);
        if (size < b->unit && *unit) {
            Value others =
                ir_not(ir_shl(ir_low_bits(integer_type(8 * b->unit), 8 * (unsigned)size), 8 * (unsigned)within));
            bits = ir_or(bits, ir_and(ir_cast(LLVMBitCast, *unit, type_of(bits)), splat(w, others)));
        }
        *unit = ir_cast(LLVMBitCast, bits, unit_vector(w, b));
    }
}

/* Where the gang's records are. */
typedef struct {
    Value in_line;  /* the lowest one's address, if all lie side by side */
    Value is_usual; /* an i1: whether they do and all lanes are active. NULL if that is sure. */
    Value buffer;   /* otherwise */
} Records;

static Records find_records(Widener *w, const Bundle *b) {
    Field leader = leading_field(b);
    WideValue address = wide_of(w, address_of(leader.access));
    Records at = {ir_offset(address.scalar, ir_i64(MIN(b->stride, 0) * (w->lanes - 1) - leader.offset)),
                  both(address.holds, is_mask_full(w)), NULL};
    if (at.is_usual) at.buffer = spill_slot(w, 0, LLVMArrayType2(unit_vector(w, b), unit_count(b)));
    return at;
}

static void copy_records_if_unusual(Widener *w, const Bundle *b, Records at, bool to_buffer) {
    if (!at.is_usual) return;
    Block after = following_block(), copies = following_block();
    branch_mostly(at.is_usual, after, copies);
    insert_at_end(copies);
    Field leader = leading_field(b);
    Value slot = spill_value(w, 1, address_of(leader.access));
    LaneLoop loop = open_lane_loop(w);
    Value own = ir_offset(lane_of(w, address_of(leader.access), slot, loop.lane), ir_i64(-leader.offset));
    Value place = b->stride < 0 ? ir_sub(ir_i64(w->lanes - 1), loop.lane) : loop.lane;
    Value buffered = ir_offset(at.buffer, ir_mul(place, ir_i64(record_size(b))));
    Value record = ir_load(LLVMVectorType(i8, (unsigned)b->used), to_buffer ? own : buffered, 1);
    ir_store(record, to_buffer ? buffered : own, 1);
    close_lane_loop(loop);
    ir_jump(after);
    insert_at_end(after);
}

static Value address_in_use(Records at) {
    return at.is_usual ? ir_select(at.is_usual, at.in_line, at.buffer) : at.in_line;
}

static void load_bundle(Widener *w, const Bundle *b) {
    Records at = find_records(w, b);
    copy_records_if_unusual(w, b, at, true);
    const Value *units = load_units(w, b, address_in_use(at));
    EACH(field, b->fields) define(w, field->access, (WideValue){.vector = field_from(w, b, units, *field)});
}

static void store_bundle(Widener *w, const Bundle *b) {
    Records at = find_records(w, b);
    if (b->has_gaps) copy_records_if_unusual(w, b, at, true);
    unsigned count = unit_count(b);
    Value *units = b->has_gaps ? load_units(w, b, address_in_use(at)) : NEW_ARRAY(Value, count);
    EACH(field, b->fields) put_field(w, b, units, *field);
    reverse_if_falling(w, b, units);
    ValueList records = {records_from_units(sorting_of(w, b), units), count, 0};
    store_vectors(w, leading_field(b).access, records, address_in_use(at));
    copy_records_if_unusual(w, b, at, false);
}

bool widen_in_bundle(Widener *w, Value access) {
    const Bundle *b = bundle_of(w->shapes, access);
    if (b && leading_field(b).access == access) (is_loading(b) ? load_bundle : store_bundle)(w, b);
    return b;
}
