/* The rules are those of OpenMP 5.2, section 5.8.3. A construct changes a mapping's count once, however many of its
 * items lie in that mapping. Each step is done for all items before the next, so their order does not matter. */
#include "map.h"

static bool is_empty(const Item *item) { return (item->type & MAP_ATTACH) || !range_size(item->host); }

static bool is_new(const Device *device, const Mapping *mapping) { return mapping->created == device->construct_count; }

static Mapping *find_mapping(Device *device, const Item *item) {
    return mapping_in(device, is_empty(item) ? range_at(item->host.begin, 1) : item->host);
}

void refuse_absent(const Item *item) {
    fatal(NAM_ERROR_NOT_MAPPED,
          "%s is not on the device, and the clause says `present`" HELP
          "map it first, with `target data` or `target enter data`",
          NAME_TEXT(item->name));
}

static _Noreturn void refuse_overlap(const Item *item, const Mapping *mapping) {
    fatal(
        NAM_ERROR_OVERLAP,
        "%s is only partly on the device: it has %zu bytes, and %s is mapped with %zu bytes from its byte %" PRId64 HELP
        "map the whole of it first, or unmap the other; memory must be unmapped before it is freed",
        NAME_TEXT(item->name), range_size(item->host), NAME_TEXT(mapping->name), range_size(mapping->host),
        (int64_t)(mapping->host.begin - item->host.begin));
}

/* Items of one construct that overlap share a mapping. An implicit item makes do with the part that is present. */
static void make_present(Device *device, const Item *item) {
    Mapping *mapping = mapping_in(device, item->host);
    if (mapping && range_holds(mapping->host, item->host)) return;
    if (!item->host.begin)
        fatal(NAM_ERROR_BAD_ARGUMENT, "%s has %zu bytes, but its pointer is NULL" HELP "allocate the array first",
              NAME_TEXT(item->name), range_size(item->host));
    uintptr_t base = item->type & MAP_POINTEE ? pointer_value(item->base) : item->base;
    for (Range rest = item->host; (mapping = mapping_in(device, rest)); rest.begin = mapping->host.end) {
        if (is_new(device, mapping)) continue;
        if (item->type & MAP_IMPLICIT) return;
        refuse_overlap(item, mapping);
    }
    Range host = item->host;
    while ((mapping = mapping_in(device, host))) {
        host = (Range){min(host.begin, mapping->host.begin), max(host.end, mapping->host.end)};
        mapping_remove(device, mapping);
    }
    mapping_add(device, host, base, item->name);
}

static void check_present(Device *device, const Item *item) {
    if (!(item->type & MAP_PRESENT) || (item->type & MAP_ATTACH) || item->is_only_pointers) return;
    const Mapping *mapping = find_mapping(device, item);
    if (!mapping || !(item->type & MAP_IMPLICIT || range_holds(mapping->host, item->host))) refuse_absent(item);
}

/* Whether the item takes part in the count. Pointers alone are mapped only while a region needs to read them. */
static bool is_counted(const Item *item, bool is_region) {
    if (item->type & MAP_ATTACH) return false;
    if (item->is_only_pointers) return is_region;
    return !is_empty(item) || !(is_region || (item->type & MAP_RETURN));
}

static bool counts_now(Device *device, Mapping *mapping) {
    if (mapping->references == INFINITE_REFERENCES || mapping->counted == device->construct_count) return false;
    mapping->counted = device->construct_count;
    return true;
}

/* If its section is empty and absent, a pointer keeps the host's value, which may be NULL or a device's address. */
static void attach_item(Device *device, const Item *item) {
    Mapping *pointee = item->mapping ?: mapping_for_pointer(device, item->host.begin);
    Range pointer = range_at(item->base, sizeof(void *));
    Mapping *holder = pointee ? NULL : mapping_in(device, pointer);
    if (pointee) attach(device, item->base, pointee);
    if (holder && is_new(device, holder)) mapping_copy(device, holder, pointer, TO_DEVICE);
}

void map_enter(Device *device, ItemList *items, bool is_region) {
    device->construct_count++;
    EACH(item, *items) check_present(device, item);
    EACH(item, *items)
        if (!is_empty(item) && is_counted(item, is_region)) make_present(device, item);
    EACH(item, *items) {
        Mapping *mapping = item->mapping = is_counted(item, is_region) ? find_mapping(device, item) : NULL;
        if (!mapping || !counts_now(device, mapping)) continue;
        if (!mapping->references) mapping_allocate(device, mapping);
        mapping->references++;
    }
    EACH(item, *items) {
        Mapping *mapping = item->mapping;
        if (mapping && (item->type & MAP_TO) && (is_new(device, mapping) || (item->type & MAP_ALWAYS)))
            mapping_copy(device, mapping, item->host, TO_DEVICE);
    }
    EACH(item, *items)
        if (item->mapping && is_new(device, item->mapping)) mapping_attach_waiting(device, item->mapping, item->host);
    EACH(item, *items)
        if (item->type & (MAP_POINTEE | MAP_ATTACH)) attach_item(device, item);
}

/* Calls `visit` for each mapping that an item overlaps. */
static void visit_mappings(Device *device, const Item *item, void (*visit)(Device *, const Item *, Mapping *)) {
    Range rest = is_empty(item) ? range_at(item->host.begin, 1) : item->host;
    for (Mapping *mapping; (mapping = mapping_in(device, rest));) {
        rest.begin = mapping->host.end;
        visit(device, item, mapping);
    }
}

static void release(Device *device, const Item *item, Mapping *mapping) {
    if (counts_now(device, mapping)) mapping->references--;
    if ((item->type & MAP_DELETE) && mapping->references != INFINITE_REFERENCES) mapping->references = 0;
}

static void copy_back(Device *device, const Item *item, Mapping *mapping) {
    if (!mapping->references || (item->type & MAP_ALWAYS)) mapping_copy(device, mapping, item->host, TO_HOST);
}

static void remove_if_unused(Device *device, const Item *item, Mapping *mapping) {
    (void)item;
    if (!mapping->references) mapping_remove(device, mapping);
}

/* A region releases just what it counted. Elsewhere an item may cover several mappings, and ends them all. */
void map_exit(Device *device, ItemList *items, bool is_region) {
    device->construct_count++;
    EACH(item, *items) {
        if (is_region && item->mapping) release(device, item, item->mapping);
        if (!is_region) check_present(device, item);
        if (!is_region && is_counted(item, false)) visit_mappings(device, item, release);
    }
    EACH(item, *items)
        if ((item->type & MAP_FROM) && !is_empty(item)) visit_mappings(device, item, copy_back);
    downloads_finish(device);
    EACH(item, *items)
        if (is_counted(item, is_region)) visit_mappings(device, item, remove_if_unused);
}

Place map_translate(Device *device, const Clauses *clauses, uint32_t index, uintptr_t *host) {
    uintptr_t base = (uintptr_t)clauses->bases[index], begin = (uintptr_t)clauses->begins[index];
    *host = clauses->types[index] & MAP_POINTEE ? pointer_value(base) : base;
    size_t size = (size_t)clauses->sizes[index];
    Mapping *mapping = size ? mapping_in(device, range_at(begin, size)) : mapping_for_pointer(device, begin);
    return mapping ? mapping_place(device, mapping, *host) : (Place){0};
}
