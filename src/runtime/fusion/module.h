/* A SPIR-V module under construction, into which cell functions can be linked. Running out of memory sticks, and is
 * reported by module_finish. */
#ifndef NAM_RUNTIME_FUSION_MODULE_H
#define NAM_RUNTIME_FUSION_MODULE_H

#include "abi/cell_function.h"
#include "runtime/support/containers.h"

#include <spirv/unified1/spirv.h>

typedef uint32_t Id;
typedef LIST(uint32_t) Words;

#define WORDS(...) ((Words){(uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})), 0})
#define NO_WORDS ((Words){0})

enum { HEADER_WORDS = 5 };

/* In the order of a module. */
typedef enum {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINT,
    SECTION_MODES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_FUNCTIONS,
    SECTION_COUNT
} Section;

/* What a module may declare only once. */
typedef enum { SHARED_PUSH_CONSTANTS, SHARED_BUILT_IN, SHARED_SPEC_CONSTANT } SharedKind;

typedef struct {
    Words sections[SECTION_COUNT];
    Words variables; /* the global ones */
    Words shared;    /* a kind, a number and an id for each */
    Id entry, last_id;
    nam_status status;
} Module;

#define EMPTY_MODULE ((Module){.entry = 1, .last_id = 1})

static inline Id module_new_id(Module *module) { return ++module->last_id; }

void module_append(Module *module, Words *to, Words more);
void module_write(Module *module, Section section, SpvOp op, Words operands);

/* Writes an instruction unless the section has the same one. */
void module_write_once(Module *module, Section section, SpvOp op, Words operands);

/* An instruction of the current function, with a result. */
Id module_value(Module *module, SpvOp op, Id type, Words operands);

/* These find the declaration, or add it. A struct or an array must not be looked for: it may be decorated. */
Id module_type(Module *module, SpvOp op, Words operands);
Id module_constant(Module *module, Id type, Words value);

/* The id of what is shared, or 0 until module_share has named it. */
Id module_shared(const Module *module, SharedKind kind, uint32_t number);
void module_share(Module *module, SharedKind kind, uint32_t number, Id id);

typedef struct {
    Id function, ports;
} Linked;

/* Adds the nam's cell function, with all that it needs. In link.c. */
Linked module_link(Module *module, const nam_descriptor *descriptor);

/* Declares the entry point, and appends the whole module to `out`. Frees the rest, even on failure. */
nam_status module_finish(Module *module, const char *name, Words *out);

#endif
