/* Device queries, allocation and association. copies.c has the routines that move data. */
#include "routines.h"

#include "mappings.h"
#include "registry.h"

#include <stdlib.h>

int omp_get_num_devices(void) { return device_count(); }
int __tgt_get_num_devices(void) { return device_count(); }
int omp_get_initial_device(void) { return device_count(); }
int omp_get_device_num(void) { return device_count(); }

double omp_get_wtime(void) {
    devices_wait();
    return seconds_now();
}

bool check_device_number(int number, const char *routine) {
    if (is_host(number) || (number >= 0 && number < device_count())) return true;
    complain(NAM_ERROR_NO_DEVICE,
             "%s was given device %d, but the highest number is the host's, which is %d" HELP
             "take the number from omp_get_default_device or omp_get_initial_device",
             routine, number, device_count());
    return false;
}

void *omp_target_alloc(size_t bytes, int number) {
    if (!bytes || !check_device_number(number, "omp_target_alloc")) return NULL;
    Device *device = device_enter(number, NULL);
    if (!device) return malloc(bytes);
    Block *block = block_try_new(device, bytes);
    uintptr_t address = block ? place_expose(device, (Place){block, 0}) : 0;
    if (block) block->is_programs = true;
    device_leave(device);
    return (void *)address;
}

static bool is_associated_with(void *member, uintptr_t block) {
    return (uintptr_t)((Mapping *)member)->place.block == block;
}

void omp_target_free(void *pointer, int number) {
    if (!pointer || !check_device_number(number, "omp_target_free")) return;
    Device *device = device_enter(number, NULL);
    if (!device) {
        free(pointer);
        return;
    }
    Place place = place_at(device, (uintptr_t)pointer);
    if (!place.block || place.offset || !place.block->is_programs)
        fatal(NAM_ERROR_BAD_ARGUMENT,
              "omp_target_free was given %p, which did not come from omp_target_alloc on device %d" HELP
              "free each allocation once, with the number of its own device",
              pointer, number);
    for (Block *block = place.block; block->associations; block->associations--)
        mapping_remove(device, ranges_search(&device->mappings, is_associated_with, (uintptr_t)block));
    block_free(device, place.block);
    device_leave(device);
}

static Mapping *mapping_of(Device *device, const void *pointer) {
    return mapping_in(device, range_at((uintptr_t)pointer, 1));
}

int omp_target_is_present(const void *pointer, int number) {
    if (!pointer || !check_device_number(number, "omp_target_is_present")) return false;
    Device *device = registry_enter(number, NULL);
    if (!device) return true;
    bool is_present = mapping_of(device, pointer);
    device_leave(device);
    return is_present;
}

int omp_target_is_accessible(const void *pointer, size_t bytes, int number) {
    (void)bytes;
    return pointer && is_host(number);
}

void *omp_get_mapped_ptr(const void *pointer, int number) {
    if (!pointer || !check_device_number(number, "omp_get_mapped_ptr")) return NULL;
    Device *device = registry_enter(number, NULL);
    if (!device) return (void *)pointer;
    Mapping *mapping = mapping_of(device, pointer);
    uintptr_t address = mapping ? place_expose(device, mapping_place(device, mapping, (uintptr_t)pointer)) : 0;
    device_leave(device);
    return (void *)address;
}

static bool associate(Device *device, Range host, uintptr_t address) {
    Place place = place_at(device, address);
    if (!place.block || !place.block->is_programs ||
        !range_holds(place.block->addresses, range_at(address, range_size(host))))
        return false;
    Mapping *mapping = mapping_in(device, host);
    if (mapping)
        return mapping->host.begin == host.begin && mapping->place.block == place.block &&
               mapping->place.offset == place.offset;
    mapping = mapping_add(device, host, host.begin, NULL);
    mapping->place = place;
    mapping->references = INFINITE_REFERENCES;
    place.block->associations++;
    return true;
}

int omp_target_associate_ptr(const void *host, const void *pointer, size_t bytes, size_t offset, int number) {
    Range range = range_at((uintptr_t)host, bytes);
    if (!host || range.end <= range.begin || !check_device_number(number, "omp_target_associate_ptr"))
        return ROUTINE_FAILED;
    Device *device = registry_enter(number, NULL);
    if (!device) return ROUTINE_FAILED;
    bool is_associated = associate(device, range, (uintptr_t)pointer + offset);
    device_leave(device);
    return is_associated ? 0 : ROUTINE_FAILED;
}

int omp_target_disassociate_ptr(const void *host, int number) {
    Device *device = check_device_number(number, "omp_target_disassociate_ptr") ? registry_enter(number, NULL) : NULL;
    if (!device) return ROUTINE_FAILED;
    Mapping *mapping = mapping_of(device, host);
    bool was_associated =
        mapping && mapping->host.begin == (uintptr_t)host && mapping->place.block && mapping->place.block->is_programs;
    if (was_associated) {
        mapping->place.block->associations--;
        mapping_remove(device, mapping);
    }
    device_leave(device);
    return was_associated ? 0 : ROUTINE_FAILED;
}
