#include "analysis/fields.h"

#include "analysis/address.h"
#include "analysis/calls.h"

#include <stdlib.h>

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

/* The pointers that a parameter, a phi or a select may be. */
static ValueList sources_of(Value pointer) {
    if (LLVMIsAArgument(pointer)) return arguments_for(pointer);
    ValueList sources = {0};
    for (unsigned i = LLVMIsASelectInst(pointer) ? 1 : 0; i < operand_count(pointer); i++)
        PUSH(sources, operand(pointer, i));
    return sources;
}

static Field field_of_base(Fields *fields, Value base) {
    if (!LLVMIsAArgument(base) && !LLVMIsAPHINode(base) && !LLVMIsASelectInst(base)) return (Field){0};
    Field *merged = map_get(&fields->merged, base).pointer;
    if (merged) return *merged;
    merged = map_at(&fields->merged, base)->pointer = NEW(Field); /* a cycle finds what is known so far */
    bool is_first = true;
    ValueList sources = sources_of(base);
    EACH(source, sources) {
        if (LLVMIsNull(*source) || LLVMIsUndef(*source)) continue;
        Field next = field_at(fields, *source, 1);
        if (is_first) *merged = next;
        is_first = false;
        merged->stride =
            common_divisor(common_divisor(merged->stride, next.stride), (uint64_t)labs(next.offset - merged->offset));
    }
    return *merged;
}

Field field_at(Fields *fields, Value address, uint64_t size) {
    AddressSum sum = sum_of_address(address);
    Field base = field_of_base(fields, sum.base);
    EACH(term, sum.terms) base.stride = common_divisor(base.stride, (uint64_t)labs(term->scale));
    return (Field){regions_of(fields->origins, address), base.offset + sum.offset, base.stride, size};
}

Fields find_fields(PointsTo *origins, Module module, RegionSet regions) {
    Fields fields = {.origins = origins};
    EACH_IN_MODULE(instruction, module) {
        bool stores = is_access(instruction) && !LLVMIsALoadInst(instruction);
        if (!stores && !is_memory_copy(instruction)) continue;
        int64_t size = stores ? (int64_t)stored_size(accessed_type(instruction)) : 0;
        if (!stores) integer_constant(operand(instruction, 2), &size);
        Field to = field_at(&fields, stores ? address_of(instruction) : operand(instruction, 0), (uint64_t)size);
        if (to.objects & regions) PUSH(fields.writes, (FieldWrite){instruction, to});
    }
    return fields;
}

bool sees(Field read, Field written) {
    if (!(read.objects & written.objects)) return false;
    int64_t distance = read.offset - written.offset, stride = (int64_t)MAX(read.stride, written.stride);
    bool are_both_arrays = read.stride && written.stride;
    if (are_both_arrays && read.stride != written.stride) return false;
    /* An array of pointers would cover every field, so only its first element is matched with a fixed one. */
    if (are_both_arrays || stride > (int64_t)sizeof(void *)) {
        distance = (distance % stride + stride) % stride;
        if (distance + (int64_t)read.size > stride) return true;
    }
    return -distance < (int64_t)read.size && (!written.size || distance < (int64_t)written.size);
}
