/* A kernel's file as nvcc builds it. Nam's words get their CUDA meanings, and the nam is inlined into a __global__
 * function such as a CUDA programmer writes: each buffer is a __restrict__ pointer, const if it is only read, positions
 * are ints, and threads past the end return. A block has 256 threads, or 16 x 16, unless the launch gives a tile. */
#ifndef BENCH_SUITE_AS_CUDA_CUH
#define BENCH_SUITE_AS_CUDA_CUH

#include "peers/cuda.cuh"
#include "problem.h"

#define KERNEL static __device__ __forceinline__
#define HELPER static inline __host__ __device__
#define CUDA_ALIGNED __align__

/* Parameters. */

template <class T> struct slice_of {
    T *ptr;
    int len;
};

template <class T> struct atomic_of {
    T value;
};

#define NAM_TYPE(T)
#define nam_atomic(T) atomic_of<T>
#define nam_slice(T) slice_of<const T>
#define nam_slice_mut(T) slice_of<T>
#define nam_slice_atomic(T) slice_of<atomic_of<T>>

#define CELLS DATA
#define ATOMIC(T, buffer) DATA(atomic_of<T>, buffer)
#define SLICE(T, buffer) (slice_of<const T>{DATA(T, buffer), int(COUNT(T, buffer))})
#define SLICE_MUT(T, buffer) (slice_of<T>{DATA(T, buffer), int(COUNT(T, buffer))})
#define SLICE_ATOMIC(T, buffer) (slice_of<atomic_of<T>>{ATOMIC(T, buffer), int(COUNT(T, buffer))})

#define atomic_add(target, term) atomicAdd(&(target)->value, term)
#define atomic_min(target, bound) atomicMin(&(target)->value, bound)

/* How a nam's parameter of type P crosses into the __global__ function, as a `type` and a `length`. */
template <class P> struct passed {
    using type = P;
    using length = int;
    static P value_of(P value) { return value; }
    static int length_of(P) { return 0; }
    static __device__ P for_cell(P value, int, int) { return value; }
};

template <class T> constexpr bool is_atomic = false;
template <class T> constexpr bool is_atomic<atomic_of<T>> = true;

template <class T> struct passed<T *> {
    using type = T *__restrict__;
    using length = int;
    static T *value_of(T *cells) { return cells; }
    static int length_of(T *) { return 0; }
    static __device__ T *for_cell(T *cells, int, int cell) { return cells + cell * !is_atomic<T>; }
};

template <class T> struct passed<slice_of<T>> {
    using type = T *__restrict__;
    using length = int;
    static T *value_of(slice_of<T> slice) { return slice.ptr; }
    static int length_of(slice_of<T> slice) { return slice.len; }
    static __device__ slice_of<T> for_cell(T *ptr, int len, int) { return {ptr, len}; }
};

/* Spaces and launches. */

struct nam_space {
    int x, y, z, cell_x, cell_y, tile_x, tile_y, size_x, size_y, size_z;
};

template <int Rank, bool Tiled = false> struct domain {
    int3 size;
    dim3 block;
};

inline domain<1> nam_gpu_x(int count) { return {{count, 1, 1}, dim3(BLOCK)}; }
inline domain<2> nam_gpu_xy(int width, int height) { return {{width, height, 1}, dim3(16, 16)}; }
inline domain<3> nam_gpu_xyz(int width, int height, int depth) { return {{width, height, depth}, dim3(16, 16)}; }
template <int Rank> domain<Rank, true> nam_tiled(domain<Rank> space, int x, int y = 1) {
    return {space.size, dim3(x, y)};
}

template <auto Nam, int Rank, bool Tiled, class... P>
__global__ void entry(int3 size, typename passed<P>::type... values, typename passed<P>::length... lengths) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = Rank > 1 ? blockIdx.y * blockDim.y + threadIdx.y : 0;
    int z = Rank > 2 ? blockIdx.z : 0;
    if (!Tiled && (x >= size.x || (Rank > 1 && y >= size.y))) return;
    nam_space space = {x,      y,      z,     int(threadIdx.x), int(threadIdx.y), int(blockIdx.x), int(blockIdx.y),
                       size.x, size.y, size.z};
    Nam(&space, passed<P>::for_cell(values, lengths, (z * size.y + y) * size.x + x)...);
}

template <class Signature> struct launcher_of;
template <class... P> struct launcher_of<void(const nam_space *, P...)> {
    template <auto Nam, int Rank, bool Tiled> static void run(domain<Rank, Tiled> space, P... arguments) {
        dim3 grid(blocks_for(space.size.x, space.block.x), blocks_for(space.size.y, space.block.y), space.size.z);
        entry<Nam, Rank, Tiled, P...>
            <<<grid, space.block>>>(space.size, passed<P>::value_of(arguments)..., passed<P>::length_of(arguments)...);
    }
};

#define RUN(nam, ...) launcher_of<decltype(nam)>::run<nam>(__VA_ARGS__)
#define RUN_UNCHECKED RUN
#define CLEAR(buffer) cudaMemsetAsync(work->data[buffer], 0, work->bytes[buffer])
#define COPY(to, from) cudaMemcpyAsync(work->data[to], work->data[from], work->bytes[from], cudaMemcpyDeviceToDevice)

#define BENCHMARK(name, ...) \
    TWIN(name) { solve(work); }
#define COLLECTIVE_BENCHMARK BENCHMARK

/* Tile memory and collectives. The reductions are for one-dimensional blocks of whole warps. */

constexpr int WARP = 32;
enum nam_op { NAM_SUM, NAM_MIN, NAM_MAX };

#define NAM_TILE __shared__
#define nam_sync(space) __syncthreads()
#define nam_subgroup_size(space) WARP
#define nam_lane(space) int(threadIdx.x % WARP)

template <class T> __device__ __forceinline__ T nam_subgroup_reduce(const nam_space *, nam_op op, T value) {
    for (int step = 1; step < WARP; step *= 2) {
        T other = __shfl_xor_sync(~0u, value, step);
        value = op == NAM_SUM ? value + other : op == NAM_MIN ? min(value, other) : max(value, other);
    }
    return value;
}

template <class T> __device__ __forceinline__ T nam_tile_reduce(const nam_space *s, nam_op op, T value) {
    __shared__ T totals[WARP];
    value = nam_subgroup_reduce(s, op, value);
    if (nam_lane(s) == 0) totals[threadIdx.x / WARP] = value;
    __syncthreads();
    if (nam_lane(s) < blockDim.x / WARP)
        value = totals[nam_lane(s)];
    else if (op == NAM_SUM)
        value = 0;
    __syncthreads();
    return nam_subgroup_reduce(s, op, value);
}

#endif
