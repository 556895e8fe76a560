/* Black and Scholes' prices, through <math.h>, with `teams loop` around a call. */
#include "program.h"

static int n;
static float *spots, *strikes, *years, *prices;

static float normal(float x) { return 0.5f * erfcf(-x * 0.70710678f); }

static float call_price(float spot, float strike, float time, float rate, float volatility) {
    float spread = volatility * sqrtf(time);
    float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    return spot * normal(d) - strike * expf(-rate * time) * normal(d - spread);
}

static void prepare(void) {
    n = size_for(500, 1 << 18, 1 << 25);
    spots = random_floats(n, 5, 30), strikes = random_floats(n, 1, 100);
    years = random_floats(n, 0.25f, 10), prices = random_floats(n, 0, 1);
#pragma omp target enter data map(to : spots[0 : n], strikes[0 : n], years[0 : n]) map(alloc : prices[0 : n])
}

static void step(void) {
    // host: parallel for
#pragma omp target teams loop
    for (int i = 0; i < n; i++) prices[i] = call_price(spots[i], strikes[i], years[i], 0.02f, 0.3f);
}

static double result(void) {
#pragma omp target update from(prices[0 : n])
    return sum_of_floats(prices, n);
}

PROGRAM(options, 1e-5)
