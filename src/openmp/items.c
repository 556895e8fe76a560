#include "items.h"

#include <stdlib.h>
#include <string.h>

/* What a mapper's function gets as its context. */
typedef struct {
    ItemList *items;
    size_t first;
    uint64_t modifiers; /* of the clause, which LLVM 19 does not pass on to the mapper's items */
} Expansion;

static Item *add_item(ItemList *items, const void *base, const void *begin, int64_t size, uint64_t type,
                      const char *name) {
    if (size < 0 || (uint64_t)size > UINTPTR_MAX - (uintptr_t)begin)
        fatal(NAM_ERROR_RANGE, "%s has a size of %" PRId64 " bytes" HELP "check the length of the array section",
              NAME_TEXT(name), size);
    if (items->count == items->room) {
        bool was_usual = items->at == items->usual;
        items->at = grow_list(was_usual ? NULL : items->at, &items->room, sizeof(Item));
        if (was_usual) memcpy(items->at, items->usual, sizeof items->usual);
    }
    items->at[items->count] = (Item){(uintptr_t)base, range_at((uintptr_t)begin, (size_t)size), type, .name = name};
    return &items->at[items->count++];
}

int64_t __tgt_mapper_num_components(void *context) {
    const Expansion *expansion = context;
    return (int64_t)(expansion->items->count - expansion->first);
}

void __tgt_push_mapper_component(void *context, void *base, void *begin, int64_t size, int64_t type, const char *name) {
    const Expansion *expansion = context;
    uint64_t modifiers = expansion->modifiers & (size ? UINT64_MAX : ~(uint64_t)MAP_PRESENT);
    add_item(expansion->items, base, begin, size, (uint64_t)type | modifiers, name);
}

static bool is_only_pointers(const Clauses *clauses, uint32_t index) {
    if (clauses->types[index] & (MAP_TO | MAP_FROM | MAP_POINTEE | MAP_ATTACH)) return false;
    uint32_t next = index + 1;
    for (; next < clauses->count && map_parent((uint64_t)clauses->types[next]) == index + 1; next++)
        if (!(clauses->types[next] & MAP_POINTEE)) return false;
    return next > index + 1;
}

/* Of map(p, p[:n]) on a construct without a region, LLVM 19 makes one item, which it marks as a parameter. */
static bool includes_its_pointer(uint64_t type) {
    return (type & (MAP_POINTEE | MAP_PARAMETER | MAP_RETURN)) == (MAP_POINTEE | MAP_PARAMETER) && !map_parent(type);
}

void items_gather(ItemList *items, const Clauses *clauses, bool is_region) {
    items->at = items->usual;
    items->count = 0;
    items->room = USUAL_ITEMS;
    for (uint32_t i = 0; i < clauses->count; i++) {
        uint64_t type = (uint64_t)clauses->types[i];
        if (type & (MAP_LITERAL | MAP_PRIVATE)) continue;
        void *base = clauses->bases[i], *begin = clauses->begins[i];
        if (!is_region && includes_its_pointer(type))
            add_item(items, base, base, sizeof(void *), type & ~(uint64_t)MAP_POINTEE, name_in(clauses, i));
        Mapper *mapper = clauses->mappers && !(type & (MAP_ATTACH | MAP_STRIDED)) ? clauses->mappers[i] : NULL;
        if (!mapper || clauses->sizes[i] <= 0) {
            Item *item = add_item(items, base, begin, clauses->sizes[i], type, name_in(clauses, i));
            item->is_only_pointers = is_only_pointers(clauses, i);
            continue;
        }
        Expansion expansion = {items, items->count, type & (MAP_ALWAYS | MAP_DELETE | MAP_PRESENT)};
        mapper(&expansion, base, begin, clauses->sizes[i], clauses->types[i], name_in(clauses, i));
        if (type & MAP_POINTEE) add_item(items, base, begin, 0, MAP_ATTACH, name_in(clauses, i));
    }
}

void items_free(ItemList *items) {
    if (items->at != items->usual) free(items->at);
}
