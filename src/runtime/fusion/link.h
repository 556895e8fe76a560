/* A SPIR-V module into which the cell functions of nams are linked. */
#ifndef NAM_RUNTIME_FUSION_LINK_H
#define NAM_RUNTIME_FUSION_LINK_H

#include "abi/cell_function.h"
#include "spirv/builder.h"

typedef struct {
    SpirvBuilder builder;
    SpirvId entry;
    WordList interface; /* the global variables, which the entry point must list */
} Module;

/* A module may declare each of these only once. The id is 0 until the caller sets it. */
static inline SpirvId *push_constants_of(Module *module) {
    return spirv_intern(&module->builder, SpvOpVariable, NO_WORDS);
}

static inline SpirvId *built_in_of(Module *module, uint32_t which) {
    return spirv_intern(&module->builder, SpvOpVariable, WORDS(which));
}

typedef struct {
    SpirvId function, ports;
} Linked;

/* Adds the nam's cell function, with all that it needs. */
Linked module_link(Module *module, const nam_descriptor *descriptor);

#endif
