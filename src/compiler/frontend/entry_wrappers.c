/* Generates each nam's entry wrapper, where its device code starts. The wrapper of the i-th nam amounts to this:
 *
 *     extern const char __nam_arguments_i[argument_bytes];  // the argument buffer, aligned to argument_align
 *     extern char __nam_tile_i_p[tile_bytes];               // for the p-th parameter after the space, from 0
 *
 *     void __nam_entry_i(void) {
 *         name(__nam_space(),
 *              *(const T *)(__nam_arguments_i + offset),                        // a value, a slice or an atomic
 *              __nam_cell(*(void *const *)(__nam_arguments_i + offset), slot),  // this cell's element
 *              (void *)__nam_tile_i_p);                                         // tile memory
 *     }
 *
 * `slot` indexes Signature.slots. __nam_space and __nam_cell are placeholders, which build_entry replaces. */
#include "frontend/frontend.h"

#include <string.h>

static size_t slot_at(const Signature *nam, uint32_t offset) {
    size_t slot = 0;
    while (nam->slots.at[slot].offset != offset) slot++;
    return slot;
}

/* Returns the argument for a NAM_PER_TILE parameter, and adds statements around the call. Each cell works on its own
 * copy of a writable element, so that cells cannot race. */
static const char *pass_per_tile(Buffer *before, Buffer *after, const PointerSlot *slot, const char *address) {
    size_t size = slot->element_size;
    const char *element = format("*(char *const *)%s + nam_tile_index(__nam_space()) * %zu", address, size);
    element = format("__builtin_assume_aligned(%s, %zu)", element, (size_t)slot->element_align);
    if (slot->is_const) return element;
    const char *copy = format("__nam_copy_%u", slot->offset), *if_leader = "if (nam_is_tile_leader(__nam_space()))";
    buffer_printf(before, "char %s[%zu] __attribute__((aligned(%zu))) = {0}; ", copy, size,
                  (size_t)slot->element_align);
    buffer_printf(before, "%s __builtin_memcpy(%s, %s, %zu); ", if_leader, copy, element, size);
    buffer_printf(after, "%s __builtin_memcpy(%s, %s, %zu); ", if_leader, element, copy, size);
    return format("(void *)%s", copy);
}

static const char *pass_variable_array(const PointerSlot *slot, const char *address) {
    if (!slot->is_rows) return format("*(void *const *)%s", address);
    return format("(void *)(*(char *const *)%s + nam_index(__nam_space()) * (*(const size_t *)(%s + %zu) * %zu))",
                  address, address, offsetof(nam_variable_array, row_length), (size_t)slot->element_size);
}

static void write_wrapper(Buffer *code, const Signature *nam, size_t index) {
    Buffer arguments = {0}, before = {0}, after = {0};
    buffer_printf(&before, "{ ");
    buffer_printf(&after, "; ");
    buffer_printf(&arguments, "__nam_space()");
    buffer_printf(code, "extern const char __nam_arguments_%zu[%u] __attribute__((aligned(%u)));\n", index,
                  nam->argument_bytes, nam->argument_align);
    for (size_t p = 0; p < nam->parameters.count; p++) {
        const Parameter *param = &nam->parameters.at[p];
        const char *address = format("(__nam_arguments_%zu + %u)", index, param->offset);
        if (param->kind == NAM_PARAM_TILE) {
            buffer_printf(code, "extern char __nam_tile_%zu_%zu[%zu] __attribute__((aligned(%zu)));\n", index, p,
                          (size_t)param->tile_bytes, (size_t)param->tile_align);
            buffer_printf(&arguments, ", (void *)__nam_tile_%zu_%zu", index, p);
        } else if (param->kind == NAM_PARAM_PER_TILE) {
            const PointerSlot *slot = &nam->slots.at[slot_at(nam, param->offset)];
            buffer_printf(&arguments, ", %s", pass_per_tile(&before, &after, slot, address));
        } else if (param->length) {
            const PointerSlot *slot = &nam->slots.at[slot_at(nam, param->offset)];
            buffer_printf(&arguments, ", %s", pass_variable_array(slot, address));
        } else if (param->kind == NAM_PARAM_CELL) {
            buffer_printf(&arguments, ", __nam_cell(*(void *const *)%s, %zu)", address, slot_at(nam, param->offset));
        } else {
            buffer_printf(&arguments, ", *(const __typeof__(%s) *)%s", param->type, address);
        }
    }
    buffer_printf(code, "#line %u %s\n", nam->at.line, string_literal(nam->at.file, strlen(nam->at.file)));
    buffer_printf(code, "void __nam_entry_%zu(void) %s%s(%s)%s}\n", index, before.at, nam->name, arguments.at,
                  after.at);
}

const char *generate_entry_wrappers(SignatureList nams) {
    Buffer code = {0};
    buffer_printf(&code, "const struct nam_space *__nam_space(void);\n"
                         "void *__nam_cell(void *, unsigned long);\n");
    for (size_t i = 0; i < nams.count; i++) {
        force_definition(&code, &nams.at[i]);
        write_wrapper(&code, &nams.at[i], i);
    }
    return isolate_code(code);
}
