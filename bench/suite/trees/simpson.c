/* Integrates a resonance of a different place and width in each cell, by recursive adaptive Simpson quadrature. */
#include "suite/kernel.h"

enum { CENTRES, WIDTHS, INTEGRALS };
enum { MAX_DEPTH = 12 };

typedef struct {
    double centre, width;
} resonance;

HELPER double integrand(resonance r, double x) {
    return sqrt(1 + x) * r.width / ((x - r.centre) * (x - r.centre) + r.width * r.width);
}

HELPER double refine(resonance r, double a, double b, double fa, double fm, double fb, double tolerance, int depth) {
    double m = 0.5 * (a + b), fl = integrand(r, 0.5 * (a + m)), fr = integrand(r, 0.5 * (m + b));
    double whole = (b - a) / 6 * (fa + 4 * fm + fb), halves = (b - a) / 12 * (fa + 4 * fl + 2 * fm + 4 * fr + fb);
    if (depth == 0 || fabs(halves - whole) <= 15 * tolerance) return halves + (halves - whole) / 15;
    return refine(r, a, m, fa, fl, fm, tolerance / 2, depth - 1) +
           refine(r, m, b, fm, fr, fb, tolerance / 2, depth - 1);
}

KERNEL void integrate(const nam_space *s, const double *centre, const double *width, double *integral,
                      double tolerance) {
    (void)s;
    resonance r = {*centre, *width};
    *integral = refine(r, 0, 1, integrand(r, 0), integrand(r, 0.5), integrand(r, 1), tolerance, MAX_DEPTH);
}

static void pose(problem *task) {
    int n = task->width = by_scale(task, 301, 10000, 300000);
    add_random_doubles(task, CENTRES, n, 0, 1);
    add_random_doubles(task, WIDTHS, n, 0.02, 0.2);
    OUTPUT(DOUBLE, INTEGRALS, n);
}

static void solve(const job *work) {
    RUN(integrate, nam_gpu_x(work->width), CELLS(double, CENTRES), CELLS(double, WIDTHS), CELLS(double, INTEGRALS),
        1e-5);
}

BENCHMARK(simpson, 0, 1e-9, HELD_OUT);
