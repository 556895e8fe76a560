/* The OpenCL twin of black_scholes.c. */
#include "peers/opencl.h"

#include "black_scholes.h"

#ifdef DEVICE_SIDE
kernel void price(global const float *restrict spot, global const float *restrict strike,
                  global const float *restrict years, global float *restrict call, global float *restrict put) {
    size_t i = get_global_id(0);
    option_prices prices = black_scholes(spot[i], strike[i], years[i], RATE, VOLATILITY);
    call[i] = prices.call;
    put[i] = prices.put;
}
#else
TWIN(black_scholes) {
    LAUNCH(price, (range){.cells = {work->width}}, BUFFER(SPOT), BUFFER(STRIKE), BUFFER(YEARS), BUFFER(CALL),
           BUFFER(PUT));
}
#endif
