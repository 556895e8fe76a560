/* Linking a cell function: its instructions are copied with new ids, which namcc has marked, so no grammar is needed.
 * What a module may declare only once (simple types, the push constants, built-ins and specialisation constants) is
 * merged with what is there. Globals go first, because decorations precede what they name. */
#include "link.h"

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    SpirvId id;     /* in the module; 0 until it is first met */
    bool is_merged; /* it was declared already, decorations and all */
} Name;

typedef struct {
    Module *module;
    SpirvBuilder *builder; /* the module's */
    const uint32_t *words, *end, *ids;
    Name *names;
    WordList operands; /* of the instruction at hand, renumbered */
    Linked linked;
} Linker;

#define EACH_INSTRUCTION(at, linker) \
    for (const uint32_t *at = (linker)->words + SPIRV_HEADER_WORDS; at < (linker)->end; at += spirv_length(at))

static SpirvId renamed(Linker *linker, SpirvId old) {
    if (!linker->names[old].id) linker->names[old].id = spirv_new_id(linker->builder);
    return linker->names[old].id;
}

/* The instruction's words from `first` on. Valid until the next call. */
static WordList renumber(Linker *linker, const uint32_t *at, uint32_t first) {
    linker->operands.count = 0;
    for (uint32_t i = first; i < spirv_length(at); i++) {
        size_t index = (size_t)(at - linker->words) + i;
        bool is_id = linker->ids[index / 32] >> index % 32 & 1;
        spirv_append(linker->builder, &linker->operands, WORDS(is_id ? renamed(linker, at[i]) : at[i]));
    }
    return linker->operands;
}

static void copy(Linker *linker, SpirvSection section, const uint32_t *at) {
    spirv_write(linker->builder, section, spirv_opcode(at), renumber(linker, at, 1));
}

static void copy_once(Linker *linker, SpirvSection section, const uint32_t *at) {
    spirv_write_once(linker->builder, section, spirv_opcode(at), renumber(linker, at, 1));
}

static uint32_t decoration_of(const Linker *linker, SpirvId old, SpvDecoration decoration) {
    EACH_INSTRUCTION(at, linker)
        if (spirv_opcode(at) == SpvOpDecorate && at[1] == old && at[2] == decoration) return at[3];
    return 0;
}

/* `shared` is the module's id for something that it may declare only once. Returns whether it has done so already. */
static bool merge(Linker *linker, SpirvId old, SpirvId *shared) {
    if (*shared) linker->names[old] = (Name){*shared, true};
    *shared = renamed(linker, old);
    return linker->names[old].is_merged;
}

static void link_variable(Linker *linker, const uint32_t *at) {
    SpirvId old = at[2];
    if (at[3] == SpvStorageClassPushConstant && merge(linker, old, push_constants_of(linker->module))) return;
    if (at[3] == SpvStorageClassInput &&
        merge(linker, old, built_in_of(linker->module, decoration_of(linker, old, SpvDecorationBuiltIn))))
        return;
    if (at[3] == SpvStorageClassPrivate) linker->linked.ports = renamed(linker, old);
    copy(linker, SECTION_GLOBALS, at);
    spirv_append(linker->builder, &linker->module->interface, WORDS(renamed(linker, old)));
}

static void link_global(Linker *linker, const uint32_t *at) {
    switch (spirv_opcode(at)) {
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeFunction:
        linker->names[at[1]].id = spirv_type(linker->builder, spirv_opcode(at), renumber(linker, at, 2));
        break;
    case SpvOpVariable: link_variable(linker, at); break;
    case SpvOpSpecConstant:
        if (!merge(linker, at[2],
                   spirv_intern(linker->builder, SpvOpSpecConstant,
                                WORDS(decoration_of(linker, at[2], SpvDecorationSpecId)))))
            copy(linker, SECTION_GLOBALS, at);
        break;
    default: copy(linker, SECTION_GLOBALS, at);
    }
}

static SpirvSection section_of(SpvOp op) {
    switch (op) {
    case SpvOpCapability: return SECTION_CAPABILITIES;
    case SpvOpExtension: return SECTION_EXTENSIONS;
    case SpvOpExtInstImport: return SECTION_IMPORTS;
    case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint: return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_EXECUTION_MODES;
    case SpvOpDecorate:
    case SpvOpMemberDecorate: return SECTION_DECORATIONS;
    default: return SECTION_GLOBALS;
    }
}

/* The float modes pass to the module's own entry point; the tile does not. */
static void link_mode(Linker *linker, const uint32_t *at) {
    WordList operands = renumber(linker, at, 1);
    if (spirv_opcode(at) != SpvOpExecutionMode || !operands.count) return;
    operands.at[0] = linker->module->entry;
    spirv_write_once(linker->builder, SECTION_EXECUTION_MODES, SpvOpExecutionMode, operands);
}

static void link_preamble(Linker *linker, const uint32_t *at) {
    SpirvSection section = section_of(spirv_opcode(at));
    if (section == SECTION_ENTRY_POINTS)
        linker->linked.function = renamed(linker, at[2]);
    else if (section == SECTION_EXECUTION_MODES)
        link_mode(linker, at);
    else if (section == SECTION_DECORATIONS && !linker->names[at[1]].is_merged)
        copy(linker, section, at);
    else if (section < SECTION_ENTRY_POINTS)
        copy_once(linker, section, at);
}

static void link_all(Linker *linker) {
    EACH_INSTRUCTION(at, linker) {
        if (spirv_opcode(at) == SpvOpFunction) break;
        if (section_of(spirv_opcode(at)) == SECTION_GLOBALS) link_global(linker, at);
    }
    bool in_functions = false;
    EACH_INSTRUCTION(at, linker) {
        in_functions |= spirv_opcode(at) == SpvOpFunction;
        if (in_functions)
            copy(linker, SECTION_FUNCTIONS, at);
        else
            link_preamble(linker, at);
    }
}

Linked module_link(Module *module, const nam_descriptor *descriptor) {
    const nam_cell_function *cell = nam_cell_function_of(descriptor);
    const uint32_t *words = nam_descriptor_array(descriptor, cell->words);
    Linker linker = {module,
                     &module->builder,
                     words,
                     words + cell->words.count,
                     nam_descriptor_array(descriptor, cell->ids),
                     .names = calloc(words[SPIRV_BOUND_WORD], sizeof(Name))};
    if (linker.names)
        link_all(&linker);
    else
        module->builder.failure = SPIRV_OUT_OF_MEMORY;
    free(linker.names);
    free(linker.operands.at);
    return linker.linked;
}
