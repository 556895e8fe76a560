#include "reflection.h"

#include <stdlib.h>
#include <string.h>

static const void *part_of(const nam_reflection *block, uint32_t offset) { return (const char *)block + offset; }

static const nam_type *type_at(const nam_type *types, nam_type_number number) {
    return number ? &types[number - 1] : NULL;
}

static void fill_types(const nam_reflection *block, nam_type *types, nam_field *fields) {
    const nam_type_record *type = part_of(block, block->types.offset);
    for (uint32_t i = 0; i < block->types.count; i++, type++) {
        bool has_fields = type->kind == NAM_KIND_STRUCT || type->kind == NAM_KIND_UNION;
        types[i] = (nam_type){.name = part_of(block, type->name),
                              .kind = (nam_type_kind)type->kind,
                              .is_read_only = type->is_read_only,
                              .size = type->size,
                              .align = type->align,
                              .element = type_at(types, type->element),
                              .count = type->count,
                              .fields = has_fields ? fields + type->first_field : NULL};
    }
    const nam_field_record *field = part_of(block, block->fields.offset);
    for (uint32_t i = 0; i < block->fields.count; i++, field++)
        fields[i] = (nam_field){part_of(block, field->name), type_at(types, field->type), field->bit_offset / 8,
                                field->bit_offset % 8, (unsigned)field->bit_count};
}

Reflection *reflection_new(const nam_reflection *original) {
    Reflection *made =
        malloc(sizeof *made + original->parameters.count * sizeof(nam_parameter) +
               original->types.count * sizeof(nam_type) + original->fields.count * sizeof(nam_field) + original->size);
    if (!made) return NULL;
    nam_parameter *parameters = (nam_parameter *)(made + 1);
    nam_type *types = (nam_type *)(parameters + original->parameters.count);
    nam_field *fields = (nam_field *)(types + original->types.count);
    const nam_reflection *block = memcpy(fields + original->fields.count, original, original->size);
    fill_types(block, types, fields);
    const nam_parameter_record *record = part_of(block, block->parameters.offset);
    for (uint32_t i = 0; i < block->parameters.count; i++, record++)
        parameters[i] = (nam_parameter){part_of(block, record->name), (nam_parameter_kind)record->kind,
                                        record->is_read_only, type_at(types, record->type)};
    *made = (Reflection){block, parameters};
    return made;
}

bool reflection_matches(const Reflection *reflection, const nam_reflection *block) {
    return reflection->block->size == block->size && !memcmp(reflection->block, block, block->size);
}
