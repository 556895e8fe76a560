/* Nam under MPI: a device for each rank, and halos between the parts of a space. <nam.h> does not include this header,
 * and libnam knows nothing of MPI. Data cross the host, so any MPI will do.
 *
 * The int results are 0, a nam_status, or an MPI error code negated. All calls but nam_halo_pack are collective, and
 * a rank whose device has failed still takes part in them, so that the others do not hang. */
#ifndef NAM_MPI_H
#define NAM_MPI_H

#include "flow.h"
#include "part.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Opens one of this machine's discrete GPUs, else of its integrated ones, dealt out in turn to the ranks that share it;
 * with neither, the default device. A device that the options or $NAM_DEVICE name comes first. NULL on failure. */
#define nam_mpi_open(comm, ...) nam_mpi_open_(NAM_HERE_, comm, __VA_ARGS__)

/* A rank holds its part of a field in one view, with `len` elements of each neighbour's on either side:
 *
 *     [ halo ][ edge ... interior ... edge ][ halo ]
 *
 * The edges and the halos pass through vectors of their own, so the exchange waits for no work on the field. */
typedef struct nam_halo {
    int below, above; /* the neighbours' ranks, or MPI_PROC_NULL; set them for a ring */
    nam_device *device_;
    MPI_Comm comm_;
    size_t bytes_;              /* of one halo */
    nam_vec(uint8_t) out_, in_; /* below, then above */
    uint8_t *host_;             /* out, then in */
} nam_halo;

/* int nam_halo_init(nam_halo *, nam_device *, MPI_Comm, T, size_t len): halos of `len` elements, at most 2 GiB, between
 * consecutive ranks. It fails on all ranks or on none. Call nam_halo_free either way, before nam_close. */
#define nam_halo_init(halo, device, comm, T, len) nam_halo_init_(NAM_HERE_, halo, device, comm, sizeof(T), len)

/* nam_halo_pack(flow, const nam_halo *, view): records taking the view's edges, as they are at that point of the flow.
 */
#define nam_halo_pack(flow, halo, ...)                                \
    __extension__({                                                   \
        NAM_AUTO_ nam_field_ = (__VA_ARGS__);                         \
        nam_halo_pack_(NAM_HERE_, flow, halo, NAM_VIEW_(nam_field_)); \
    })

/* int nam_halo_exchange(nam_halo *, view): once the flow that packed them has ended, sends the edges, and submits the
 * copying of the neighbours' into the view's halos. A halo with no neighbour is left alone. Work that was submitted
 * after that flow runs meanwhile. */
#define nam_halo_exchange(halo, ...)                                                                \
    __extension__({                                                                                 \
        NAM_AUTO_ nam_field_ = (__VA_ARGS__);                                                       \
        NAM_ASSERT_(NAM_IS_WRITABLE_(nam_field_.ptr), "nam_halo_exchange: the slice is read only"); \
        nam_halo_exchange_(NAM_HERE_, halo, NAM_VIEW_(nam_field_));                                 \
    })

NAM_INLINE_ void nam_halo_free(nam_halo *halo) {
    nam_vec_free(&halo->out_);
    nam_vec_free(&halo->in_);
    free(halo->host_);
    halo->host_ = NULL;
    if (halo->comm_ != MPI_COMM_NULL) MPI_Comm_free(&halo->comm_);
}

/* Integrated GPUs count only on a machine with no discrete one, since the slowest rank sets the pace. */
NAM_INLINE_ int nam_gpu_rank_(const nam_device_info *info) { return !info->is_gpu ? 0 : info->is_integrated ? 1 : 2; }

/* The index of the GPU whose turn it is, or SIZE_MAX. */
NAM_INLINE_ size_t nam_gpu_in_turn_(size_t turn, size_t devices, const nam_device_info *(*info_at)(size_t)) {
    int best = 1;
    size_t gpus = 0;
    for (size_t i = 0; i < devices; i++)
        if (nam_gpu_rank_(info_at(i)) > best) best = nam_gpu_rank_(info_at(i));
    for (size_t i = 0; i < devices; i++) gpus += nam_gpu_rank_(info_at(i)) == best;
    for (size_t i = 0, seen = 0; i < devices; i++)
        if (nam_gpu_rank_(info_at(i)) == best && seen++ == turn % gpus) return i;
    return SIZE_MAX;
}

