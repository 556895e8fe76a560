/* The `target` construct: maps the items, makes the region's arguments of them, and has launch.c record it. */
#include "abi/descriptor.h"
#include "abi/openmp_forms.h"
#include "map.h"
#include "registry.h"
#include "runtime/api/offload.h"

#include <stdlib.h>

typedef struct {
    Device *device;
    const Clauses *clauses;
    const nam_omp_region *region;
    const nam_descriptor *nam; /* of its most general form, whose first slots are its pointers */
    LIST(Block *) copies;      /* of what is firstprivate */
    nam_omp_call call;
    bool is_doubtful; /* a pointer may lead into another block than the one that it is passed with */
} Launch;

static nam_omp_argument argument_at(Place place, uintptr_t otherwise) {
    if (!place.block) return (nam_omp_argument){.value = otherwise};
    return (nam_omp_argument){place.block->handle, range_size(place.block->addresses), (uint64_t)place.offset};
}

static Place translate_pointer(Launch *launch, uintptr_t pointer) {
    return pointer ? place_of_pointer(launch->device, pointer, &launch->is_doubtful) : (Place){0};
}

/* LLVM 22 asks for a private pointer, which is to lead to the item, with MAP_ATTACH. */
static Place private_copy(Launch *launch, uint32_t index) {
    Device *device = launch->device;
    const Clauses *clauses = launch->clauses;
    uintptr_t base = (uintptr_t)clauses->bases[index], begin = (uintptr_t)clauses->begins[index];
    size_t size = (size_t)clauses->sizes[index];
    Place copy = {block_new(device, max(size, 1), 0), 0};
    APPEND(launch->copies, copy.block);
    if (clauses->types[index] & MAP_ATTACH) {
        Mapping *pointee = mapping_for_pointer(device, begin);
        uintptr_t value = pointer_value(base);
        if (pointee) value = place_expose(device, mapping_place(device, pointee, value));
        upload(device, copy, &value, sizeof value);
        return copy;
    }
    if (clauses->types[index] & MAP_TO) upload(device, copy, (const void *)begin, size);
    return place_after(copy, (int64_t)(base - begin));
}

/* A pointer just past a mapping marks its end. But one that the region follows is a neighbour that is not mapped. */
static Place place_of_end(Device *device, uintptr_t pointer) {
    Mapping *mapping = mapping_ending_at(device, pointer);
    return mapping ? mapping_place(device, mapping, pointer) : (Place){0};
}

/* A pointer that matches no mapping keeps its value, so it may be one from omp_target_alloc without is_device_ptr.
 * `use` has the flags of its slot. */
static Place find_pointee(Launch *launch, uint32_t index, uint32_t use, uintptr_t *value) {
    uint64_t type = (uint64_t)launch->clauses->types[index];
    if (type & MAP_LITERAL) return translate_pointer(launch, *value);
    if (type & MAP_PRIVATE) return private_copy(launch, index);
    Place place = map_translate(launch->device, launch->clauses, index, value);
    if (!place.block) place = translate_pointer(launch, *value);
    if (!place.block && !(use & (NAM_SLOT_READ | NAM_SLOT_WRITTEN))) place = place_of_end(launch->device, *value);
    return place;
}

/* `slot` is NULL for a scalar. */
static nam_omp_argument make_argument(Launch *launch, uint32_t index, const nam_slot *slot) {
    uintptr_t value = (uintptr_t)launch->clauses->bases[index];
    uint32_t use = slot ? slot->flags : 0;
    bool is_scalar = !slot && (launch->clauses->types[index] & MAP_LITERAL);
    Place place = is_scalar ? (Place){0} : find_pointee(launch, index, use, &value);
    if (place.block && (use & (NAM_SLOT_WRITTEN | NAM_SLOT_WRITABLE | NAM_SLOT_ESCAPES)))
        place.block->is_written = true;
    return argument_at(place, value);
}

/* See nam_omp_copy. The region may do anything with a pointer that it reads from there. */
static nam_omp_argument shared_copy(Launch *launch, uint32_t index, nam_omp_copy kind) {
    Device *device = launch->device;
    uintptr_t value = (uintptr_t)launch->clauses->bases[index];
    if (kind == NAM_OMP_COPY_OF_POINTER) {
        Place pointee = find_pointee(launch, index, 0, &value);
        if (pointee.block) value = place_expose(device, pointee);
    }
    Place copy = {block_new(device, sizeof value, 0), 0};
    APPEND(launch->copies, copy.block);
    upload(device, copy, &value, sizeof value);
    return argument_at(copy, 0);
}

/* Notes the pointers in an item that the region may follow, and that still hold the host's addresses. */
static void note_unattached(Launch *launch, uint32_t index, const nam_omp_parameter *parameter) {
    Device *device = launch->device;
    uint64_t *found = launch->call.unattached;
    uintptr_t item;
    if (!parameter->member_count || !map_translate(device, launch->clauses, index, &item).block) return;
    for (uint32_t i = 0; i < parameter->member_count; i++) {
        uintptr_t member = item + (uintptr_t)parameter->members[i];
        uintptr_t value = is_unattached(device, member) ? pointer_value(member) : 0;
        if (!value || place_of_pointer(device, value, &(bool){false}).block) continue;
        size_t place = 0;
        while (place < NAM_OMP_UNATTACHED - 1 && found[place] && found[place] != value) place++;
        found[place] = value;
    }
}

