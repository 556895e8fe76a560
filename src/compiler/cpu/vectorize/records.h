/* Where each cell has a small struct, a pixel's channels or every other element, the lanes' records lie side by side
 * though no one access's lanes do. A block's accesses to the same records make a bundle, which moves all the records
 * with whole vectors and sorts their fields in registers. */
#ifndef NAM_CPU_VECTORIZE_RECORDS_H
#define NAM_CPU_VECTORIZE_RECORDS_H

#include "cpu/vectorize/shapes.h"

typedef struct {
    Value access;
    int64_t offset; /* in the record */
} Field;

typedef struct {
    LIST(Field) fields; /* in the block's order. All load, and do so at the first; or all store, at the last. */
    int64_t stride;     /* a record's size; negative if lane 0 has the last */
    int64_t used;       /* how many of a record's bytes, from its start, are sure to exist */
    unsigned unit;      /* records are sorted in pieces of this many bytes */
    bool has_gaps;      /* it stores only some bytes of a record that is the cell's own */
} Bundle;

/* Maps each access that is in a bundle to it. */
Map find_bundles(const GangShapes *shapes);

static inline const Bundle *bundle_of(const GangShapes *shapes, Value access) {
    return map_get(&shapes->bundles, access).pointer;
}

static inline bool is_loading(const Bundle *b) { return LLVMIsALoadInst(b->fields.at[0].access); }
static inline Field leading_field(const Bundle *b) { return b->fields.at[is_loading(b) ? 0 : b->fields.count - 1]; }
static inline int64_t record_size(const Bundle *b) { return b->stride < 0 ? -b->stride : b->stride; }
static inline unsigned unit_count(const Bundle *b) { return (unsigned)record_size(b) / b->unit; }

#endif
