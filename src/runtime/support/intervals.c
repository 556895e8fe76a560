/* Intervals are found by binary search. */
#include "intervals.h"

#include <string.h>

/* The index of the first interval that ends at or after `number`. */
static size_t first_reaching(const IntervalSet *set, uint64_t number) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->at[middle].end < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

nam_status intervals_add(IntervalSet *set, Interval more) {
    if (is_empty(more)) return NAM_OK;
    TRY(RESERVE(*set, 1));
    size_t first = first_reaching(set, more.begin), after = first;
    for (; after < set->count && set->at[after].begin <= more.end; after++)
        more = (Interval){min(more.begin, set->at[after].begin), max(more.end, set->at[after].end)};
    if (after != first + 1) memmove(&set->at[first + 1], &set->at[after], (set->count - after) * sizeof more);
    set->at[first] = more;
    set->count += first + 1 - after;
    return NAM_OK;
}

Interval intervals_first_gap(const IntervalSet *set, Interval within) {
    size_t next = first_reaching(set, within.begin);
    if (next < set->count && set->at[next].begin <= within.begin) within.begin = set->at[next++].end;
    if (next < set->count) within.end = min(within.end, set->at[next].begin);
    return within;
}
