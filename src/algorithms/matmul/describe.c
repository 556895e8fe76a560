/* Checks a product's arguments, and describes its matrices for the nams. */
#include "product.h"

enum { LARGEST_SIZE = INT32_MAX };

/* One matrix of the call, as it is stored. */
typedef struct {
    const char *name;
    nam_matrix_ view;
    size_t rows, columns, step;
    bool is_across;
} Stored;

static size_t size_of(nam_scalar_ type) {
    return type == NAM_DOUBLE_ ? 8 : type == NAM_INT8_ ? 1 : type == NAM_HALF_ || type == NAM_BF16_ ? 2 : 4;
}

static Stored stored(const char *name, nam_matrix_ view, size_t lines, size_t depth, bool is_across, size_t step) {
    if (is_across && lines == 1 && step <= 1) is_across = false, step = 0; /* a dense vector is the same either way */
    size_t columns = is_across ? lines : depth;
    return (Stored){name, view, is_across ? depth : lines, columns, step ?: columns, is_across};
}

/* The elements from the first to the last, or SIZE_MAX. */
static size_t extent_of(Stored matrix, size_t batch) {
    size_t extent;
    if (!matrix.rows || !matrix.columns) return 0;
    return __builtin_mul_overflow(matrix.rows * batch - 1, matrix.step, &extent) ||
                   __builtin_add_overflow(extent, matrix.columns, &extent)
               ? SIZE_MAX
               : extent;
}

static bool check_matrix(Call call, const char *name, Stored matrix, size_t batch) {
    if (matrix.rows > LARGEST_SIZE || matrix.columns > LARGEST_SIZE || matrix.step > LARGEST_SIZE ||
        batch > LARGEST_SIZE)
        nam_flow_fail(call.flow, matrix.view.len > LARGEST_SIZE ? NAM_ERROR_LIMIT : NAM_ERROR_RANGE,
                      "`%s` of %s is a batch of %zu of %zu by %zu with ld%s = %zu, and each of those may be at most %d"
                      "\n  help: look for a negative size, or multiply the matrix in parts",
                      matrix.name, name, batch, matrix.rows, matrix.columns, matrix.name, matrix.step, LARGEST_SIZE);
    else if (matrix.step < matrix.columns)
        nam_flow_fail(call.flow, NAM_ERROR_RANGE,
                      "ld%s of %s is %zu, and each stored row of `%s` has %zu elements"
                      "\n  help: give the distance between rows in elements, or leave it out",
                      matrix.name, name, matrix.step, matrix.name, matrix.columns);
    else if (matrix.view.len < extent_of(matrix, batch))
        nam_flow_fail(call.flow, NAM_ERROR_RANGE,
                      "`%s` of %s has %zu elements, and needs %zu: %zu rows of %zu, which start %zu apart"
                      "\n  help: c is m by n, a is m by k, and b is k by n",
                      matrix.name, name, matrix.view.len, extent_of(matrix, batch), matrix.rows * batch, matrix.columns,
                      matrix.step);
    else
        return true;
    return false;
}

static nam_span_ span_of(Stored matrix, size_t batch) {
    return (nam_span_){matrix.view.handle, extent_of(matrix, batch), size_of(matrix.view.type)};
}

/* No one dispatch need see both, so the runtime's own check is not enough. */
static bool check_apart(Call call, const char *name, nam_span_ c, nam_span_ factor, const char *which) {
    bool overlaps = c.len && factor.len && c.handle < factor.handle + factor.len * factor.size &&
                    factor.handle < c.handle + c.len * c.size;
    if (overlaps)
        nam_flow_fail(call.flow, NAM_ERROR_OVERLAP, "`c` of %s overlaps `%s`\n  help: write to a second vector", name,
                      which);
    return !overlaps;
}

static Layout layout_of(Stored matrix, size_t batch) {
    size_t step_bytes = matrix.rows * batch > 1 ? matrix.step * size_of(matrix.view.type) : 0;
    return (Layout){matrix.rows * matrix.step, (uint32_t)matrix.step, (uint8_t)matrix.view.type, matrix.is_across,
                    (matrix.view.handle | step_bytes) % WIDE == 0};
}

bool nam_describe_product_(Product *p, bool is_fast, nam_matrix_ c, nam_matrix_ a, nam_matrix_ b,
                           const nam_product *given) {
    const char *name = is_fast ? "nam_matmul_fast" : "nam_matmul";
    size_t m = given->m, n = given->n, k = given->k, batch = p->batch = given->batch ?: 1;
    Stored out = stored("c", c, m, n, false, given->ldc), left = stored("a", a, m, k, given->transpose_a, given->lda);
    Stored right = stored("b", b, n, k, !given->transpose_b, given->ldb);
    if (!check_matrix(p->call, name, out, batch) || !check_matrix(p->call, name, left, batch) ||
        !check_matrix(p->call, name, right, batch))
        return false;
    p->c = span_of(out, batch), p->a = span_of(left, batch), p->b = span_of(right, batch);
    p->shape = (Shape){layout_of(left, batch),
                       layout_of(right, batch),
                       layout_of(out, batch),
                       (uint32_t)m,
                       (uint32_t)n,
                       (uint32_t)k,
                       .accumulates = given->accumulate};
    p->shape.is_exact = !is_fast && a.type != NAM_INT8_; /* any order of integers gives the same bits */
    return check_apart(p->call, name, p->c, p->a, "a") && check_apart(p->call, name, p->c, p->b, "b") && p->c.len;
}
