/* Field sensitivity for the arguments and the cell's own objects, which the points-to analysis lacks: the offsets that
 * each pointer may have in its object, and from those, which writes a read may see. It assumes only that an index into
 * an array stays inside that array, and that a local's address is not stored in a vector in pieces. */
#pragma once

#include "analysis/points_to.h"

/* A strided interval: low, low + stride, ... up to high. It is empty if low > high. */
typedef struct {
    int64_t low, high;
    uint64_t stride; /* 0 only for a single offset */
} Offsets;

/* The bytes that an access may touch: `size` of them, from any of the offsets in one region. */
typedef struct {
    RegionSet object;
    Offsets offsets;
    uint64_t size; /* 0 if unknown */
} Field;

typedef struct {
    Value instruction; /* a store, an atomic update or a copy */
    Field to;          /* it has no object if it lies outside the cell's own */
} FieldWrite;

typedef struct {
    PointsTo *origins;
    RegionSet own;
    Map offsets[REGION_COUNT]; /* of each value that may point into that region; a function stands for its result */
    LIST(FieldWrite) writes;
    Map copied; /* what reads through copies have given in this round, by key_of_copied_read */
    bool changed;
} Fields;

/* A read is followed back through so many copies. */
enum { MOST_COPIES = 3 };

/* Following each copy back through all others would take the cube of their number, so each round remembers its answers.
 */
const void *key_of_copied_read(Value copy, RegionSet object, Offsets within, uint64_t size, int copies);

Fields find_fields(PointsTo *origins, Module module, RegionSet own);

/* An access at `shift` past the address. */
Field field_at(Fields *fields, RegionSet object, Value address, Offsets shift, uint64_t size);

/* How far past the start of a write a read that sees it may start. Empty if it cannot see it. */
Offsets overlap(Field read, Field written);

static inline bool is_empty(Offsets offsets) { return offsets.low > offsets.high; }
