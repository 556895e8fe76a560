/* Recognises the allocator's functions, which are never inlined. LLVM may clone one, and add a suffix to its name. */
#pragma once

#include "ir/intrinsics.h"

#include <string.h>

static inline Intrinsic original_of(Value function) {
    const char *name = name_of(function);
    return starts_with(name, "__nam_") ? intrinsic_named(format("%.*s", (int)strcspn(name, "."), name)) : NO_INTRINSIC;
}

static inline bool is_part_of_allocator(Value function) {
    Intrinsic which = original_of(function);
    return which == LIBCALL_ALLOCATE || which == LIBCALL_RESIZE || which == LIBCALL_RELEASE ||
           which == LIBCALL_BLOCK_SIZE;
}

/* Whether a call gives the start of a block, or NULL. */
static inline bool is_allocation(Value call) {
    Intrinsic which = callee_of(call) ? original_of(callee_of(call)) : NO_INTRINSIC;
    return which == LIBCALL_ALLOCATE || which == LIBCALL_RESIZE;
}
