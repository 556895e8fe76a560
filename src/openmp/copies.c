/* omp_target_memcpy and its kin. The asynchronous forms await their dependences, and then run at once. */
#include "memory.h"
#include "routines.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* One side of a copy of a box: an array with a length in each dimension, and the box's offsets in it. */
typedef struct {
    uintptr_t start;
    const size_t *offsets, *lengths;
    int number;
} Side;

typedef struct {
    const char *routine;
    size_t element_size;
    int rank;
    const size_t *volume;
    Device *device; /* locked, of whichever side is on one; or NULL */
} Box;

static bool find_place(Device *device, uintptr_t address, size_t bytes, const char *routine, Place *place) {
    *place = place_at(device, address);
    if (place->block && bytes <= place->block->addresses.end - address) return true;
    if (place->block)
        complain(NAM_ERROR_RANGE,
                 "%s was given %zu bytes from byte %" PRId64 " of an allocation of %zu" HELP
                 "check the length and the offsets",
                 routine, bytes, place->offset, range_size(place->block->addresses));
    else
        complain(NAM_ERROR_BAD_ARGUMENT,
                 "%s was given %#" PRIxPTR ", which is not an address on device %d" HELP
                 "take it from omp_target_alloc, omp_get_mapped_ptr or use_device_ptr",
                 routine, address, device->number);
    return false;
}

static bool copy_row(const Box *box, Side to, Side from, size_t bytes) {
    Device *device = box->device;
    Place target = {0}, source = {0};
    if (!is_host(to.number) && !find_place(device, to.start, bytes, box->routine, &target)) return false;
    if (!is_host(from.number) && !find_place(device, from.start, bytes, box->routine, &source)) return false;
    if (target.block && source.block)
        copy_on_device(device, target, source, bytes);
    else if (target.block)
        upload(device, target, (const void *)from.start, bytes);
    else if (source.block)
        download(device, (void *)to.start, source, bytes);
    else
        memmove((void *)to.start, (const void *)from.start, bytes);
    return true;
}

/* The side, moved to the box's `index`-th slice in a dimension. */
static Side slice_of(const Box *box, Side side, int dimension, size_t index) {
    size_t stride = box->element_size;
    for (int inner = dimension + 1; inner < box->rank; inner++) stride *= side.lengths[inner];
    side.start += (side.offsets[dimension] + index) * stride;
    return side;
}

static bool copy_slices(const Box *box, Side to, Side from, int dimension) {
    size_t count = box->volume[dimension];
    if (dimension == box->rank - 1)
        return !count || copy_row(box, slice_of(box, to, dimension, 0), slice_of(box, from, dimension, 0),
                                  count * box->element_size);
    for (size_t i = 0; i < count; i++)
        if (!copy_slices(box, slice_of(box, to, dimension, i), slice_of(box, from, dimension, i), dimension + 1))
            return false;
    return true;
}

static bool copy_with_one_device(Box box, Side to, Side from) {
    box.device = device_enter(is_host(to.number) ? from.number : to.number, NULL);
    bool is_copied = copy_slices(&box, to, from, 0);
    if (!box.device) return is_copied;
    downloads_finish(box.device);
    device_leave(box.device);
    return is_copied;
}

static bool copy_through_host(Box box, Side to, Side from) {
    size_t bytes = box.element_size;
    for (int i = 0; i < box.rank; i++) bytes = saturating_mul(bytes, box.volume[i]);
    size_t *zeros = calloc((size_t)box.rank, sizeof *zeros);
    void *packed = malloc(max(bytes, 1));
    Side between = {(uintptr_t)packed, zeros, box.volume, device_count()};
    bool is_copied =
        zeros && packed && copy_with_one_device(box, between, from) && copy_with_one_device(box, to, between);
    free(packed);
    free(zeros);
    return is_copied;
}

static int copy_box(Box box, Side to, Side from) {
    if (!check_device_number(to.number, box.routine) || !check_device_number(from.number, box.routine))
        return ROUTINE_FAILED;
    if (!to.start || !from.start) return ROUTINE_FAILED;
    bool has_two_devices = !is_host(to.number) && !is_host(from.number) && to.number != from.number;
    return (has_two_devices ? copy_through_host : copy_with_one_device)(box, to, from) ? 0 : ROUTINE_FAILED;
}

int omp_target_memcpy(COPY_PARAMETERS) {
    if (!bytes) return 0;
    return copy_box((Box){"omp_target_memcpy", 1, 1, &bytes, NULL}, (Side){(uintptr_t)to, &to_offset, NULL, to_number},
                    (Side){(uintptr_t)from, &from_offset, NULL, from_number});
}

/* With no pointers, it gives the highest rank. */
int omp_target_memcpy_rect(BOX_PARAMETERS) {
    if (!to && !from) return INT_MAX;
    if (!element_size || rank < 1 || !volume || !to_offsets || !from_offsets || !to_lengths || !from_lengths)
        return ROUTINE_FAILED;
    return copy_box((Box){"omp_target_memcpy_rect", element_size, rank, volume, NULL},
                    (Side){(uintptr_t)to, to_offsets, to_lengths, to_number},
                    (Side){(uintptr_t)from, from_offsets, from_lengths, from_number});
}

void *omp_target_memset(void *to, int value, size_t bytes, int number) {
    if (!to || !bytes || !check_device_number(number, "omp_target_memset")) return to;
    Device *device = device_enter(number, NULL);
    if (!device) return memset(to, value, bytes);
    Place place;
    if (find_place(device, (uintptr_t)to, bytes, "omp_target_memset", &place))
        fill_on_device(device, place, (unsigned char)value, bytes);
    device_leave(device);
    return to;
}

/* An object's count of dependences lies just before the first. libomp changes the list that it is given. */
static void await_dependences(int object_count, Dependence *const *objects) {
    static const Ident nowhere = {.source = ";unknown;unknown;0;0;;"};
    LIST(Dependence) all = {0};
    for (int i = 0; i < object_count; i++)
        for (intptr_t k = 0; k < objects[i][-1].address; k++) APPEND(all, objects[i][k]);
    if (all.count)
        __kmpc_omp_wait_deps(&nowhere, __kmpc_global_thread_num(&nowhere), (int32_t)all.count, all.at, 0, NULL);
    free(all.at);
}

int omp_target_memcpy_async(COPY_PARAMETERS, int object_count, Dependence *const *objects) {
    await_dependences(object_count, objects);
    return omp_target_memcpy(to, from, bytes, to_offset, from_offset, to_number, from_number);
}

int omp_target_memcpy_rect_async(BOX_PARAMETERS, int object_count, Dependence *const *objects) {
    await_dependences(object_count, objects);
    return omp_target_memcpy_rect(to, from, element_size, rank, volume, to_offsets, from_offsets, to_lengths,
                                  from_lengths, to_number, from_number);
}

void *omp_target_memset_async(void *to, int value, size_t bytes, int number, int object_count,
                              Dependence *const *objects) {
    await_dependences(object_count, objects);
    return omp_target_memset(to, value, bytes, number);
}
