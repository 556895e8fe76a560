/* Addresses as sums, and what is known of their alignment. */
#ifndef NAM_ANALYSIS_ADDRESS_H
#define NAM_ANALYSIS_ADDRESS_H

#include "kernel.h"

/* An index is sign-extended to 64 bits before it is scaled. */
typedef struct {
    Value index;
    int64_t scale;
} address_term;

/* base + offset + the sum of the terms, in bytes. */
typedef struct {
    Value base;
    int64_t offset;
    LIST(address_term) terms;
} address_sum;

/* One getelementptr, whose operand is the base. */
address_sum sum_of_step(Value step);

/* The same, with the instruction's own operands for indices. */
address_sum sum_of_operands(Value step);

/* A chain of them, down to a base that is none. */
address_sum sum_of_address(Value pointer);

/* The largest power of two, up to `align`, that divides `offset` too. */
unsigned align_at(unsigned align, int64_t offset);

/* The largest power of two, up to 16, that is known to divide an integer. */
unsigned known_multiple(Value number);

/* The slot whose pointer this load reads from the arena, or NULL. */
const pointer_slot *loaded_slot(const kernel *nam, Value value);

typedef struct {
    const kernel *nam;
    unsigned slot_align;    /* assumed of every slot, beyond its type's alignment */
    unsigned unknown_align; /* assumed of pointers that come from memory, integers or calls */
    const map *passed;      /* optional: what is known of parameters instead */
} alignment_rules;

/* Maps each pointer instruction of a function to the alignment that its arithmetic proves. */
map find_alignments(const alignment_rules *rules, Value function);
unsigned proven_alignment(const alignment_rules *rules, const map *alignments, Value pointer);

#endif
