/* Files register before main, when no device is open. So each device catches up with them when it is next used. */
#include "registry.h"

#include "abi/descriptor.h"
#include "mappings.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const nam_omp_file *file;
    uint64_t number;
} Registration;

/* The members of Device.regions, by id. Files that define one inline function have the same id. */
typedef struct {
    Range id;
    const nam_omp_region *region;
} KnownRegion;

typedef struct Variable {
    struct Variable *next;
    Block *block;     /* NULL until the first use */
    unsigned records; /* that stand for it */
    char key[];
} Variable;

/* The members of Device.records, by the record's address. */
typedef struct {
    Range address;
    Variable *variable;
} KnownRecord;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* nests inside a device's */
static LIST(Registration) files;
static _Atomic uint64_t file_count;

IN_FORKED_CHILD { pthread_mutex_init(&lock, NULL); }

static Range byte_at(const void *address) { return range_at((uintptr_t)address, 1); }

static Variable *variable_with_key(Device *device, const char *key) {
    Variable *variable = device->variables;
    while (variable && strcmp(variable->key, key) != 0) variable = variable->next;
    if (variable) return variable;
    size_t size = strlen(key) + 1;
    variable = must_have(malloc(sizeof *variable + size));
    *variable = (Variable){.next = device->variables};
    memcpy(variable->key, key, size);
    return device->variables = variable;
}

static Variable *variable_of(Device *device, const nam_omp_variable *record) {
    KnownRecord *known = ranges_find(&device->records, byte_at(record));
    if (known) return known->variable;
    known = must_have(malloc(sizeof *known));
    *known = (KnownRecord){byte_at(record), variable_with_key(device, record->key)};
    known->variable->records++;
    ranges_add(&device->records, &known->address);
    return known->variable;
}

Block *variable_block(Device *device, const nam_omp_variable *record) {
    Variable *variable = variable_of(device, record);
    if (variable->block) return variable->block;
    Place start = {variable->block = block_new(device, max(record->size, 1), 0), 0};
    if (record->initial)
        upload(device, start, record->initial, record->size);
    else
        fill_on_device(device, start, 0, record->size);
    for (uint64_t i = 0; i < record->relocation_count; i++) {
        const nam_omp_relocation *relocation = &record->relocations[i];
        uintptr_t address =
            place_expose(device, (Place){variable_block(device, relocation->target), relocation->addend});
        upload(device, place_after(start, (int64_t)relocation->offset), &address, sizeof address);
    }
    return variable->block;
}

static void add_twin(Device *device, const nam_omp_twin *twin) {
    Range host = range_at((uintptr_t)twin->host, twin->device->size);
    variable_of(device, twin->device);
    if (!twin->host || !range_size(host) || mapping_in(device, host)) return;
    Mapping *mapping = mapping_add(device, host, host.begin, NULL);
    mapping->variable = twin->device;
    mapping->references = INFINITE_REFERENCES;
    mapping->created = 0;
}

static void add_region(Device *device, const void *id, const nam_omp_region *region) {
    if (!id || region_find(device, id)) return;
    KnownRegion *known = must_have(malloc(sizeof *known));
    *known = (KnownRegion){byte_at(id), region};
    ranges_add(&device->regions, &known->id);
}

static void catch_up(Device *device) {
    pthread_mutex_lock(&lock);
    EACH(registration, files) {
        const nam_omp_file *file = registration->file;
        if (registration->number <= device->file_count) continue;
        if (file->fingerprint != nam_abi_fingerprint)
            fatal(NAM_ERROR_NOT_A_NAM, "a file with target regions was compiled by another release of Nam" HELP
                                       "rebuild its object or library with Nam " NAM_VERSION);
        for (uint32_t i = 0; i < file->region_count; i++) add_region(device, file->ids[i], &file->regions[i]);
        for (uint32_t i = 0; i < file->twin_count; i++) add_twin(device, &file->twins[i]);
    }
    device->file_count = file_count;
    pthread_mutex_unlock(&lock);
}

Device *registry_enter(int64_t number, const Ident *site) {
    Device *device = device_enter(number, site);
    if (device && device->file_count != file_count) catch_up(device);
    return device;
}

const nam_omp_region *region_find(Device *device, const void *id) {
    const KnownRegion *known = ranges_find(&device->regions, byte_at(id));
    return known ? known->region : NULL;
}

void nam_omp_register_(const nam_omp_file *file) {
    pthread_mutex_lock(&lock);
    APPEND(files, (Registration){file, ++file_count});
    pthread_mutex_unlock(&lock);
}

static void free_variable(Device *device, Variable *variable) {
    Variable **link = &device->variables;
    while (*link != variable) link = &(*link)->next;
    *link = variable->next;
    if (variable->block) block_free(device, variable->block);
    free(variable);
}

static void forget_record(Device *device, const nam_omp_variable *record) {
    KnownRecord *known = ranges_find(&device->records, byte_at(record));
    if (!known) return;
    if (!--known->variable->records) free_variable(device, known->variable);
    ranges_remove(&device->records, &known->address);
    free(known);
    for (uint64_t i = 0; i < record->relocation_count; i++) forget_record(device, record->relocations[i].target);
}

static void forget_region(Device *device, const void *id, const nam_omp_region *region) {
    for (uint32_t i = 0; i < region->variable_count; i++) forget_record(device, region->variables[i]);
    KnownRegion *known = ranges_find(&device->regions, byte_at(id));
    if (!known || known->region != region) return;
    ranges_remove(&device->regions, &known->id);
    free(known);
}

static void forget_twin(Device *device, const nam_omp_twin *twin) {
    Mapping *mapping = mapping_in(device, byte_at(twin->host));
    if (mapping && mapping->variable == twin->device) mapping_remove(device, mapping);
    forget_record(device, twin->device);
}

static bool forget_name(void *mapping, uintptr_t unused) {
    (void)unused;
    ((Mapping *)mapping)->name = NULL;
    return false;
}

/* The device then goes through the other files again, since they may have the same ids and twins. */
static void forget_file(Device *device, const void *context) {
    const nam_omp_file *file = context;
    device_wait(device);
    for (uint32_t i = 0; i < file->region_count; i++) forget_region(device, file->ids[i], &file->regions[i]);
    for (uint32_t i = 0; i < file->twin_count; i++) forget_twin(device, &file->twins[i]);
    ranges_search(&device->mappings, forget_name, 0);
    device->file_count = 0;
}

/* At exit the file's memory stays, later destructors may use it, and the driver may be gone. */
void nam_omp_unregister_(const nam_omp_file *file) {
    if (exit_has_begun()) return;
    pthread_mutex_lock(&lock);
    size_t kept = 0;
    EACH(registration, files)
        if (registration->file != file) files.at[kept++] = *registration;
    files.count = kept;
    pthread_mutex_unlock(&lock);
    if (file->fingerprint == nam_abi_fingerprint) devices_visit(forget_file, file);
}
