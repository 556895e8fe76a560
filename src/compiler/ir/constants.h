/* Constants as bytes. */
#ifndef NAM_IR_CONSTANTS_H
#define NAM_IR_CONSTANTS_H

#include "ir/ir.h"

/* A part of a constant whose bytes depend on the address of a global. */
typedef struct {
    uint64_t offset;
    Value expression;
} AddressUse;

typedef LIST(AddressUse) AddressUseList;

/* Writes a constant over zeroed `bytes`, at `offset`. What depends on an address is left zero, and listed. */
void write_constant(Value constant, unsigned char *bytes, uint64_t offset, AddressUseList *addresses);

/* The bits of an integer or floating-point constant of at most 64 bits. */
uint64_t constant_bits(Value constant);

/* Appends the global variables that a constant names and `seen` lacks; with `deep`, those in their initialisers too. */
void find_globals(Value constant, bool deep, Map *seen, ValueList *globals);

/* Whether constants of two modules spell the same bytes. False if they name a variable or a function. */
bool has_same_data(Value a, Value b);

/* The text of a constant string, or NULL. */
const char *constant_string(Value pointer);

#endif
