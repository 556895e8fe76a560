/* Splits a load or a store of any type and alignment into accesses of legal types that are naturally aligned. */
#include "analysis/address.h"
#include "support/bug.h"
#include "transform/legalize/parts.h"

/* A place in the memory that the original access covers. */
typedef struct {
    Value original, base;
    int64_t offset;
} Cursor;

static Cursor advance(Cursor at, uint64_t bytes) { return (Cursor){at.original, at.base, at.offset + (int64_t)bytes}; }
static unsigned alignment_of(Cursor at) { return align_at(LLVMGetAlignment(at.original), at.offset); }

static Value like_original(Cursor at, Value access) {
    copy_aliasing(at.original, access);
    LLVMSetVolatile(access, LLVMGetVolatile(at.original));
    return access;
}

static Value load_at(Cursor at, Type type) {
    return like_original(at, ir_load(type, ir_offset_by(at.base, at.offset), alignment_of(at)));
}

static void store_at(Cursor at, Value value) {
    like_original(at, ir_store(value, ir_offset_by(at.base, at.offset), alignment_of(at)));
}

/* The largest naturally aligned piece that can start here. */
static unsigned piece_size(Cursor at, unsigned bytes_left) {
    unsigned size = MIN(8, alignment_of(at));
    while (size > bytes_left) size /= 2;
    return size;
}

/* For an address of unknown alignment: reads just the aligned words that hold the bytes, and shifts them together. */
static Value load_through_words(Cursor at, unsigned words, Type type) {
    Value address = ir_offset_by(at.base, at.offset), skew = ir_and(ir_to_bits(address), ir_i64(3));
    Value first = ir_offset(address, ir_sub(ir_i64(0), skew)), by = ir_shl(ir_resize(skew, i32), 3);
    Value low = like_original(at, ir_load(i32, first, 4)), result = LLVMConstNull(type);
    for (unsigned i = 1; i <= words; i++) {
        Value offset = i < words ? ir_i64(4L * i) : ir_select(ir_is_zero(by), ir_i64(4L * i - 4), ir_i64(4L * i));
        Value high = like_original(at, ir_load(i32, ir_offset(first, offset), 4));
        Value word = ir_or(ir_binary(LLVMLShr, low, by), ir_binary(LLVMShl, ir_shl(high, 1), ir_sub(ir_i32(31), by)));
        result = ir_or(result, ir_shl(ir_resize(word, type), 32 * (i - 1)));
        low = high;
    }
    return result;
}

static Value load_limb(Cursor at, unsigned bytes, Type type) {
    if (bytes % 4 == 0 && alignment_of(at) < 4 && bytes / alignment_of(at) > 2)
        return load_through_words(at, bytes / 4, type);
    Value limb = NULL;
    for (unsigned done = 0, size; done < bytes; done += size) {
        size = piece_size(advance(at, done), bytes - done);
        Value piece = ir_shl(ir_resize(load_at(advance(at, done), integer_type(8 * size)), type), 8 * done);
        limb = limb ? ir_or(limb, piece) : piece;
    }
    return limb;
}

static unsigned limb_bytes(unsigned bits, unsigned limb) { return MIN(8, (bits + 7) / 8 - 8 * limb); }

static Integer load_integer(Cursor at, unsigned bits) {
    ValueList limbs = {0};
    for (unsigned i = 0; i < limb_count(bits); i++)
        PUSH(limbs, load_limb(advance(at, 8UL * i), limb_bytes(bits, i), limb_type(bits)));
    return bits % 8 ? integer_from_limbs(bits, limbs) : (Integer){bits, limbs};
}

static void store_integer(Cursor at, Integer number) {
    for (unsigned i = 0; i < number.limbs.count; i++) {
        for (unsigned done = 0, size, bytes = limb_bytes(number.bits, i); done < bytes; done += size) {
            Cursor here = advance(at, 8UL * i + done);
            size = piece_size(here, bytes - done);
            store_at(here, ir_resize(ir_lshr(number.limbs.at[i], 8 * done), integer_type(8 * size)));
        }
    }
}

static Cursor at_member(Cursor at, Type type, unsigned index) {
    if (is_vector(type) && bits_of(lane_type(type)) != 8 * size_of(lane_type(type)))
        bug_at(at.original, "a vector in memory whose lanes are no whole bytes");
    return advance(at, member_offset(type, index));
}

static ValueList load_value(Cursor at, Type type) {
    if (has_limbs(type)) return parts_of_integer(load_integer(at, bits_of(type)));
    if (is_legal(type) && alignment_of(at) >= size_of(type)) return only(load_at(at, type));
    if (is_legal(type)) return only(scalar_of_bits(load_integer(at, bits_of(type)), type));
    ValueList parts = {0};
    for (unsigned i = 0; i < member_count(type); i++)
        parts = append(parts, load_value(at_member(at, type, i), member_type(type, i)));
    return parts;
}

/* Returns the first part that the value did not take. */
static Value *store_value(Cursor at, Type type, Value *parts) {
    if (has_limbs(type)) {
        store_integer(at, integer_of_parts(type, (ValueList){parts, limb_count(bits_of(type)), 0}));
        return parts + limb_count(bits_of(type));
    }
    if (is_legal(type)) {
        alignment_of(at) >= size_of(type) ? store_at(at, parts[0]) : store_integer(at, integer_of_bits(parts[0]));
        return parts + 1;
    }
    for (unsigned i = 0; i < member_count(type); i++)
        parts = store_value(at_member(at, type, i), member_type(type, i), parts);
    return parts;
}

ValueList load_parts(Value original, Value address) {
    return load_value((Cursor){original, address, 0}, type_of(original));
}

void store_parts(Value original, Value address, ValueList parts) {
    store_value((Cursor){original, address, 0}, accessed_type(original), parts.at);
}
