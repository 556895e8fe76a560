/* Modules are small, so declarations are found by walking their section. */
#include "module.h"

#include <stdlib.h>
#include <string.h>

enum { SPIRV_1_6 = 0x00010600 };

void module_append(Module *module, Words *to, Words more) {
    if (!module->status) module->status = RESERVE(*to, more.count);
    if (module->status || !more.count) return;
    memcpy(to->at + to->count, more.at, more.count * sizeof *more.at);
    to->count += more.count;
}

static uint32_t first_word(SpvOp op, size_t operands) { return (uint32_t)(1 + operands) << SpvWordCountShift | op; }

static void write_parts(Module *module, Section section, SpvOp op, Words head, Words rest) {
    module_append(module, &module->sections[section], WORDS(first_word(op, head.count + rest.count)));
    module_append(module, &module->sections[section], head);
    module_append(module, &module->sections[section], rest);
}

void module_write(Module *module, Section section, SpvOp op, Words operands) {
    write_parts(module, section, op, operands, NO_WORDS);
}

static bool starts_with(const uint32_t *words, Words start) {
    return !start.count || !memcmp(words, start.at, start.count * sizeof *words);
}

/* The instruction whose operands are `head`, then `results` words of any value, then `rest`; or NULL. */
static const uint32_t *find(const Module *module, Section section, SpvOp op, Words head, size_t results, Words rest) {
    const Words *words = &module->sections[section];
    uint32_t first = first_word(op, head.count + results + rest.count);
    for (size_t i = 0; i < words->count && !module->status; i += words->at[i] >> SpvWordCountShift) {
        const uint32_t *at = words->at + i;
        if (*at == first && starts_with(at + 1, head) && starts_with(at + 1 + head.count + results, rest)) return at;
    }
    return NULL;
}

void module_write_once(Module *module, Section section, SpvOp op, Words operands) {
    if (!find(module, section, op, operands, 0, NO_WORDS)) module_write(module, section, op, operands);
}

Id module_value(Module *module, SpvOp op, Id type, Words operands) {
    Id id = module_new_id(module);
    write_parts(module, SECTION_FUNCTIONS, op, WORDS(type, id), operands);
    return id;
}

Id module_type(Module *module, SpvOp op, Words operands) {
    const uint32_t *found = find(module, SECTION_GLOBALS, op, NO_WORDS, 1, operands);
    if (found) return found[1];
    write_parts(module, SECTION_GLOBALS, op, WORDS(module_new_id(module)), operands);
    return module->last_id;
}

Id module_constant(Module *module, Id type, Words value) {
    const uint32_t *found = find(module, SECTION_GLOBALS, SpvOpConstant, WORDS(type), 1, value);
    if (found) return found[2];
    write_parts(module, SECTION_GLOBALS, SpvOpConstant, WORDS(type, module_new_id(module)), value);
    return module->last_id;
}

Id module_shared(const Module *module, SharedKind kind, uint32_t number) {
    for (size_t i = 0; i < module->shared.count; i += 3)
        if (starts_with(module->shared.at + i, WORDS(kind, number))) return module->shared.at[i + 2];
    return 0;
}

void module_share(Module *module, SharedKind kind, uint32_t number, Id id) {
    module_append(module, &module->shared, WORDS(kind, number, id));
}

static void write_entry_point(Module *module, const char *name) {
    Words head = {0};
    module_append(module, &head, WORDS(SpvExecutionModelGLCompute, module->entry));
    for (size_t at = 0, size = strlen(name) + 1; at < size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, name + at, least(sizeof word, size - at));
        module_append(module, &head, WORDS(word));
    }
    write_parts(module, SECTION_ENTRY_POINT, SpvOpEntryPoint, head, module->variables);
    free(head.at);
}

nam_status module_finish(Module *module, const char *name, Words *out) {
    write_entry_point(module, name);
    module_append(module, out, WORDS(SpvMagicNumber, SPIRV_1_6, 0, module->last_id + 1, 0));
    for (int i = 0; i < SECTION_COUNT; i++) {
        module_append(module, out, module->sections[i]);
        free(module->sections[i].at);
    }
    free(module->variables.at);
    free(module->shared.at);
    return module->status;
}
