/* Validates, parses and disassembles a finished module, with the Khronos library SPIRV-Tools. */
#include "gpu/spirv/module.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { HEADER_WORDS = 5 };

/* In one function. The validator's time grows with the square of the blocks, times their nesting. */
enum { MOST_VALIDATED_BLOCKS = 3000, MOST_VALIDATED_NESTING = 128 };

static spv_context tools(void) {
    static spv_context shared;
    if (!shared) shared = spvContextCreate(SPV_ENV_VULKAN_1_3);
    return shared;
}

static bool is_slow_to_validate(Buffer module) {
    const uint32_t *words = (const uint32_t *)module.at;
    WordList merges = {0}; /* of the constructs that are open */
    size_t blocks = 0;
    for (size_t i = HEADER_WORDS; i < module.count / 4; i += MAX(words[i] >> SpvWordCountShift, 1)) {
        SpvOp op = words[i] & SpvOpCodeMask;
        blocks = op == SpvOpFunction ? 0 : blocks + (op == SpvOpLabel);
        if (op == SpvOpSelectionMerge || op == SpvOpLoopMerge) PUSH(merges, words[i + 1]);
        if (op == SpvOpLabel && merges.count && merges.at[merges.count - 1] == words[i + 1]) merges.count--;
        if (blocks > MOST_VALIDATED_BLOCKS || merges.count > MOST_VALIDATED_NESTING) return true;
    }
    return false;
}

bool tools_know_matrices(void) {
    static const char probe[] = "OpCapability BFloat16CooperativeMatrixKHR";
    spv_binary words = NULL;
    spv_diagnostic problem = NULL;
    bool knows = spvTextToBinary(tools(), probe, sizeof probe - 1, &words, &problem) == SPV_SUCCESS;
    spvBinaryDestroy(words);
    spvDiagnosticDestroy(problem);
    return knows;
}

static bool has_matrices(Buffer module) {
    const uint32_t *words = (const uint32_t *)module.at;
    for (size_t i = HEADER_WORDS; i + 1 < module.count / 4 && (words[i] & SpvOpCodeMask) == SpvOpCapability; i += 2)
        if (words[i + 1] == CAPABILITY_MATRICES) return true;
    return false;
}

void validate(Buffer module) {
    if (has_matrices(module) && !tools_know_matrices()) return;
    if (is_slow_to_validate(module) && !getenv("NAMCC_VERIFY")) return;
    spv_diagnostic problem = NULL;
    if (spvValidateBinary(tools(), (const uint32_t *)module.at, module.count / 4, &problem) != SPV_SUCCESS)
        bug("its SPIR-V is invalid: %.500s", problem ? problem->error : "");
}

typedef struct {
    WordList *ids;
    size_t position; /* of the next instruction */
} IdMarker;

static spv_result_t mark_ids(void *state, const spv_parsed_instruction_t *instruction) {
    IdMarker *marker = state;
    for (unsigned i = 0; i < instruction->num_operands; i++) {
        spv_operand_type_t type = instruction->operands[i].type;
        size_t word = marker->position + instruction->operands[i].offset;
        if (type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID || type == SPV_OPERAND_TYPE_RESULT_ID ||
            type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID)
            marker->ids->at[word / 32] |= 1u << word % 32;
    }
    marker->position += instruction->num_words;
    return SPV_SUCCESS;
}

WordList find_ids(Buffer module) {
    size_t words = module.count / 4, items = round_up(words, 32) / 32;
    WordList ids = {NEW_ARRAY(uint32_t, items), items, items};
    IdMarker marker = {&ids, HEADER_WORDS};
    if (spvBinaryParse(tools(), &marker, (const uint32_t *)module.at, words, NULL, mark_ids, NULL) != SPV_SUCCESS)
        bug("its SPIR-V cannot be parsed");
    return ids;
}

Buffer disassemble(Buffer module) {
    spv_text text = NULL;
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    if (spvBinaryToText(tools(), (const uint32_t *)module.at, module.count / 4, options, &text, NULL) != SPV_SUCCESS)
        bug("its SPIR-V cannot be disassembled");
    Buffer copy = {0};
    buffer_append(&copy, text->str, text->length);
    spvTextDestroy(text);
    return copy;
}
