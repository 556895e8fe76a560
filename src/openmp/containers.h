/* A growing array, and a set of disjoint ranges of addresses. Zero is empty for both. */
#ifndef NAM_OPENMP_CONTAINERS_H
#define NAM_OPENMP_CONTAINERS_H

#include "runtime/support/base.h"

#define LIST(T)             \
    struct {                \
        T *at;              \
        size_t count, room; \
    }

/* Growth moves the items. */
#define APPEND(list, ...)                                                                                   \
    do {                                                                                                    \
        if ((list).count == (list).room) (list).at = grow_list((list).at, &(list).room, sizeof *(list).at); \
        (list).at[(list).count++] = (__VA_ARGS__);                                                          \
    } while (0)

#define EACH(item, list) for (__typeof__((list).at) item = (list).at; item && item < (list).at + (list).count; item++)

void *grow_list(void *items, size_t *room, size_t item_size);

/* The bytes [begin, end). */
typedef struct {
    uintptr_t begin, end;
} Range;

static inline Range range_at(uintptr_t begin, size_t size) { return (Range){begin, begin + size}; }
static inline size_t range_size(Range range) { return range.end - range.begin; }
static inline bool range_holds(Range outer, Range inner) {
    return outer.begin <= inner.begin && inner.end <= outer.end;
}
static inline Range range_common(Range a, Range b) { return (Range){max(a.begin, b.begin), min(a.end, b.end)}; }

/* Its members are structs that begin with a Range that is not empty. It does not own them. */
typedef struct {
    void *root;
} RangeSet;

void ranges_add(RangeSet *set, Range *member);
void ranges_remove(RangeSet *set, const Range *member);

/* The lowest member that overlaps the range, or NULL. */
void *ranges_find(const RangeSet *set, Range range);

/* The lowest member that `is_wanted`, or NULL. It takes time in proportion to the size of the set. */
void *ranges_search(const RangeSet *set, bool (*is_wanted)(void *member, uintptr_t key), uintptr_t key);

#endif
