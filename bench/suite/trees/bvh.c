/* Casts a ray for each pixel through a bounding volume hierarchy over a terrain of triangles, and gives its depth. */
#include "suite/kernel.h"

enum { NODES, TRIANGLES, DEPTHS };
enum { STACK = 32, LEAF = 4 };

typedef struct {
    float x, y, z;
} vector;

typedef struct {
    vector a, b, c;
} triangle;
NAM_TYPE(triangle);

/* A leaf has `count` triangles from `first`. Any other node has a count of 0, and two children from `first`. */
typedef struct CUDA_ALIGNED(16) {
    vector low, high;
    int first, count;
} node;
NAM_TYPE(node);

HELPER vector minus(vector a, vector b) {
    vector difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

HELPER vector cross(vector a, vector b) {
    vector product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

HELPER float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

HELPER bool meets_box(const node *box, vector eye, vector inverse, float limit) {
    vector a = minus(box->low, eye), b = minus(box->high, eye);
    float ax = a.x * inverse.x, ay = a.y * inverse.y, az = a.z * inverse.z;
    float bx = b.x * inverse.x, by = b.y * inverse.y, bz = b.z * inverse.z;
    float enter = fmaxf(fmaxf(fminf(ax, bx), fminf(ay, by)), fmaxf(fminf(az, bz), 0));
    float leave = fminf(fminf(fmaxf(ax, bx), fmaxf(ay, by)), fminf(fmaxf(az, bz), limit));
    return enter <= leave;
}

/* The test of Moller and Trumbore. */
HELPER bool meets_triangle(const triangle *t, vector eye, vector direction, float *distance) {
    vector ab = minus(t->b, t->a), ac = minus(t->c, t->a), p = cross(direction, ac);
    float determinant = dot(ab, p);
    if (fabsf(determinant) < 1e-12f) return false;
    vector offset = minus(eye, t->a);
    float inverse = 1 / determinant, u = dot(offset, p) * inverse;
    if (u < 0 || u > 1) return false;
    vector q = cross(offset, ab);
    float v = dot(direction, q) * inverse;
    if (v < 0 || u + v > 1) return false;
    *distance = dot(ac, q) * inverse;
    return *distance > 0;
}

KERNEL void cast(const nam_space *s, nam_slice(node) nodes, nam_slice(triangle) triangles, float *depth, vector eye,
                 float horizon, int width, int height) {
    int px = s->x, py = s->y, stack[STACK], top = 0;
    vector direction = {(px + 0.5f) / width - 0.5f, 1, -0.1f - 0.7f * (py + 0.5f) / height};
    vector inverse = {1 / direction.x, 1 / direction.y, 1 / direction.z};
    float nearest = horizon;
    stack[top++] = 0;
    while (top > 0) {
        const node *n = &nodes.ptr[stack[--top]];
        if (!meets_box(n, eye, inverse, nearest)) continue;
        if (n->count == 0) {
            stack[top++] = n->first + 1;
            stack[top++] = n->first;
            continue;
        }
        for (int i = n->first; i < n->first + n->count; i++) {
            float distance;
            if (meets_triangle(&triangles.ptr[i], eye, direction, &distance) && distance < nearest) nearest = distance;
        }
    }
    *depth = nearest;
}

static vector ground(int i, int j, int side) {
    float x = (float)i / side, y = (float)j / side;
    vector point = {x, y, 0.06f * sinf(11 * x + 3 * y) * cosf(14 * y) + 0.01f * sinf(70 * x - 50 * y)};
    return point;
}

static void enclose(node *box, vector p) {
    vector low = {fminf(box->low.x, p.x), fminf(box->low.y, p.y), fminf(box->low.z, p.z)};
    vector high = {fmaxf(box->high.x, p.x), fmaxf(box->high.y, p.y), fmaxf(box->high.z, p.z)};
    box->low = low;
    box->high = high;
}

/* The squares of the terrain are in Morton's order, so that a complete binary tree over them has compact boxes. */
static void pose(problem *task) {
    int bits = by_scale(task, 3, 6, 9), side = 1 << bits, count = 2 * side * side, leaves = count / LEAF;
    triangle *t = INPUT(triangle, TRIANGLES, count);
    for (int square = 0; square < side * side; square++) {
        int i = 0, j = 0;
        for (int bit = 0; bit < bits; bit++) {
            i |= (square >> 2 * bit & 1) << bit;
            j |= (square >> (2 * bit + 1) & 1) << bit;
        }
        triangle lower = {ground(i, j, side), ground(i + 1, j, side), ground(i, j + 1, side)};
        triangle upper = {lower.b, ground(i + 1, j + 1, side), lower.c};
        t[2 * square] = lower;
        t[2 * square + 1] = upper;
    }
    node *nodes = INPUT(node, NODES, 2 * leaves - 1);
    for (int at = 2 * leaves - 2; at >= 0; at--) {
        bool leaf = at >= leaves - 1;
        node n = {{2, 2, 2}, {-2, -2, -2}, leaf ? (at - leaves + 1) * LEAF : 2 * at + 1, leaf ? (int)LEAF : 0};
        for (int i = n.first; i < n.first + (leaf ? (int)LEAF : 2); i++) {
            if (leaf)
                enclose(&n, t[i].a), enclose(&n, t[i].b), enclose(&n, t[i].c);
            else
                enclose(&n, nodes[i].low), enclose(&n, nodes[i].high);
        }
        nodes[at] = n;
    }
    /* With an even width, no direction has a component of zero. */
    task->width = by_scale(task, 38, 160, 2560);
    task->height = by_scale(task, 23, 120, 1440);
    OUTPUT(FLOAT, DEPTHS, task->width * task->height);
}

static void solve(const job *work) {
    vector eye = {0.513f, -0.107f, 0.231f};
    RUN(cast, nam_gpu_xy(work->width, work->height), SLICE(node, NODES), SLICE(triangle, TRIANGLES),
        CELLS(float, DEPTHS), eye, 1.5f, work->width, work->height);
}

/* With loose arithmetic, a rounding can decide whether a ray slips between two triangles. */
BENCHMARK(bvh, 0, 1e-3, HELD_OUT);
