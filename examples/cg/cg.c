/* Solves A x = b by conjugate gradients with a diagonal preconditioner, for a symmetric positive definite matrix in a
 * Matrix Market file and a b of all ones. A direct call finds the residual.
 *
 *     cg FILE.mtx [SOLUTION.mtx] */
#include "matrix_market.h"

#include <nam.h>

enum { PARTIAL_SUMS = 4096 };
static const double TOLERANCE = 1e-10, WORST_RESIDUAL = 1e-6;

typedef struct {
    nam_slice(uint32_t) starts, columns;
    nam_slice(double) values;
} rows;

static NAM void multiply(const nam_space *space, rows a, nam_slice(double) x, double *product) {
    double sum = 0;
    for (uint32_t i = a.starts.ptr[space->x]; i < a.starts.ptr[space->x + 1]; i++)
        sum += a.values.ptr[i] * x.ptr[a.columns.ptr[i]];
    *product = sum;
}

static NAM void partial_dot(const nam_space *space, nam_slice(double) a, nam_slice(double) b, double *partial) {
    double sum = 0;
    for (size_t i = space->x; i < a.len; i += space->size_x) sum += a.ptr[i] * b.ptr[i];
    *partial = sum;
}

static NAM void add_scaled(const nam_space *space, double *y, double keep, const double *x, double add) {
    *y = keep * *y + add * *x;
}

static NAM void precondition(const nam_space *space, const double *r, const double *diagonal, double *z) {
    *z = *r / *diagonal;
}

/* Ends the flow. The order of the sum is fixed, so every device takes the same steps. */
static double finish_with_dot(nam_flow *flow, nam_vec(double) a, nam_vec(double) b, nam_vec(double) partials) {
    double host[PARTIAL_SUMS], sum = 0;
    nam_run(flow, partial_dot, nam_gpu_x(partials.len), a.slice, b.slice, partials.cells);
    if (nam_flow_end(flow) || nam_read(partials, host)) exit(1);
    for (size_t i = 0; i < partials.len; i++) sum += host[i];
    return sum;
}

static nam_vec(double) upload_diagonal(nam_device *gpu, const matrix *m) {
    double *host = zeroed(m->size, sizeof *host);
    for (size_t row = 0; row < m->size; row++) {
        for (uint32_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            if (m->columns[i] == row) host[row] = m->values[i];
        if (host[row] <= 0) die("the matrix is not positive definite: (%zu, %zu) is %g", row + 1, row + 1, host[row]);
    }
    nam_vec(double) diagonal = nam_vec_from(gpu, double, host, m->size);
    free(host);
    return diagonal;
}

/* Returns the number of steps. */
static size_t solve(nam_device *gpu, const matrix *m, double *solution) {
    size_t n = m->size, count = m->starts[n], steps = 0, most_steps = 20 * n;
    rows a = {nam_vec_from(gpu, uint32_t, m->starts, n + 1).slice, nam_vec_from(gpu, uint32_t, m->columns, count).slice,
              nam_vec_from(gpu, double, m->values, count).slice};
    nam_vec(double) diagonal = upload_diagonal(gpu, m), x = nam_vec_new(gpu, double, n);
    nam_vec(double) r = nam_vec_clone(x), z = nam_vec_clone(x), p = nam_vec_clone(x), ap = nam_vec_clone(x);
    nam_vec(double) partials = nam_vec_new(gpu, double, n < PARTIAL_SUMS ? n : PARTIAL_SUMS);
    nam_space all = nam_gpu_x(n);

    nam_flow *flow = nam_flow_begin(gpu);
    nam_fill(flow, r, 1.0);
    nam_run(flow, precondition, all, r.cells, diagonal.cells, z.cells);
    double rz = finish_with_dot(flow, r, z, partials), goal = rz * TOLERANCE * TOLERANCE, last_rz = INFINITY;
    for (; rz > goal && steps < most_steps; steps++) {
        flow = nam_flow_begin(gpu);
        nam_run(flow, add_scaled, all, p.cells, rz / last_rz, z.cells, 1);
        nam_run(flow, multiply, all, a, p.slice, ap.cells);
        double curvature = finish_with_dot(flow, p, ap, partials);
        if (!(curvature > 0)) die("the matrix is not positive definite: in step %zu, p'Ap is %g", steps + 1, curvature);

        flow = nam_flow_begin(gpu);
        nam_run(flow, add_scaled, all, x.cells, 1, p.cells, rz / curvature);
        nam_run(flow, add_scaled, all, r.cells, 1, ap.cells, -rz / curvature);
        nam_run(flow, precondition, all, r.cells, diagonal.cells, z.cells);
        last_rz = rz;
        rz = finish_with_dot(flow, r, z, partials);
        if (steps % 64 == 0) show_progress("step", steps, most_steps);
    }
    show_progress("step", most_steps, most_steps);
    if (nam_read(x, solution)) exit(1);
    return steps;
}

/* |b - A x| / |b| */
static double residual(const matrix *m, const double *x) {
    size_t n = m->size;
    rows a = {{m->starts, n + 1}, {m->columns, m->starts[n]}, {m->values, m->starts[n]}};
    double squares = 0, product;
    for (size_t row = 0; row < n; row++) {
        nam_space point = nam_cpu_x(row, n);
        multiply(&point, a, (nam_slice(double)){x, n}, &product);
        squares += (1 - product) * (1 - product);
    }
    return sqrt(squares / (double)n);
}

static void save(const char *path, const double *x, size_t size) {
    FILE *file = fopen(path, "w");
    if (file) fprintf(file, "%%%%MatrixMarket matrix array real general\n%zu 1\n", size);
    for (size_t i = 0; file && i < size; i++) fprintf(file, "%.17g\n", x[i]);
    if (!file || ferror(file) || fclose(file) != 0) die("%s: %s", path, strerror(errno));
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3 || (argv[1][0] == '-' && argv[1][1])) die("usage: cg FILE.mtx [SOLUTION.mtx]");
    matrix m = read_matrix(argv[1]);
    double *x = zeroed(m.size, sizeof *x), sum = 0;
    nam_device *gpu = nam_open(NULL);
    if (!gpu) exit(1);
    size_t steps = solve(gpu, &m, x);
    nam_close(gpu);

    double left = residual(&m, x);
    for (size_t i = 0; i < m.size; i++) sum += x[i];
    printf("%zu unknowns, %u nonzeros: %zu steps, relative residual %.1e, sum of x %.9g\n", m.size, m.starts[m.size],
           steps, left, sum);
    if (!(left < WORST_RESIDUAL)) die("that is no solution: the matrix is singular, or too badly conditioned");
    if (argc > 2) save(argv[2], x, m.size);
    free(m.starts);
    free(m.columns);
    free(m.values);
    free(x);
}
