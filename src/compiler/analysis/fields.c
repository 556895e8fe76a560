/* Finds the offsets that each pointer may have in its object (see fields.h), by abstract interpretation over strided
 * intervals, with widening. */
#include "analysis/fields.h"

#include "analysis/allocations.h"
#include "analysis/calls.h"

#include <stdlib.h>

/* No object is larger, so an interval can stop here. */
#define FAR (INT64_C(1) << 40)

static const Offsets NOWHERE = {1, 0, 0}, START = {0, 0, 0}, ANYWHERE = {-FAR, FAR, 1};

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Those of the offsets that lie between two bounds. */
static Offsets clip(Offsets of, int64_t low, int64_t high) {
    if (is_empty(of) || of.high < low || of.low > high) return NOWHERE;
    if (of.low < low) of.low += (int64_t)round_up((uint64_t)(low - of.low), of.stride);
    if (of.high > high) of.high -= (int64_t)round_up((uint64_t)(of.high - high), of.stride);
    return of.low == of.high ? (Offsets){of.low, of.low, 0} : of;
}

static Offsets sum(Offsets a, Offsets b) {
    if (is_empty(a) || is_empty(b)) return NOWHERE;
    return clip((Offsets){a.low + b.low, a.high + b.high, common_divisor(a.stride, b.stride)}, -FAR, FAR);
}

static Offsets merge(Offsets a, Offsets b) {
    if (is_empty(a) || is_empty(b)) return is_empty(a) ? b : a;
    uint64_t stride = common_divisor(common_divisor(a.stride, b.stride), (uint64_t)labs(a.low - b.low));
    return (Offsets){MIN(a.low, b.low), MAX(a.high, b.high), stride};
}

Offsets overlap(Field read, Field written) {
    if (!(read.object & written.object)) return NOWHERE;
    Offsets back = {-written.offsets.high, -written.offsets.low, written.offsets.stride};
    return clip(sum(read.offsets, back), read.size ? 1 - (int64_t)read.size : -FAR,
                written.size ? (int64_t)written.size - 1 : FAR);
}

/* The largest value of an index that is known not to be negative; else -1. */
static int64_t largest_index(Value index) {
    int64_t bound;
    LLVMOpcode opcode = opcode_of(index);
    if (opcode == LLVMZExt) return largest_index(operand(index, 0)) < 0 ? FAR : largest_index(operand(index, 0));
    return (opcode == LLVMAnd || opcode == LLVMURem) && integer_constant(operand(index, 1), &bound) ? MAX(bound, -1)
                                                                                                    : -1;
}

/* `length` is that of the array, or 0 if it is unknown. The index may reach just past the end. */
static Offsets multiples(Value index, uint64_t scale, uint64_t length) {
    int64_t step = (int64_t)scale, most = step ? FAR / step : 0, known;
    if (integer_constant(index, &known))
        return known < -most || known > most ? ANYWHERE : (Offsets){known * step, known * step, 0};
    int64_t largest = largest_index(index), count = largest < 0 ? most : MIN(largest, most);
    if (length) count = MIN(count, (int64_t)length);
    return (Offsets){length || largest >= 0 ? 0 : -most * step, count * step, scale};
}

/* Such an address cannot be the one past the end of its array. */
static bool is_only_accessed(Value address) {
    EACH_USER(user, address)
        if (!is_access(user) || address_of(user) != address || (LLVMIsAStoreInst(user) && operand(user, 0) == address))
            return false;
    return true;
}

static Offsets offsets_of_step(Value step) {
    Type type = LLVMGetGEPSourceElementType(step);
    Offsets total = START;
    for (unsigned i = 1; i < operand_count(step); i++) {
        Value index = operand(step, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = (unsigned)constant_operand(step, i);
            total =
                sum(total, (Offsets){(int64_t)member_offset(type, member), (int64_t)member_offset(type, member), 0});
            type = member_type(type, member);
            continue;
        }
        uint64_t length = i > 1 ? member_count(type) : 0;
        if (i > 1) type = LLVMGetElementType(type);
        if (length > 1 && (i + 1 < operand_count(step) || is_only_accessed(step))) length--;
        total = sum(total, multiples(index, size_of(type), length));
    }
    return total;
}

