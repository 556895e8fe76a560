/* SPIR-V's binary form: sections of words, with types and constants made once. Knows nothing of LLVM. */
#ifndef NAM_GPU_SPIRV_BUILDER_H
#define NAM_GPU_SPIRV_BUILDER_H

#include "support/map.h"
#include "support/text.h"

#include <spirv/unified1/spirv.h>

typedef uint32_t SpirvId;
typedef LIST(uint32_t) WordList;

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
} SpirvSection;

typedef struct {
    WordList sections[SECTION_COUNT];
    SpirvId last_id;
    Map interned;
} SpirvBuilder;

#define WORDS(...) ((WordList){(uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})), 0})
#define NO_WORDS ((WordList){0})

static inline SpirvId spirv_new_id(SpirvBuilder *b) { return ++b->last_id; }

void spirv_append_words(WordList *words, WordList more);
void spirv_append_string(WordList *words, const char *text);

void spirv_write(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands);

/* Writes an instruction unless the module has the same one. */
void spirv_write_once(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands);

/* An instruction of the body, with a result. */
SpirvId spirv_value(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands);

/* The id that a key stands for: 0 until the caller sets it. */
SpirvId *spirv_intern(SpirvBuilder *b, SpvOp op, WordList key);

SpirvId spirv_type(SpirvBuilder *b, SpvOp op, WordList operands);
SpirvId spirv_constant(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands);

void spirv_capability(SpirvBuilder *b, SpvCapability capability);
void spirv_extension(SpirvBuilder *b, const char *name);

/* Moves the body behind the function's variables, and ends the function. */
void spirv_end_function(SpirvBuilder *b);

Buffer spirv_finish(const SpirvBuilder *b);

#endif
