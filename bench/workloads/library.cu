/* The twins of library.c, from CUB. */
#include "library.h"
#include "peers/cuda.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

/* Asks an algorithm how much room it needs, and runs it. The room only grows, so timed launches allocate nothing. */
template <class Algorithm> static void with_room(Algorithm algorithm) {
    static void *room;
    static size_t capacity;
    size_t bytes = 0;
    algorithm(nullptr, bytes);
    if (bytes > capacity) {
        cudaFree(room);
        capacity = cudaMalloc(&room, bytes) == cudaSuccess ? bytes : 0;
    }
    if (capacity) algorithm(room, bytes);
}

TWIN(library_reduce) {
    with_room([=](void *room, size_t &bytes) {
        cub::DeviceReduce::Sum(room, bytes, DATA(float, IN), DATA(float, OUT), int(work->width));
    });
}

TWIN(library_scan) {
    with_room([=](void *room, size_t &bytes) {
        cub::DeviceScan::ExclusiveSum(room, bytes, DATA(uint32_t, IN), DATA(uint32_t, OUT), int(work->width));
    });
}

TWIN(library_sort) {
    with_room([=](void *room, size_t &bytes) {
        cub::DeviceRadixSort::SortKeys(room, bytes, DATA(uint32_t, IN), DATA(uint32_t, OUT), int(work->width));
    });
}

TWIN(library_sort_pairs) {
    with_room([=](void *room, size_t &bytes) {
        cub::DeviceRadixSort::SortPairs(room, bytes, DATA(uint32_t, IN), DATA(uint32_t, OUT), DATA(uint32_t, VALUES_IN),
                                        DATA(uint32_t, VALUES_OUT), int(work->width));
    });
}