typedef struct {
    Offsets offsets;
    int changes;
} Entry;

static Map *entries_of(Fields *f, RegionSet object) { return &f->offsets[lowest_region(object)]; }

static Offsets known_offsets(Fields *f, Value value, RegionSet object) {
    const Entry *known = map_get(entries_of(f, object), value).pointer;
    return known ? known->offsets : NOWHERE;
}

static Offsets offsets_of(Fields *f, Value value, RegionSet object) {
    if (!(regions_of(f->origins, value) & object)) return NOWHERE;
    if (LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value)) return START;
    if (!LLVMIsAConstant(value)) return known_offsets(f, value, object);
    if (opcode_of(value) != LLVMGetElementPtr) return ANYWHERE;
    return sum(offsets_of(f, operand(value, 0), object), offsets_of_step(value));
}

Field field_at(Fields *fields, RegionSet object, Value address, Offsets shift, uint64_t size) {
    return (Field){object, clip(sum(offsets_of(fields, address, object), shift), 0, FAR), size};
}

/* Widening: a bound that keeps moving, as in a loop, goes to its limit. */
static void include(Fields *f, Value value, RegionSet object, Offsets more) {
    enum { MOST_CHANGES = 4 };
    if (is_empty(more)) return;
    MapValue *slot = map_at(entries_of(f, object), value);
    if (!slot->pointer) *(Entry *)(slot->pointer = NEW(Entry)) = (Entry){NOWHERE, 0};
    Entry *entry = slot->pointer;
    Offsets old = entry->offsets, now = merge(old, more);
    if (now.low == old.low && now.high == old.high && now.stride == old.stride) return;
    if (++entry->changes > MOST_CHANGES) {
        int64_t stride = (int64_t)now.stride;
        if (now.low < old.low) now.low -= (FAR + now.low) / stride * stride;
        if (now.high > old.high) now.high += (FAR - now.high) / stride * stride;
    }
    entry->offsets = now;
    f->changed = true;
}

const void *key_of_copied_read(Value copy, RegionSet object, Offsets within, uint64_t size, int copies) {
    uint64_t words[] = {(uintptr_t)copy,
                        (uint64_t)object,
                        (uint64_t)(object >> 64),
                        (uint64_t)within.low,
                        (uint64_t)within.high,
                        within.stride,
                        size,
                        (uint64_t)copies};
    return (const void *)(uintptr_t)(fold_hash(hash_bytes(HASH_START, words, sizeof words)) | 1);
}

static Offsets offsets_read(Fields *f, RegionSet object, Value address, Offsets shift, uint64_t size, int copies);

/* An answer may be out of date within a round. But then that round has changed something, and is not the last. */
static Offsets offsets_copied(Fields *f, RegionSet object, Value copy, Offsets within, uint64_t size, int copies) {
    const void *key = key_of_copied_read(copy, object, within, size, copies);
    Offsets *known = map_get(&f->copied, key).pointer;
    if (known) return *known;
    *(known = NEW(Offsets)) = offsets_read(f, object, operand(copy, 1), within, size, copies + 1);
    map_at(&f->copied, key)->pointer = known;
    return *known;
}

/* The offsets in `object` of the pointers that a read may give. */
static Offsets offsets_read(Fields *f, RegionSet object, Value address, Offsets shift, uint64_t size, int copies) {
    bool may_lie_outside = contents_of(f->origins, regions_of(f->origins, address) & ~f->own) & object;
    RegionSet from = regions_of(f->origins, address);
    Offsets found = NOWHERE;
    Field read = {0};
    EACH(write, f->writes) {
        if (write->to.object && !(write->to.object & from)) continue;
        if (write->to.object != read.object) read = field_at(f, write->to.object, address, shift, size);
        Offsets within = overlap(read, write->to);
        if (!write->to.object && may_lie_outside) within = ANYWHERE;
        Value writer = write->instruction;
        if (is_empty(within)) continue;
        if (!is_memory_copy(writer))
            within = offsets_of(f, operand(writer, LLVMIsAStoreInst(writer) ? 0 : operand_count(writer) - 1), object);
        else if (copies < MOST_COPIES)
            within = offsets_copied(f, object, writer, within, size, copies);
        else
            within = ANYWHERE;
        found = merge(found, within);
    }
    return found;
}

