/* What black_scholes.c and its twins share. */
#ifndef BENCH_WORKLOADS_BLACK_SCHOLES_H
#define BENCH_WORKLOADS_BLACK_SCHOLES_H

#include "job.h"

#include <math.h>

enum { SPOT, STRIKE, YEARS, CALL, PUT };

#define RATE 0.02f
#define VOLATILITY 0.3f

typedef struct {
    float call, put;
} option_prices;

/* The normal distribution's integral, by formula 26.2.17 of Abramowitz and Stegun. */
SHARED float normal_below(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float series =
        k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

SHARED option_prices black_scholes(float spot, float strike, float years, float rate, float volatility) {
    float spread = volatility * sqrtf(years);
    float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    float n1 = normal_below(d), n2 = normal_below(d - spread), discounted = strike * expf(-rate * years);
    option_prices prices = {spot * n1 - discounted * n2, discounted * (1.0f - n2) - spot * (1.0f - n1)};
    return prices;
}

#endif
