/* SPIR-V's binary form: sections of words, with types and constants made once. Knows nothing of LLVM. */
#ifndef NAM_SPIRV_BUILDER_H
#define NAM_SPIRV_BUILDER_H

#include "support/map.h"
#include "support/text.h"

#include <spirv/unified1/spirv.h>

typedef uint32_t spirv_id;
typedef LIST(uint32_t) word_list;

/* In the order of a module, and then the two halves of the function being built. */
typedef enum {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_EXECUTION_MODES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_FUNCTIONS, /* also the current function's opening and variables */
    SECTION_BODY,      /* the rest of it */
    SECTION_COUNT
} spirv_section;

typedef struct {
    word_list sections[SECTION_COUNT];
    spirv_id last_id;
    map interned;
} spirv_builder;

#define WORDS(...) ((word_list){(uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})), 0})
#define NO_WORDS ((word_list){0})

static inline spirv_id spirv_new_id(spirv_builder *b) { return ++b->last_id; }

void spirv_append_words(word_list *words, word_list more);
void spirv_append_string(word_list *words, const char *text);

void spirv_write(spirv_builder *b, spirv_section section, SpvOp op, word_list operands);

/* Writes an instruction unless the module has the same one. */
void spirv_write_once(spirv_builder *b, spirv_section section, SpvOp op, word_list operands);

/* An instruction of the body, with a result. */
spirv_id spirv_value(spirv_builder *b, SpvOp op, spirv_id type, word_list operands);

/* The id that a key stands for: 0 until the caller sets it. */
spirv_id *spirv_intern(spirv_builder *b, SpvOp op, word_list key);

spirv_id spirv_type(spirv_builder *b, SpvOp op, word_list operands);
spirv_id spirv_constant(spirv_builder *b, SpvOp op, spirv_id type, word_list operands);

void spirv_capability(spirv_builder *b, SpvCapability capability);
void spirv_extension(spirv_builder *b, const char *name);

/* Moves the body behind the function's variables, and ends the function. */
void spirv_end_function(spirv_builder *b);

buffer spirv_finish(const spirv_builder *b);

#endif
