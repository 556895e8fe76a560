/* Addresses as sums, and what is known of their alignment. */
#pragma once

#include "kernel/kernel.h"

typedef struct {
    Value index; /* which is sign-extended to 64 bits before it is scaled */
    int64_t scale;
} AddressTerm;

/* base + offset + the sum of the terms, in bytes. */
typedef struct {
    Value base;
    int64_t offset;
    LIST(AddressTerm) terms;
} AddressSum;

/* Of one getelementptr. Constant factors of an index move into its scale. */
AddressSum sum_of_step(Value step);

/* The same, but the indices are the instruction's own operands. */
AddressSum sum_of_operands(Value step);

/* Of a whole chain of getelementptr, like sum_of_step. */
AddressSum sum_of_address(Value pointer);

/* Builds the sum without its base, as an i64. */
Value build_offset(AddressSum sum);

/* What a pointer is derived from, through address arithmetic, phis and selects, like LLVM's getUnderlyingObjects. */
typedef struct {
    ValueList roots;
    LIST(AddressSum) steps; /* the arithmetic on the way */
} Derivation;

Derivation derivation_of(Value pointer);

/* The largest power of two, up to `align`, that divides `offset` too. */
unsigned align_at(unsigned align, int64_t offset);

/* The largest power of two, up to 16, that is known to divide an integer. */
unsigned known_multiple(Value number);

/* The slot at this offset in the argument buffer, or NULL. */
const PointerSlot *slot_at_offset(const Kernel *nam, int64_t offset);

/* The slot whose pointer this load reads from the argument buffer, or NULL. */
const PointerSlot *loaded_slot(const Kernel *nam, Value value);

typedef struct {
    const Kernel *nam;
    unsigned slot_align;    /* assumed of every slot, beyond its type's alignment */
    unsigned unknown_align; /* assumed of pointers that come from memory, integers or calls */
    const Map *passed;      /* optional: the alignments of parameters */
    bool trusts_sections;   /* a step with SECTION_OFFSET_FLAG gives a pointer that is aligned for its accesses */
} AlignmentRules;

/* Maps each pointer instruction of a function to the alignment that its arithmetic proves. */
Map find_alignments(const AlignmentRules *rules, Value function);
unsigned proven_alignment(const AlignmentRules *rules, const Map *alignments, Value pointer);
