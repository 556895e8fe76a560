/* Prices European options: a logarithm, three exponentials, a square root and four divisions for each cell. */
#include "black_scholes.h"
#include "workload.h"

static NAM_IN_MODE void price(const nam_space *space, const float *spot, const float *strike, const float *years,
                              float *call, float *put, float rate, float volatility) {
    (void)space;
    option_prices prices = black_scholes(*spot, *strike, *years, rate, volatility);
    *call = prices.call;
    *put = prices.put;
}

static void pose(problem *task) {
    task->width = by_scale(task, 10007, 1 << 21, 1 << 25);
    add_random_floats(task, SPOT, task->width, 5, 30);
    add_random_floats(task, STRIKE, task->width, 1, 100);
    add_random_floats(task, YEARS, task->width, 0.25f, 10);
    add_buffer(task, CALL, ROLE_OUTPUT, ELEMENT_FLOAT, task->width);
    add_buffer(task, PUT, ROLE_OUTPUT, ELEMENT_FLOAT, task->width);
}

static void record(const job *work) {
    nam_run(work->queue, price, nam_gpu_x(work->width), DATA(float, SPOT), DATA(float, STRIKE), DATA(float, YEARS),
            DATA(float, CALL), DATA(float, PUT), RATE, VOLATILITY);
}

static void direct(const job *work) {
    for (size_t i = 0; i < work->width; i++)
        price(POINT(i), DATA(float, SPOT) + i, DATA(float, STRIKE) + i, DATA(float, YEARS) + i, DATA(float, CALL) + i,
              DATA(float, PUT) + i, RATE, VOLATILITY);
}

/* No two maths libraries round expf and logf alike. */
WORKLOAD(black_scholes, .pose = pose, .record = record, .direct = direct, .tolerance = BY_MODE(1e-6, 1e-5));
