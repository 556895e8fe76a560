/* Tells the fields of a cell's own objects apart, which the points-to analysis does not. This is a guess, fit for
 * diagnostics alone: it takes a pointer that is read from memory for the start of its object, and arrays of
 * different strides for different arrays. */
#ifndef NAM_ANALYSIS_FIELDS_H
#define NAM_ANALYSIS_FIELDS_H

#include "analysis/points_to.h"

typedef struct {
    RegionSet objects;
    int64_t offset;  /* from the object's start */
    uint64_t stride; /* unless 0, any multiple of it may be added */
    uint64_t size;
} Field;

typedef struct {
    Value instruction; /* a store, an atomic update or a copy */
    Field to;
} FieldWrite;

typedef struct {
    PointsTo *origins;
    Map merged; /* the Field that each parameter, phi and select points at */
    LIST(FieldWrite) writes;
} Fields;

/* Gathers the writes to these regions. */
Fields find_fields(PointsTo *origins, Module module, RegionSet regions);

/* A size of 0 is unknown. */
Field field_at(Fields *fields, Value address, uint64_t size);

/* Whether a read may see that write. */
bool sees(Field read, Field written);

#endif