NAM_INLINE_ nam_device *nam_mpi_open_(NAM_SITE_, MPI_Comm comm, const nam_options *given) {
    MPI_Comm machine;
    int turn = 0;
    if (MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine) != MPI_SUCCESS) return NULL;
    MPI_Comm_rank(machine, &turn);
    MPI_Comm_free(&machine);

    const char *named = given && given->device && given->device[0] ? given->device : getenv("NAM_DEVICE");
    size_t gpu = named && named[0] ? SIZE_MAX : nam_gpu_in_turn_((size_t)turn, nam_device_count(), nam_device_at);
    nam_require_library_();
    if (gpu == SIZE_MAX) return nam_open_(file, line, given);
    char index[24];
    snprintf(index, sizeof index, "%zu", gpu);
    nam_options options;
    __builtin_memset(&options, 0, sizeof options);
    if (given) options = *given;
    options.device = index;
    return nam_open_(file, line, &options);
}

NAM_INLINE_ int nam_halo_allocate_(NAM_SITE_, nam_halo *halo, size_t size, size_t len) {
    if (len > INT_MAX / size) return NAM_ERROR_LIMIT;
    halo->bytes_ = len * size;
    halo->out_.view_ = nam_vec_new_(file, line, halo->device_, 1, 2 * halo->bytes_);
    if (halo->out_.ptr) halo->in_.view_ = nam_vec_new_(file, line, halo->device_, 1, 2 * halo->bytes_);
    if (!halo->in_.ptr) return nam_last_error()->code;
    halo->host_ = (uint8_t *)calloc(4 * halo->bytes_ + 1, 1);
    return halo->host_ ? NAM_OK : NAM_ERROR_OUT_OF_MEMORY;
}

NAM_INLINE_ int nam_halo_init_(NAM_SITE_, nam_halo *halo, nam_device *device, MPI_Comm comm, size_t size, size_t len) {
    int rank = 0, ranks = 1;
    __builtin_memset(halo, 0, sizeof *halo);
    halo->device_ = device;
    halo->comm_ = MPI_COMM_NULL;
    int error = MPI_Comm_dup(comm, &halo->comm_); /* keeps its messages apart from the program's */
    if (error) return -error;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    halo->below = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    halo->above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    int status = nam_halo_allocate_(file, line, halo, size, len);
    error = MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, halo->comm_);
    return error ? -error : status;
}

/* The address of the bytes that are `depth` halos in from one end of a view; a bad slice if it has no room for two
 * halos and an edge. */
NAM_INLINE_ uintptr_t nam_halo_place_(const nam_halo *halo, uintptr_t view, size_t bytes, int side, size_t depth) {
    if (bytes < 3 * halo->bytes_) return (uintptr_t)nam_bad_slice_(0, 3 * halo->bytes_, bytes);
    return view + (side ? bytes - (depth + 1) * halo->bytes_ : depth * halo->bytes_);
}

NAM_INLINE_ void nam_halo_pack_(NAM_SITE_, nam_flow *flow, const nam_halo *halo, uintptr_t view, size_t len,
                                size_t size) {
    for (int side = 0; side < 2; side++)
        nam_copy_(file, line, flow, (uintptr_t)halo->out_.ptr + side * halo->bytes_, halo->bytes_, 1,
                  nam_halo_place_(halo, view, len * size, side, 1), halo->bytes_);
}

NAM_INLINE_ int nam_halo_exchange_(NAM_SITE_, nam_halo *halo, uintptr_t view, size_t len, size_t size) {
    const int neighbours[2] = {halo->below, halo->above};
    size_t bytes = halo->bytes_;
    uint8_t *out = halo->host_, *in = out + 2 * bytes;
    int status = nam_read_(file, line, NAM_VIEW_(halo->out_), nam_host_target_(out, SIZE_MAX));
    for (int side = 0; side < 2; side++) { /* all send downwards, and then all upwards */
        int error = MPI_Sendrecv(out + side * bytes, (int)bytes, MPI_BYTE, neighbours[side], side, in + !side * bytes,
                                 (int)bytes, MPI_BYTE, neighbours[!side], side, halo->comm_, MPI_STATUS_IGNORE);
        if (!status) status = -error;
    }
    if (!status) status = nam_write_(file, line, NAM_VIEW_(halo->in_), nam_host_source_(in, SIZE_MAX));
    if (status) return status;
    nam_flow *flow = nam_flow_begin_(file, line, halo->device_);
    for (int side = 0; side < 2; side++)
        if (neighbours[side] != MPI_PROC_NULL)
            nam_copy_(file, line, flow, nam_halo_place_(halo, view, len * size, side, 0), bytes, 1,
                      (uintptr_t)halo->in_.ptr + side * bytes, bytes);
    return nam_flow_end_(file, line, flow);
}

#endif
