/* The Lomb-Scargle periodogram of unevenly spaced samples: a sine and a cosine for each frequency and sample. */
#include "suite/kernel.h"

enum { TIMES, VALUES, POWER };

KERNEL void periodogram(const nam_space *s, nam_slice(double) t, nam_slice(double) y, double *power, double step) {
    int n = t.len;
    double omega = step * ((int)s->x + 1), yc = 0, ys = 0, cc = 0, ss = 0, cs = 0;
    for (int j = 0; j < n; j++) {
        double c = cos(omega * t.ptr[j]), sn = sin(omega * t.ptr[j]);
        yc += y.ptr[j] * c;
        ys += y.ptr[j] * sn;
        cc += c * c;
        ss += sn * sn;
        cs += c * sn;
    }
    double tau = 0.5 * atan2(2 * cs, cc - ss), c = cos(tau), sn = sin(tau);
    double even = c * yc + sn * ys, odd = c * ys - sn * yc;
    *power = 0.5 * (even * even / (c * c * cc + 2 * c * sn * cs + sn * sn * ss) +
                    odd * odd / (c * c * ss - 2 * c * sn * cs + sn * sn * cc));
}

static void pose(problem *task) {
    int samples = task->height = by_scale(task, 40, 250, 500);
    add_random_doubles(task, TIMES, samples, 0, 100);
    add_random_doubles(task, VALUES, samples, -1, 1);
    OUTPUT(DOUBLE, POWER, task->width = by_scale(task, 301, 2000, 300000));
}

static void solve(const job *work) {
    RUN(periodogram, nam_gpu_x(work->width), SLICE(double, TIMES), SLICE(double, VALUES), CELLS(double, POWER),
        20.0 / work->width);
}

BENCHMARK(lomb_scargle, 1e-12, 1e-9, TUNING);