static Offsets merge_operands(Fields *f, Value user, RegionSet object) {
    Offsets found = NOWHERE;
    for (unsigned i = 0; i < operand_count(user); i++) found = merge(found, offsets_of(f, operand(user, i), object));
    return found;
}

static Offsets transfer(Fields *f, Value instruction, RegionSet object) {
    if (is_access(instruction))
        return offsets_read(f, object, address_of(instruction), START, stored_size(accessed_type(instruction)), 0);
    switch (opcode_of(instruction)) {
    case LLVMAlloca: return START;
    case LLVMGetElementPtr:
        if (LLVMIsNull(operand(instruction, 0))) return ANYWHERE;
        return sum(offsets_of(f, operand(instruction, 0), object), offsets_of_step(instruction));
    case LLVMCall:
        if (is_allocation(instruction)) return START;
        return defined_callee(instruction) ? known_offsets(f, callee_of(instruction), object) : ANYWHERE;
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMExtractValue:
    case LLVMInsertValue: return merge_operands(f, instruction, object);
    default: return ANYWHERE;
    }
}

#define EACH_OBJECT(object, regions) \
    for (RegionSet rest_ = (regions), object; (object = rest_ & -rest_); rest_ &= ~object)

static void pass_on(Fields *f, Value from, Value to) {
    EACH_OBJECT(object, regions_of(f->origins, from) & f->own) include(f, to, object, offsets_of(f, from, object));
}

static void visit(Fields *f, Value instruction) {
    Value callee = defined_callee(instruction);
    for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
        pass_on(f, operand(instruction, i), LLVMGetParam(callee, i));
    if (LLVMIsAReturnInst(instruction) && operand_count(instruction))
        pass_on(f, operand(instruction, 0), function_of(instruction));
    EACH_OBJECT(object, regions_of(f->origins, instruction) & f->own)
    include(f, instruction, object, transfer(f, instruction, object));
}

static Value destination_of(Value write) { return is_access(write) ? address_of(write) : operand(write, 0); }

static Field written_field(Fields *f, Value write, RegionSet object) {
    int64_t size = is_access(write) ? (int64_t)stored_size(accessed_type(write)) : 0;
    if (!is_access(write) && !integer_constant(operand(write, 2), &size)) size = 0;
    return field_at(f, object, destination_of(write), START, (uint64_t)size);
}

static bool may_store_pointer(const Fields *f, Value instruction) {
    if (!is_access(instruction)) return is_memory_copy(instruction);
    return LLVMIsAStoreInst(instruction) ? regions_of(f->origins, operand(instruction, 0))
                                         : !LLVMIsALoadInst(instruction);
}

Fields find_fields(PointsTo *origins, Module module, RegionSet own) {
    Fields f = {origins, own, .changed = true};
    EACH_IN_MODULE(instruction, module) {
        if (!may_store_pointer(&f, instruction)) continue;
        RegionSet to = regions_of(origins, destination_of(instruction));
        EACH_OBJECT(object, to & own) PUSH(f.writes, {instruction, {.object = object}});
        bool is_narrow = is_access(instruction) && stored_size(accessed_type(instruction)) < sizeof(void *);
        if ((to & ~own) && !is_narrow) PUSH(f.writes, {.instruction = instruction});
    }
    while (f.changed) {
        f.changed = false;
        f.copied = (Map){0};
        EACH(write, f.writes) write->to = written_field(&f, write->instruction, write->to.object);
        EACH_IN_MODULE(instruction, module) visit(&f, instruction);
    }
    return f;
}
