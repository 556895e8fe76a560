/* The CUDA twin of dispatch.c. */
#include "dispatch.h"
#include "peers/cuda.cuh"

static __global__ void step(const uint32_t *__restrict__ from, uint32_t *__restrict__ to) {
    to[threadIdx.x] = from[(threadIdx.x + 1) % CELLS] + 1;
}

static void launch_step(const job *, const uint32_t *from, uint32_t *to) { step<<<1, CELLS>>>(from, to); }

static void capture_step(const job *, const uint32_t *from, uint32_t *to) {
    step<<<1, CELLS, 0, cudaStreamPerThread>>>(from, to);
}

/* A graph, captured at the first launch on a job's buffers. */
TWIN(replayed) {
    static cudaGraphExec_t chain;
    static const void *first, *rows;
    if (first != work->data[FIRST] || rows != work->data[ROWS]) {
        cudaGraph_t graph;
        cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
        fill_rows(work, capture_step, true);
        cudaStreamEndCapture(cudaStreamPerThread, &graph);
        if (chain) cudaGraphExecDestroy(chain);
        cudaGraphInstantiateWithFlags(&chain, graph, 0);
        cudaGraphDestroy(graph);
        first = work->data[FIRST];
        rows = work->data[ROWS];
    }
    cudaGraphLaunch(chain, cudaStreamPerThread);
}

TWIN(dependent) { fill_rows(work, launch_step, true); }
TWIN(independent) { fill_rows(work, launch_step, false); }
TWIN(round_trip) { fill_rows(work, launch_step, false); }
