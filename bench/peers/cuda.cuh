/* What the CUDA twins share. They launch on the default stream. */
#ifndef BENCH_PEERS_CUDA_CUH
#define BENCH_PEERS_CUDA_CUH

#include "job.h"

#define TWIN(id) extern "C" void IN_MODE(twin_##id)(const job *work)

/* The block of a twin whose nam leaves its tile to the runtime. */
constexpr int BLOCK = 256;

inline unsigned blocks_for(size_t count, unsigned block = BLOCK) { return unsigned((count + block - 1) / block); }
inline dim3 grid_for(const job *work, dim3 block) {
    return dim3(blocks_for(work->width, block.x), blocks_for(work->height, block.y));
}

#endif
