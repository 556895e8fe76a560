/* Linking a cell function: its instructions are copied with new ids, which namcc has marked, so no grammar is needed.
 * What a module may declare only once (simple types, the push constants, built-ins and specialisation constants) is
 * merged with what is there. Globals go first, because decorations precede what they name. */
#include "module.h"

#include "runtime/support/error.h"

#include <stdlib.h>

typedef struct {
    Id id;          /* in the module; 0 until it is first met */
    bool is_merged; /* it was declared already, decorations and all */
} Name;

typedef struct {
    Module *module;
    const uint32_t *words, *end, *ids;
    Name *names;
    Words operands; /* of the instruction at hand, renumbered */
    Linked linked;
} Linker;

#define EACH_INSTRUCTION(at, linker) \
    for (const uint32_t *at = (linker)->words + HEADER_WORDS; at < (linker)->end; at += length_of(at))

static SpvOp opcode_of(const uint32_t *at) { return (SpvOp)(*at & SpvOpCodeMask); }
static uint32_t length_of(const uint32_t *at) { return *at >> SpvWordCountShift; }

static Id renamed(Linker *linker, Id old) {
    if (!linker->names[old].id) linker->names[old].id = module_new_id(linker->module);
    return linker->names[old].id;
}

/* The instruction's words from `first` on. Valid until the next call. */
static Words renumber(Linker *linker, const uint32_t *at, uint32_t first) {
    linker->operands.count = 0;
    for (uint32_t i = first; i < length_of(at); i++) {
        size_t index = (size_t)(at - linker->words) + i;
        bool is_id = linker->ids[index / 32] >> index % 32 & 1;
        module_append(linker->module, &linker->operands, WORDS(is_id ? renamed(linker, at[i]) : at[i]));
    }
    return linker->operands;
}

static void copy(Linker *linker, Section section, const uint32_t *at) {
    module_write(linker->module, section, opcode_of(at), renumber(linker, at, 1));
}

static void copy_once(Linker *linker, Section section, const uint32_t *at) {
    module_write_once(linker->module, section, opcode_of(at), renumber(linker, at, 1));
}

static uint32_t decoration_of(const Linker *linker, Id old, SpvDecoration decoration) {
    EACH_INSTRUCTION(at, linker)
        if (opcode_of(at) == SpvOpDecorate && at[1] == old && at[2] == decoration) return at[3];
    return 0;
}

/* Returns whether the module has it already. */
static bool merge(Linker *linker, Id old, SharedKind kind, uint32_t number) {
    Id known = module_shared(linker->module, kind, number);
    if (known)
        linker->names[old] = (Name){known, true};
    else
        module_share(linker->module, kind, number, renamed(linker, old));
    return known;
}

static void link_variable(Linker *linker, const uint32_t *at) {
    Id old = at[2];
    if (at[3] == SpvStorageClassPushConstant && merge(linker, old, SHARED_PUSH_CONSTANTS, 0)) return;
    if (at[3] == SpvStorageClassInput &&
        merge(linker, old, SHARED_BUILT_IN, decoration_of(linker, old, SpvDecorationBuiltIn)))
        return;
    if (at[3] == SpvStorageClassPrivate) linker->linked.ports = renamed(linker, old);
    copy(linker, SECTION_GLOBALS, at);
    module_append(linker->module, &linker->module->variables, WORDS(renamed(linker, old)));
}

static void link_global(Linker *linker, const uint32_t *at) {
    switch (opcode_of(at)) {
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeFunction:
        linker->names[at[1]].id = module_type(linker->module, opcode_of(at), renumber(linker, at, 2));
        break;
    case SpvOpVariable: link_variable(linker, at); break;
    case SpvOpSpecConstant:
        if (!merge(linker, at[2], SHARED_SPEC_CONSTANT, decoration_of(linker, at[2], SpvDecorationSpecId)))
            copy(linker, SECTION_GLOBALS, at);
        break;
    default: copy(linker, SECTION_GLOBALS, at);
    }
}

static Section section_of(SpvOp op) {
    switch (op) {
    case SpvOpCapability: return SECTION_CAPABILITIES;
    case SpvOpExtension: return SECTION_EXTENSIONS;
    case SpvOpExtInstImport: return SECTION_IMPORTS;
    case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint: return SECTION_ENTRY_POINT;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_MODES;
    case SpvOpDecorate:
    case SpvOpMemberDecorate: return SECTION_DECORATIONS;
    default: return SECTION_GLOBALS;
    }
}

/* The float modes pass to the module's own entry point; the tile does not. */
static void link_mode(Linker *linker, const uint32_t *at) {
    Words operands = renumber(linker, at, 1);
    if (opcode_of(at) != SpvOpExecutionMode || !operands.count) return;
    operands.at[0] = linker->module->entry;
    module_write_once(linker->module, SECTION_MODES, SpvOpExecutionMode, operands);
}

static void link_preamble(Linker *linker, const uint32_t *at) {
    Section section = section_of(opcode_of(at));
    if (section == SECTION_ENTRY_POINT)
        linker->linked.function = renamed(linker, at[2]);
    else if (section == SECTION_MODES)
        link_mode(linker, at);
    else if (section == SECTION_DECORATIONS && !linker->names[at[1]].is_merged)
        copy(linker, section, at);
    else if (section < SECTION_ENTRY_POINT)
        copy_once(linker, section, at);
}

static void link_all(Linker *linker) {
    EACH_INSTRUCTION(at, linker) {
        if (opcode_of(at) == SpvOpFunction) break;
        if (section_of(opcode_of(at)) == SECTION_GLOBALS) link_global(linker, at);
    }
    bool in_functions = false;
    EACH_INSTRUCTION(at, linker) {
        in_functions |= opcode_of(at) == SpvOpFunction;
        if (in_functions)
            copy(linker, SECTION_FUNCTIONS, at);
        else
            link_preamble(linker, at);
    }
}

Linked module_link(Module *module, const nam_descriptor *descriptor) {
    enum { BOUND_WORD = 3 };
    const nam_cell_function *cell = nam_cell_function_of(descriptor);
    const uint32_t *words = nam_descriptor_array(descriptor, cell->words);
    Linker linker = {module, words, words + cell->words.count, nam_descriptor_array(descriptor, cell->ids),
                     .names = calloc(words[BOUND_WORD], sizeof(Name))};
    if (linker.names)
        link_all(&linker);
    else
        module->status = no_host_memory();
    free(linker.names);
    free(linker.operands.at);
    return linker.linked;
}
