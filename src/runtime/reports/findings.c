/* Messages for what --checked finds. A place is given in elements if the access lies within one, and else in bytes. */
#include "findings.h"

#include "abi/checked.h"
#include "runtime/support/handle.h"

#include <stdio.h>

typedef struct {
    char at[400];
} Phrase;

static const char *name_of_access(uint32_t event) {
    static const char *const names[] = {"a read", "a write", "an atomic read", "an atomic write"};
    return names[event % NAM_EVENT_KINDS % NAM_ACCESS_KINDS];
}

static const nam_fault_site *site_of(const nam_descriptor *descriptor, uint32_t event) {
    return (const nam_fault_site *)nam_descriptor_array(descriptor, descriptor->sites) + event / NAM_EVENT_KINDS;
}

static Phrase place_in_source(const nam_descriptor *descriptor, uint32_t event) {
    const nam_fault_site *site = site_of(descriptor, event);
    Phrase phrase;
    snprintf(phrase.at, sizeof phrase.at, "%.300s:%u", nam_descriptor_string(descriptor, site->file), site->line);
    return phrase;
}

static Phrase name_of_cell(const uint64_t cell[3]) {
    Phrase phrase;
    snprintf(phrase.at, sizeof phrase.at, "cell (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", cell[0], cell[1], cell[2]);
    return phrase;
}

static Phrase place_in_object(const nam_descriptor *descriptor, const nam_finding *found) {
    const nam_object *objects = nam_descriptor_array(descriptor, descriptor->objects);
    const nam_object *object = &objects[nam_extent_object(found->extent) - 1];
    uint64_t size = nam_extent_size(found->extent);
    int64_t unit = (int64_t)max(object->element_size, 1), offset = (int64_t)found->offset;
    int64_t within = (offset % unit + unit) % unit, index = offset / unit - (offset % unit < 0);
    bool by_element = object->element_size && size % (uint64_t)unit == 0 && found->bytes <= (uint64_t)(unit - within);
    uint64_t count = by_element ? size / (uint64_t)unit : size;
    Phrase phrase;
    snprintf(phrase.at, sizeof phrase.at, "%s %" PRId64 " of %.200s, which has %" PRIu64 " %s%s",
             by_element ? "index" : "byte", by_element ? index : offset,
             nam_descriptor_string(descriptor, object->name), count, by_element ? "element" : "byte",
             count == 1 ? "" : "s");
    return phrase;
}

static void describe_bounds(const nam_descriptor *descriptor, const nam_fault *fault, Error *error) {
    const nam_finding *found = &fault->finding;
    bool is_null = !nam_extent_object(found->extent);
    Phrase place = is_null ? (Phrase){""} : place_in_object(descriptor, found);
    error_format(error, NAM_ERROR_OUT_OF_BOUNDS, "%s of %" PRIu64 " byte%s %s%s, at %s, in `%s`, in %s" HELP "%s",
                 name_of_access(found->event), found->bytes, found->bytes == 1 ? "" : "s",
                 is_null ? "goes through a null or unset pointer" : "is out of bounds at ", place.at,
                 place_in_source(descriptor, found->event).at, nam_descriptor_name(descriptor),
                 name_of_cell(fault->cell).at,
                 is_null ? "set the pointer, or test it first"
                         : "check the index against the length of what the pointer came from, in trailing cells too");
}

/* For a stored pointer that leads outside every vector. The finding's offset is the address. */
static void describe_stored_pointer(const nam_descriptor *descriptor, const nam_fault *fault, Error *error) {
    const nam_finding *found = &fault->finding;
    error_format(error, NAM_ERROR_OUT_OF_BOUNDS,
                 "%s of %" PRIu64 " byte%s through a stored pointer reaches %#" PRIx64
                 ", which is %s, at %s, in `%s`, in %s" HELP
                 "a pointer in a vector must come from nam_address, and stay inside a vector that is still alive",
                 name_of_access(found->event), found->bytes, found->bytes == 1 ? "" : "s", found->offset,
                 is_handle(found->offset) ? "a vector's handle and not its address" : "in none of the device's vectors",
                 place_in_source(descriptor, found->event).at, nam_descriptor_name(descriptor),
                 name_of_cell(fault->cell).at);
}

