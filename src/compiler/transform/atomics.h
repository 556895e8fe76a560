/* Atomic operations in terms of others. */
#ifndef NAM_TRANSFORM_ATOMICS_H
#define NAM_TRANSFORM_ATOMICS_H

#include "ir/ir.h"

/* Replaces an atomic access by ones of `word_type` at `word`, of which the value is the part from bit `shift` up. An
 * update becomes a compare-and-swap loop. */
void emulate_atomic(Value access, Value word, Type word_type, Value shift);

/* Replaces an atomic access to the cell's own memory by plain ones, which it appends to `plain`. */
void make_access_plain(Value access, ValueList *plain);

#endif
