/* The CUDA twin of black_scholes.c. */
#include "black_scholes.h"
#include "peers/cuda.cuh"

static __global__ void price(const float *__restrict__ spot, const float *__restrict__ strike,
                             const float *__restrict__ years, float *__restrict__ call, float *__restrict__ put,
                             float rate, float volatility, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    option_prices prices = black_scholes(spot[i], strike[i], years[i], rate, volatility);
    call[i] = prices.call;
    put[i] = prices.put;
}

TWIN(black_scholes) {
    price<<<blocks_for(work->width), BLOCK>>>(DATA(float, SPOT), DATA(float, STRIKE), DATA(float, YEARS),
                                              DATA(float, CALL), DATA(float, PUT), RATE, VOLATILITY, work->width);
}
