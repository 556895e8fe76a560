/* A nam's signature, as the front end reads it from the source. */
#pragma once

#include "abi/descriptor.h"
#include "support/diagnostic.h"
#include "support/text.h"

/* A parameter after the space. */
typedef struct {
    const char *name;
    const char *type; /* as C text that __typeof__ takes */
    Location at;
    nam_param_kind kind;
    uint32_t offset, size;           /* in the argument buffer */
    uint64_t tile_bytes, tile_align; /* of a NAM_PARAM_TILE */
    uint64_t tile_element_bytes;     /* of its innermost array */
    const char *length;              /* of a nam_variable_array, as C text for the launch stub; else NULL */
} Parameter;

/* A pointer among the arguments; see nam_slot. */
typedef struct {
    const char *name;
    uint32_t offset;
    nam_extent extent;
    uint64_t element_size, element_align;
    bool is_const, is_atomic;
    bool holds_pointers;    /* the element type has a pointer in it, or is void or incomplete */
    bool is_whole_global;   /* it is the slice that stands for a large one */
    bool is_array, is_rows; /* as NAM_SLOT_ARRAY and NAM_SLOT_ROWS */
    uint32_t global_flags;  /* NAM_SLOT_IN_GLOBAL and those after it */
} PointerSlot;

typedef LIST(PointerSlot) SlotList;

/* A variable of static storage that is not thread-local, and is not const unless it is a large table. Or the host's
 * address of a function `f`, which is sent as a constant with the name `&f`. */
typedef struct {
    const char *symbol; /* in the module, where linking may have renamed it */
    const char *name;   /* in its own file's object: `table`, or `function.table` */
    size_t file;        /* 0 for the nams' own; the driver numbers the others */
    bool is_static;
    bool is_undefined;          /* no source at hand defines it */
    bool is_sent;               /* its value comes from the host */
    bool is_constant;           /* nothing writes it: it is sent only because it is large */
    bool is_wrapped;            /* its file gives it to nam_vec_wrap, so a nam must be able to read it from a vector */
    const char *problem, *help; /* why no nam can use it, or NULL */
    bool has_slots;             /* they have been looked for */
    uint64_t size;              /* for that, since its type may end in a flexible array */
    SlotList slots;             /* by rising offset from its start */
    bool may_hold_functions;    /* with the slots: its type leads to a pointer to a function, or to void */
    const char *accessor;       /* from the driver, for a static of another object; see frontend/accessors.c */
} GlobalVariable;

typedef LIST(GlobalVariable) GlobalList;

static inline bool is_function_address(const GlobalVariable *variable) {
    return variable->name && *variable->name == '&';
}

/* What one nam does with one. */
typedef struct {
    const GlobalVariable *variable;
    bool may_be_written;
    nam_global sent; /* without its name */
} GlobalUse;

typedef struct {
    const char *name;
    Location at;
    bool is_static, is_inline, is_fast;
    bool is_region;                          /* it is a form of an OpenMP target region */
    bool may_hold_functions;                 /* as for a variable, of any parameter */
    uint32_t argument_bytes, argument_align; /* the alignment is at least 16 */
    LIST(Parameter) parameters;
    Buffer reflection;       /* see abi/reflection.h; the passes do not get it */
    SlotList slots;          /* by rising offset */
    LIST(GlobalUse) globals; /* added by plan_globals, with a parameter and slots for each that is sent */
} Signature;

typedef LIST(Signature) SignatureList;
