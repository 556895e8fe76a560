/* A nam's signature, as the front end reads it from the source. */
#ifndef NAM_FRONTEND_SIGNATURE_H
#define NAM_FRONTEND_SIGNATURE_H

#include "abi/descriptor.h"
#include "support/diagnostic.h"
#include "support/pool.h"

/* A parameter after the space. */
typedef struct {
    const char *name;
    const char *type; /* as C text that __typeof__ takes */
    Location at;
    nam_param_kind kind;
    uint32_t offset, size;           /* in the arena */
    uint64_t tile_bytes, tile_align; /* of a NAM_PARAM_TILE */
    uint64_t tile_element_bytes;     /* of its innermost array */
} Parameter;

/* A pointer among the arguments; see nam_slot. */
typedef struct {
    const char *name;
    uint32_t offset;
    nam_extent extent;
    uint64_t element_size, element_align;
    bool is_const, is_atomic;
    bool holds_pointers; /* the element type has a pointer in it, or is void or incomplete */
} PointerSlot;

typedef struct {
    const char *name;
    Location at;
    bool is_static, is_inline, is_fast;
    uint32_t arena_bytes, arena_align; /* the alignment is at least 16 */
    LIST(Parameter) parameters;
    LIST(PointerSlot) slots; /* by rising offset */
} Signature;

typedef LIST(Signature) SignatureList;

#endif
