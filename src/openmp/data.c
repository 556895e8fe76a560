/* The constructs that move data and run nothing: `target data`, `enter data`, `exit data` and `update`. */
#include "map.h"
#include "registry.h"

#include <string.h>

/* The thread is in the loops that namcc made of one `target update`. */
static _Thread_local bool is_in_pieces;

#define CLAUSES (&(Clauses){(uint32_t)count, bases, begins, sizes, types, names, mappers})

static void return_addresses(Device *device, const Clauses *clauses) {
    for (uint32_t i = 0; i < clauses->count; i++) {
        if (!(clauses->types[i] & MAP_RETURN)) continue;
        uintptr_t host;
        Place place = map_translate(device, clauses, i, &host);
        clauses->bases[i] = (void *)(place.block ? place_expose(device, place) : host);
    }
}

static void begin(Device *device, const Clauses *clauses, ItemList *items) {
    map_enter(device, items, false);
    return_addresses(device, clauses);
}

static void end(Device *device, const Clauses *clauses, ItemList *items) {
    (void)clauses;
    map_exit(device, items, false);
}

/* What is not present is left out. */
static void update_range(Device *device, const Item *item, Range host) {
    Mapping *mapping = mapping_in(device, host);
    if ((item->type & MAP_PRESENT) && range_size(host) && !(mapping && range_holds(mapping->host, host)))
        refuse_absent(item);
    for (; mapping; mapping = mapping_in(device, (Range){mapping->host.end, host.end}))
        mapping_copy(device, mapping, host, item->type & MAP_TO ? TO_DEVICE : TO_HOST);
}

/* The last dimension is one element, whose stride is its size. */
static void update_box(Device *device, const Item *item, uintptr_t start, const Dimension *dimensions, size_t count) {
    const Dimension *first = dimensions;
    start += first->offset * first->stride;
    if (count == 1 || (count == 2 && first->stride == first[1].stride && first[1].count == 1)) {
        update_range(device, item, range_at(start, first->count * first->stride));
        return;
    }
    for (uint64_t i = 0; i < first->count; i++)
        update_box(device, item, start + i * first->stride, dimensions + 1, count - 1);
}

/* Whether the item's text has a stride. clang passes none on intact, so namcc spells out those that it can see. */
static bool has_stride(const Item *item) {
    int colons = 0;
    for (const char *at = item->name ? item->name + 1 : ""; *at && *at != ';'; at++) {
        colons = *at == '[' || *at == ']' ? 0 : colons + (*at == ':') - (*at == '?');
        if (colons == 2) return strncmp(at, ":1]", strlen(":1]")) != 0;
    }
    return false;
}

static void update(Device *device, const Clauses *clauses, ItemList *items) {
    (void)clauses;
    EACH(item, *items) {
        if (!(item->type & (MAP_TO | MAP_FROM)) || (item->type & MAP_ATTACH)) continue;
        if (has_stride(item))
            fatal(NAM_ERROR_MISSING_FEATURE,
                  "%s has a stride, which works only where the source file itself spells the section out" HELP
                  "move the directive out of its header or macro",
                  NAME_TEXT(item->name));
        if (item->type & MAP_STRIDED)
            update_box(device, item, item->type & MAP_POINTEE ? pointer_value(item->base) : item->base,
                       (const Dimension *)item->host.begin, range_size(item->host));
        else
            update_range(device, item, item->host);
    }
    if (!is_in_pieces) downloads_finish(device);
}

static void finish_pieces(Device *device, const void *unused) {
    (void)unused;
    downloads_finish(device);
}

void nam_omp_begin_pieces_(void) { is_in_pieces = true; }

void nam_omp_end_pieces_(void) {
    is_in_pieces = false;
    devices_visit(finish_pieces, NULL);
}

static void run(const Ident *site, int64_t number, const Clauses *clauses,
                void (*action)(Device *device, const Clauses *clauses, ItemList *items)) {
    Device *device = registry_enter(number == DEFAULT_DEVICE ? omp_get_default_device() : number, site);
    if (!device) return;
    ItemList items;
    items_gather(&items, clauses, false);
    action(device, clauses, &items);
    items_free(&items);
    device_leave(device);
}

void __tgt_target_data_begin_mapper(DATA_PARAMETERS) { run(site, device, CLAUSES, begin); }
void __tgt_target_data_end_mapper(DATA_PARAMETERS) { run(site, device, CLAUSES, end); }
void __tgt_target_data_update_mapper(DATA_PARAMETERS) { run(site, device, CLAUSES, update); }

void __tgt_target_data_begin_nowait_mapper(DATA_PARAMETERS) { run(site, device, CLAUSES, begin); }
void __tgt_target_data_end_nowait_mapper(DATA_PARAMETERS) { run(site, device, CLAUSES, end); }
void __tgt_target_data_update_nowait_mapper(DATA_PARAMETERS) { run(site, device, CLAUSES, update); }
