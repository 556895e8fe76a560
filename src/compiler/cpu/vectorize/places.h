/* Telling which accesses lie a constant distance apart, whatever the type of their indices. */
#ifndef NAM_CPU_VECTORIZE_PLACES_H
#define NAM_CPU_VECTORIZE_PLACES_H

#include "ir/ir.h"

typedef struct {
    Value index;
    int64_t scale;
    LLVMOpcode extension; /* of the index to 64 bits, or 0 */
} Term;

/* An address, with all constants in the offset. It is right for the lanes that use it, since none of those wraps. */
typedef struct {
    Value base;
    LIST(Term) terms;
    int64_t offset;
} Place;

Place place_of_access(Value access);

/* Whether only the offsets differ, and by a number that is safe to compute with. */
bool are_near(Place a, Place b);

#endif
