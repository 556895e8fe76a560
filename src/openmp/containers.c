/* A set of ranges is the C library's balanced tree, in which ranges that overlap compare equal. */
#include "containers.h"

#include "errors.h"

#include <search.h>
#include <stdlib.h>

void *grow_list(void *items, size_t *room, size_t item_size) {
    *room = *room ? 2 * *room : 4;
    return must_have(reallocarray(items, *room, item_size));
}

static int compare(const void *first, const void *second) {
    const Range *a = first, *b = second;
    return a->end <= b->begin ? -1 : b->end <= a->begin;
}

void ranges_add(RangeSet *set, Range *member) { must_have(tsearch(member, &set->root, compare)); }

void ranges_remove(RangeSet *set, const Range *member) { tdelete(member, &set->root, compare); }

void *ranges_find(const RangeSet *set, Range range) {
    Range *lowest = NULL;
    for (Range **node; range.begin < range.end && (node = tfind(&range, &set->root, compare));) {
        lowest = *node;
        range.end = lowest->begin;
    }
    return lowest;
}

typedef struct {
    bool (*is_wanted)(void *member, uintptr_t key);
    uintptr_t key;
    void *found;
} Search;

static void visit(const void *node, VISIT order, void *context) {
    Search *search = context;
    void *member = *(void *const *)node;
    bool is_in_order = order == postorder || order == leaf;
    if (is_in_order && !search->found && search->is_wanted(member, search->key)) search->found = member;
}

void *ranges_search(const RangeSet *set, bool (*is_wanted)(void *member, uintptr_t key), uintptr_t key) {
    Search search = {is_wanted, key, NULL};
    twalk_r(set->root, visit, &search);
    return search.found;
}
