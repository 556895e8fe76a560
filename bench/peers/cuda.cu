/* CUDA as a peer, on its first device, with plain allocations and pageable host memory. */
#include "peer.h"

#include <cstdio>

/* The suite's two modules define these otherwise. */
#ifndef PEER_NAME
#define PEER_NAME "CUDA"
#define PEER_FUSES false
#endif

static cudaEvent_t events[MAX_SAMPLES + 1];

static bool ok(cudaError_t error) {
    if (error != cudaSuccess) fprintf(stderr, "bench: CUDA: %s\n", cudaGetErrorString(error));
    return error == cudaSuccess;
}

static bool finish() { return ok(cudaGetLastError()) && ok(cudaDeviceSynchronize()); }

static bool open_device(peer *self) {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        fprintf(stderr, "bench: CUDA is left out: it finds no device\n");
        return false;
    }
    cudaDeviceProp properties;
    if (!ok(cudaGetDeviceProperties(&properties, 0))) return false;
    snprintf(self->device, sizeof self->device, "%.200s (CUDA %d.%d)", properties.name, CUDART_VERSION / 1000,
             CUDART_VERSION % 1000 / 10);
    self->is_gpu = true;
    self->fuses = PEER_FUSES;
#ifdef STACK_BYTES
    if (!ok(cudaDeviceSetLimit(cudaLimitStackSize, STACK_BYTES))) return false;
#endif
    for (cudaEvent_t &event : events)
        if (!ok(cudaEventCreate(&event))) return false;
    return true;
}

static void close_device(peer *) {
    for (cudaEvent_t event : events) ok(cudaEventDestroy(event));
}

static void *allocate(peer *, size_t bytes) {
    void *data = nullptr;
    return ok(cudaMalloc(&data, bytes)) ? data : nullptr;
}

static void release(peer *, void *data, size_t) { ok(cudaFree(data)); }

static bool upload(peer *, void *data, const void *host, size_t bytes) {
    return ok(cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice)) && finish();
}

static bool download(peer *, void *host, const void *data, size_t bytes) {
    return ok(cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost));
}

static bool run(peer *, launcher *launch, const job *work) {
    launch(work);
    return finish();
}

static bool time_launches(peer *, launcher *launch, const job *work, double *seconds, size_t count) {
    for (size_t i = 0; i <= count; i++) {
        launch(work);
        if (!ok(cudaEventRecord(events[i]))) return false;
    }
    if (!finish()) return false;
    for (size_t i = 0; i < count; i++) {
        float milliseconds;
        if (!ok(cudaEventElapsedTime(&milliseconds, events[i], events[i + 1]))) return false;
        seconds[i] = milliseconds * 1e-3;
    }
    return true;
}

extern "C" {
peer bench_peer = {PEER_NAME, open_device, close_device, allocate, release, upload, download, run, time_launches};
}