static void describe_heap_misuse(const nam_descriptor *descriptor, const nam_fault *fault, Error *error) {
    const nam_finding *found = &fault->finding;
    Phrase what;
    bool is_freed = found->extent == NAM_IS_FREED || found->extent == NAM_IS_FREED_AGAIN;
    if (found->extent == NAM_IS_FREED_AGAIN)
        what = (Phrase){"a double free: free or realloc was given a block that has already been freed"};
    else if (found->extent == NAM_IS_NO_BLOCK)
        what = (Phrase){"free or realloc was given a pointer that is not the start of a block on the heap"};
    else
        snprintf(what.at, sizeof what.at, "%s%s of %" PRIu64 " byte%s %s", is_freed ? "a use after free: " : "",
                 name_of_access(found->event), found->bytes, found->bytes == 1 ? "" : "s",
                 is_freed ? "reaches memory on the heap that is not allocated"
                          : "is out of bounds of its block on the heap");
    error_format(error, NAM_ERROR_OUT_OF_BOUNDS, "%s, at %s, in `%s`, in %s" HELP "%s", what.at,
                 place_in_source(descriptor, found->event).at, nam_descriptor_name(descriptor),
                 name_of_cell(fault->cell).at,
                 is_freed ? "look for an earlier free or realloc of the block, or a stray index"
                 : found->extent == NAM_IS_NO_BLOCK ? "a nam can free only what a nam has allocated"
                                                    : "check the index against the size that the block was given");
}

static void describe_race(const nam_descriptor *descriptor, const nam_fault *fault, Error *error) {
    const nam_finding *found = &fault->finding;
    error_format(
        error, NAM_ERROR_DATA_RACE,
        "a data race in `%s` on %s: nothing orders %s at %s in %s and %s at %s in %s" HELP "%s",
        nam_descriptor_name(descriptor), place_in_object(descriptor, found).at, name_of_access(found->earlier_event),
        place_in_source(descriptor, found->earlier_event).at, name_of_cell(found->earlier_cell).at,
        name_of_access(found->event), place_in_source(descriptor, found->event).at, name_of_cell(fault->cell).at,
        found->extent & NAM_IS_TILE
            ? "put a nam_sync between the two, or make both atomic"
            : "give each cell its own elements, or make both atomic; nam_sync orders the cells of one tile only");
}

bool describe_finding(const nam_descriptor *descriptor, const nam_fault *fault, Error *error) {
    const nam_finding *found = &fault->finding;
    uint32_t object = nam_extent_object(found->extent);
    if (max(found->event, found->earlier_event) / NAM_EVENT_KINDS >= descriptor->sites.count ||
        object > descriptor->objects.count)
        return false;
    if (found->code == NAM_ERROR_OUT_OF_BOUNDS && found->extent == NAM_IS_STORED)
        describe_stored_pointer(descriptor, fault, error);
    else if (found->code == NAM_ERROR_OUT_OF_BOUNDS && found->extent > NAM_IS_STORED)
        describe_heap_misuse(descriptor, fault, error);
    else if (found->code == NAM_ERROR_OUT_OF_BOUNDS)
        describe_bounds(descriptor, fault, error);
    else if (found->code == NAM_ERROR_DATA_RACE && object)
        describe_race(descriptor, fault, error);
    else if (found->code == NAM_ERROR_OUT_OF_MEMORY)
        error_format(error, NAM_ERROR_OUT_OF_MEMORY,
                     "the host has too little memory to look for races in `%s`" HELP "check a smaller problem",
                     nam_descriptor_name(descriptor));
    else
        return false;
    const nam_fault_site *site = site_of(descriptor, found->event);
    error_locate(error, site_at(nam_descriptor_string(descriptor, site->file), (int)site->line));
    return true;
}
