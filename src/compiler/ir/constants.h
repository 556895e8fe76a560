/* Constants: as bytes, as users of global variables, and as instructions. */
#pragma once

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

/* The roots, and all the functions, variables and other constants that their code and initialisers lead to. */
ValueList reached_constants(ValueList roots);

/* The instructions and the globals that use a constant, by itself or within another. */
ValueList users_through_constants(Value constant);

/* Whether constants of two modules spell the same bytes. False if they name a variable or a function. */
bool has_same_data(Value a, Value b);

/* The text of a constant string, or NULL. */
const char *constant_string(Value pointer);

/* Turns each constant expression into instructions of the function that uses it, so that later passes see every step
 * from a global variable to its use. The first step is a `freeze` of the variable, which keeps the rest from folding
 * again. With `bare_globals`, a variable that is an operand itself gets its `freeze` too. */
void expose_constants(Module module, bool bare_globals);
/* The same, for every use of a set of global variables and for nothing else. */
void expose_globals(Module module, const Map *globals);
