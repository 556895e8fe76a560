/* The OpenMP twin of black_scholes.c. */
#include "black_scholes.h"
#include "peers/twin.h"

TWIN(black_scholes) {
    const float *spot = DATA(float, SPOT), *strike = DATA(float, STRIKE), *years = DATA(float, YEARS);
    float *call = DATA(float, CALL), *put = DATA(float, PUT);
#pragma omp parallel for simd
    for (size_t i = 0; i < work->width; i++) {
        option_prices prices = black_scholes(spot[i], strike[i], years[i], RATE, VOLATILITY);
        call[i] = prices.call;
        put[i] = prices.put;
    }
}