static bool stores_pointers(const nam_descriptor *nam) {
    const nam_slot *slots = nam_descriptor_array(nam, nam->slots);
    for (uint32_t i = 0; i < nam->slots.count; i++)
        if (slots[i].flags & NAM_SLOT_ESCAPES) return true;
    return nam->flags & (NAM_USES_HEAP | NAM_STORES_CONSTANTS);
}

/* clang may mark more items than there are parameters, for `declare target` pointers. Those come last. */
static void make_arguments(Launch *launch, nam_omp_argument *arguments) {
    const nam_omp_region *region = launch->region;
    const nam_slot *slot = nam_descriptor_array(launch->nam, launch->nam->slots);
    uint32_t count = 0;
    for (uint32_t i = 0; i < launch->clauses->count && count < region->parameter_count; i++) {
        if (!(launch->clauses->types[i] & MAP_PARAMETER)) continue;
        const nam_omp_parameter *parameter = &region->parameters[count];
        const nam_slot *own = parameter->is_pointer ? slot++ : NULL;
        arguments[count] = parameter->copy ? shared_copy(launch, i, parameter->copy) : make_argument(launch, i, own);
        if (!launch->device->stores_pointers && !(launch->clauses->types[i] & (MAP_LITERAL | MAP_PRIVATE)))
            note_unattached(launch, i, parameter);
        count++;
    }
    if (count < region->parameter_count)
        fatal(NAM_ERROR_BAD_ARGUMENT,
              "the region takes %u variables on the host, and %u on the device" HELP
              "let macros such as __NAM_DEVICE__ change only the functions that a region calls",
              count, region->parameter_count);
    for (uint32_t i = 0; i < region->variable_count; i++)
        arguments[count++] = argument_at((Place){variable_block(launch->device, region->variables[i]), 0}, 0);
}

/* What was mapped for this region alone, and is not written by it, need not come back. That may save the wait. */
static void keep_unwritten(const Launch *launch, ItemList *items) {
    EACH(item, *items) {
        if (!item->mapping || item->mapping->references != 1) continue;
        const Block *block = item->mapping->place.block;
        if (!block->is_written && !(block->is_exposed && (launch->nam->flags & NAM_WRITES_STORED)))
            item->type &= ~(uint64_t)MAP_FROM;
    }
}

/* clang gives 0 for a missing clause, which the host's settings may stand in for, and -1 or 1 if there are no teams. */
static void count_teams(nam_omp_call *call, int32_t teams, int32_t threads) {
    if (!threads && (!teams || teams > 1)) threads = omp_get_teams_thread_limit();
    if (!teams) teams = omp_get_max_teams();
    call->num_teams = teams > 0 ? (uint32_t)teams : 0;
    call->thread_limit = threads > 0 ? (uint32_t)threads : 0;
}

/* Output must come before the host's next, and --checked is to stop the program at the region that fails. */
static void record(Launch *launch) {
    Device *device = launch->device;
    if (launch->is_doubtful) device_wait(device);
    nam_flow *flow = device_flow(device, launch->region);
    nam_omp_launch(flow, launch->region, &launch->call);
    if (launch->is_doubtful || (nam_flow_flags_(flow) & (NAM_MAY_PRINT | NAM_IS_CHECKED))) device_wait(device);
}

static const nam_omp_region *must_find_region(Device *device, const void *id) {
    const nam_omp_region *region = region_find(device, id);
    if (region) return region;
    fatal(NAM_ERROR_NOT_A_NAM,
          "this target region has no code for the device" HELP "compile its file with namcc -fopenmp-targets=nam");
}

int __tgt_target_kernel(const Ident *site, int64_t number, int32_t teams, int32_t threads, const void *id,
                        const KernelArguments *given) {
    Device *device = registry_enter(number == DEFAULT_DEVICE ? omp_get_default_device() : number, site);
    if (!device) return 1;
    Clauses clauses = {given->count, given->bases, given->begins, given->sizes,
                       given->types, given->names, given->mappers};
    Launch launch = {device, &clauses, .region = must_find_region(device, id)};
    launch.nam = ((const nam_entry_ *)launch.region->forms[launch.region->form_count - 1].entry)->descriptor;
    bool was_idle = !device->has_regions;
    ItemList items;
    items_gather(&items, &clauses, true);
    map_enter(device, &items, true);
    nam_omp_argument arguments[launch.region->parameter_count + launch.region->variable_count + 1];
    launch.call =
        (nam_omp_call){arguments, given->trip_count, .device_number = device->number, .device_count = device_count()};
    make_arguments(&launch, arguments);
    device->stores_pointers |= stores_pointers(launch.nam);
    count_teams(&launch.call, teams, threads);
    record(&launch);
    EACH(copy, launch.copies) block_free(device, *copy);
    free(launch.copies.at);
    keep_unwritten(&launch, &items);
    map_exit(device, &items, true);
    /* With `nowait` the host means to go on working, so the device should not stand idle meanwhile. */
    if (was_idle && (given->flags & KERNEL_NOWAIT)) device_submit(device);
    items_free(&items);
    device_leave(device);
    return 0;
}
