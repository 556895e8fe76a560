#include "analysis/fields.h"

#include "analysis/address.h"

/* A parameter points at a field if all calls pass the same one. */
static Field field_of_parameter(Fields *fields, Value parameter) {
    Field *known = map_get(&fields->parameters, parameter).pointer;
    if (known) return *known;
    known = map_at(&fields->parameters, parameter)->pointer = NEW(Field); /* what recursive calls find */

    Value function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter) index++;
    ValueList calls = direct_calls(function);
    Field agreed = {.kind = FIELD_UNKNOWN};
    EACH(call, calls) {
        Field passed = field_at(fields, operand(*call, index), 1);
        if (call == calls.at) agreed = passed;
        if (passed.kind != agreed.kind || passed.offset != agreed.offset) agreed.kind = FIELD_UNKNOWN;
    }
    return *known = agreed;
}

Field field_at(Fields *fields, Value address, uint64_t size) {
    AddressSum sum = sum_of_address(address);
    Field field = LLVMIsAArgument(sum.base) ? field_of_parameter(fields, sum.base) : (Field){.kind = FIELD_FIXED};
    bool steps = sum.terms.count || LLVMIsAPHINode(sum.base) || LLVMIsASelectInst(sum.base);
    if (field.kind == FIELD_FIXED && (steps || !size)) field.kind = FIELD_INDEXED;
    return (Field){field.kind, regions_of(fields->origins, address), field.offset + sum.offset, size};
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
    if (written.kind == FIELD_UNKNOWN) return true;
    return written.offset < read.offset + (int64_t)read.size &&
           read.offset < written.offset + (int64_t)MAX(written.size, 1);
}
