/* cuBLAS, under a graph so that launches cost it no more than they cost a flow. Its matrices are column-major, so it is
 * asked for the transpose of c. */
#include "contender.h"

#include <cublas_v2.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check((int)(call), #call)

static cublasHandle_t library;
static cudaStream_t stream;
static cudaEvent_t start, end;
static void *on_a, *on_b, *on_c;

static void check(int status, const char *call) {
    if (status) fprintf(stderr, "%s failed with %d\n", call, status), exit(1);
}

bool open_contender(void) {
    const size_t bytes = 64 << 20;
    void *workspace;
    CHECK(cublasCreate(&library));
    CHECK(cudaStreamCreate(&stream));
    CHECK(cublasSetStream(library, stream));
    CHECK(cudaMalloc(&workspace, bytes));
    CHECK(cublasSetWorkspace(library, workspace, bytes));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    return true;
}

static void *upload(const void *from, size_t bytes) {
    void *to;
    CHECK(cudaMalloc(&to, bytes));
    CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
    return to;
}

static void multiply(const Work *w) {
    static const cudaDataType factors[] = {CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_64F, CUDA_R_8I};
    static const float one_float = 1;
    static const double one_double = 1, zero = 0;
    static const int one_int = 1;
    const void *one = w->type == DOUBLE ? (const void *)&one_double
                      : w->type == INT8 ? (const void *)&one_int
                                        : &one_float;
    cudaDataType factor = factors[w->type], sum = w->type == DOUBLE ? CUDA_R_64F
                                                  : w->type == INT8 ? CUDA_R_32I
                                                                    : CUDA_R_32F;
    cublasComputeType_t compute = w->type == DOUBLE ? CUBLAS_COMPUTE_64F
                                  : w->type == INT8 ? CUBLAS_COMPUTE_32I
                                                    : CUBLAS_COMPUTE_32F;
    int m = (int)w->m, n = (int)w->n, k = (int)w->k;
    bool turns_a = w->stored[0] == 'T', turns_b = w->stored[1] == 'T';
    cublasOperation_t how_a = turns_a ? CUBLAS_OP_T : CUBLAS_OP_N, how_b = turns_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    if (w->batch == 1)
        CHECK(cublasGemmEx(library, how_b, how_a, n, m, k, one, on_b, factor, turns_b ? k : n, on_a, factor,
                           turns_a ? m : k, &zero, on_c, sum, n, compute, CUBLAS_GEMM_DEFAULT));
    else
        CHECK(cublasGemmStridedBatchedEx(library, how_b, how_a, n, m, k, one, on_b, factor, turns_b ? k : n,
                                         (long long)n * k, on_a, factor, turns_a ? m : k, (long long)m * k, &zero, on_c,
                                         sum, n, (long long)m * n, (int)w->batch, compute, CUBLAS_GEMM_DEFAULT));
}

void begin_work(const Work *w, const void *a, const void *b) {
    on_a = upload(a, w->batch * w->m * w->k * factor_size(w->type));
    on_b = upload(b, w->batch * w->n * w->k * factor_size(w->type));
    CHECK(cudaMalloc(&on_c, w->batch * w->m * w->n * sum_size(w->type)));
    CHECK(cudaDeviceSynchronize());
    multiply(w);
}

double repeat_work(const Work *w, int count) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    float milliseconds;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    for (int i = 0; i < count; i++) multiply(w);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaEventRecord(start, stream));
    CHECK(cudaGraphLaunch(runnable, stream));
    CHECK(cudaEventRecord(end, stream));
    CHECK(cudaEventSynchronize(end));
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(cudaGraphExecDestroy(runnable));
    CHECK(cudaGraphDestroy(graph));
    return 1e-3 * milliseconds / count;
}

void end_work(const Work *w, void *c) {
    CHECK(cudaMemcpy(c, on_c, w->batch * w->m * w->n * sum_size(w->type), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(on_a));
    CHECK(cudaFree(on_b));
    CHECK(cudaFree(on_c));
}
