/* Builds a SPIR-V module section by section, and makes each type and constant once. namcc and libnam both link it, so
 * it uses the C library alone. A failure sticks, and later calls do no harm: spirv_assemble returns it. */
#ifndef NAM_SPIRV_BUILDER_H
#define NAM_SPIRV_BUILDER_H

#include "words.h"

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
    SECTION_BODY,      /* the rest of that function */
    SECTION_COUNT
} SpirvSection;

typedef enum { SPIRV_OK, SPIRV_OUT_OF_MEMORY, SPIRV_INSTRUCTION_TOO_LONG } SpirvFailure;

/* Zero is an empty module. */
typedef struct {
    WordList sections[SECTION_COUNT];
    SpirvId last_id;
    struct Interned **buckets; /* a chained hash table */
    size_t bucket_count, interned_count;
    SpirvId spare_id; /* what spirv_intern points at when it has no memory */
    SpirvFailure failure;
} SpirvBuilder;

static inline SpirvId spirv_new_id(SpirvBuilder *b) { return ++b->last_id; }

/* Appends to a list that is empty or that only this function has grown. The caller frees its words. */
void spirv_append(SpirvBuilder *b, WordList *list, WordList more);

void spirv_write(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands);

/* Writes an instruction unless this function has written the same one. */
void spirv_write_once(SpirvBuilder *b, SpirvSection section, SpvOp op, WordList operands);

/* Writes an instruction with a result to the body. */
SpirvId spirv_value(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands);

/* The id that a key stands for: 0 until the caller sets it. The pointer lasts as long as the builder. */
SpirvId *spirv_intern(SpirvBuilder *b, SpvOp op, WordList key);

/* These two find the declaration, or add it. */
SpirvId spirv_type(SpirvBuilder *b, SpvOp op, WordList operands);
SpirvId spirv_constant(SpirvBuilder *b, SpvOp op, SpirvId type, WordList operands);

void spirv_capability(SpirvBuilder *b, SpvCapability capability);

/* Moves the body behind the function's variables, and ends the function. */
void spirv_end_function(SpirvBuilder *b);

/* Appends the whole module to `out`, as spirv_append does, and frees the builder's memory even after a failure. */
SpirvFailure spirv_assemble(SpirvBuilder *b, WordList *out);

#endif
