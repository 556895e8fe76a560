#include "cpu/vectorize/records.h"

#include "cpu/vectorize/places.h"

#include <stdlib.h>

/* The most units in a record, and for each unit that is used. Beyond that, lane by lane is faster. */
enum { MOST_UNITS = 16, MOST_FOR_EACH_USED = 4 };

/* The most bundles that are gathering accesses at once. */
enum { MOST_OPEN = 32 };

typedef struct {
    Bundle bundle; /* whose offsets are still those of the places */
    Place place;
    int64_t low, high;
} OpenBundle;

typedef struct {
    const GangShapes *shapes;
    LIST(OpenBundle) open;
    Map bundles;
} Bundler;

static int64_t size_at(Value access) { return (int64_t)stored_size(accessed_type(access)); }

static bool may_touch(const OpenBundle *open, Value access, Place place) {
    bool is_near = are_near(open->place, place);
    EACH(field, open->bundle.fields) {
        bool overlaps =
            place.offset < field->offset + size_at(field->access) && field->offset < place.offset + size_at(access);
        if (is_near ? overlaps : !are_known_apart(field->access, access)) return true;
    }
    return false;
}

/* A load that joins later moves up past all in between, so any store near the records ends a bundle of loads. */
static bool must_close(const OpenBundle *open, Value access, Place place) {
    bool loads = LLVMIsALoadInst(access);
    if (!is_loading(&open->bundle)) return !(loads && has_flag(access, INVARIANT)) && may_touch(open, access, place);
    return !loads && (are_near(open->place, place) || may_touch(open, access, place));
}

/* Whether each field is made of whole units, or lies within one. */
static bool suits(const Bundle *b, int64_t unit) {
    EACH(field, b->fields) {
        int64_t size = size_at(field->access), within = field->offset % unit;
        if (size >= unit ? within : within + size > unit || unit > 4) return false;
    }
    return record_size(b) % unit == 0;
}

/* Whether the record is the cell's element of an argument, so that no other cell has any part in it. */
static bool is_own_element(const GangShapes *shapes, const OpenBundle *open) {
    const PointerSlot *slot = slot_behind(shapes->nam, open->place.base);
    int64_t size = open->bundle.stride;
    return slot && slot->extent == NAM_EXTENT_CELLS && (int64_t)slot->element_size == size && open->low >= 0 &&
           open->high <= size && open->place.terms.count == 1 && open->place.terms.at[0].scale == size &&
           !(shapes->nam->flags & NAM_IS_COLLECTIVE);
}

static void close_bundle(Bundler *all, OpenBundle *open) {
    Bundle *b = NEW(Bundle);
    *b = open->bundle;
    bool is_own = is_own_element(all->shapes, open);
    int64_t covered = 0, units_used = 0;
    b->used = is_own ? b->stride : open->high - open->low;
    EACH(field, b->fields) {
        field->offset -= is_own ? 0 : open->low;
        covered += size_at(field->access);
    }
    for (b->unit = 8; !suits(b, b->unit);) b->unit /= 2;
    EACH(field, b->fields) units_used += MAX(size_at(field->access) / b->unit, 1);
    b->has_gaps = !is_loading(b) && covered < record_size(b);
    bool pays = unit_count(b) <= MIN(MOST_UNITS, MOST_FOR_EACH_USED * units_used);
    if (pays && (is_own || !b->has_gaps))
        EACH(field, b->fields) map_at(&all->bundles, field->access)->pointer = b;
    *open = POP(all->open);
}

static bool try_joining(OpenBundle *open, Value access, Place place, int64_t stride) {
    if (open->bundle.stride != stride || is_loading(&open->bundle) != (LLVMIsALoadInst(access) != NULL) ||
        !are_near(open->place, place))
        return false;
    int64_t low = MIN(open->low, place.offset), high = MAX(open->high, place.offset + size_at(access));
    if (high - low > llabs(stride)) return false;
    open->low = low;
    open->high = high;
    PUSH(open->bundle.fields, (Field){access, place.offset});
    return true;
}

static bool is_field(const GangShapes *shapes, Value access, Place place) {
    Shape address = shape_of(shapes, address_of(access));
    int64_t size = size_at(access);
    return has_stride(address) && !is_contiguous(shapes, access) && llabs(address.stride) >= size &&
           llabs(address.stride) <= 8 * MOST_UNITS && bits_of(accessed_type(access)) == 8 * size && size <= 8 &&
           !(size & (size - 1)) && are_near(place, place);
}

static void visit_access(Bundler *all, Value access) {
    Place place = place_of_access(access);
    for (size_t i = all->open.count; i--;)
        if (must_close(&all->open.at[i], access, place)) close_bundle(all, &all->open.at[i]);
    if (!is_field(all->shapes, access, place)) return;
    int64_t stride = shape_of(all->shapes, address_of(access)).stride;
    EACH(open, all->open)
        if (try_joining(open, access, place, stride)) return;
    if (all->open.count == MOST_OPEN) close_bundle(all, all->open.at);
    OpenBundle fresh = {{.stride = stride}, place, place.offset, place.offset + size_at(access)};
    PUSH(fresh.bundle.fields, (Field){access, place.offset});
    PUSH(all->open, fresh);
}

Map find_bundles(const GangShapes *shapes) {
    Bundler all = {.shapes = shapes};
    EACH_IN_FUNCTION(instruction, shapes->blocks->function) {
        if (is_plain_access(instruction) && !LLVMGetVolatile(instruction))
            visit_access(&all, instruction);
        else if (may_write(instruction) || LLVMIsATerminatorInst(instruction))
            while (all.open.count) close_bundle(&all, all.open.at);
    }
    return all.bundles;
}
