/* A bounding volume hierarchy of balls, linked by ordinary pointers. */
#ifndef PATHTRACE_TREE_H
#define PATHTRACE_TREE_H

#include <math.h>
#include <nam.h>
#include <stdlib.h>

typedef float vec __attribute__((vector_size(16))); /* x, y, z and a zero */

typedef struct {
    vec centre, color;
    float radius;
    float roughness; /* 1 is matt, and less is metal */
} ball;

/* A leaf has no children, and a ball. */
typedef struct node {
    vec low, high;
    const struct node *left, *right;
    ball ball;
} node;
NAM_TYPE(node);

static inline float dot(vec a, vec b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static int by_x(const void *a, const void *b) {
    float p = ((const ball *)a)->centre[0], q = ((const ball *)b)->centre[0];
    return (p > q) - (p < q);
}

static int by_z(const void *a, const void *b) {
    float p = ((const ball *)a)->centre[2], q = ((const ball *)b)->centre[2];
    return (p > q) - (p < q);
}

/* Fills 2 * count - 1 nodes from `at`. Their links are made for a copy that lies at `address`. */
static void build(node *at, const node *address, ball *balls, size_t count, bool along_x) {
    if (count == 1) {
        *at = (node){.low = balls->centre - balls->radius, .high = balls->centre + balls->radius, .ball = *balls};
        return;
    }
    qsort(balls, count, sizeof *balls, along_x ? by_x : by_z);
    size_t half = count / 2, right = 2 * half;
    build(at + 1, address + 1, balls, half, !along_x);
    build(at + right, address + right, balls + half, count - half, !along_x);
    *at = (node){.left = address + 1, .right = address + right};
    for (int axis = 0; axis < 3; axis++) {
        at->low[axis] = fminf(at[1].low[axis], at[right].low[axis]);
        at->high[axis] = fmaxf(at[1].high[axis], at[right].high[axis]);
    }
}

static inline bool meets_box(const node *box, vec from, vec slopes, float reach) {
    vec a = (box->low - from) * slopes, b = (box->high - from) * slopes;
    float enters = 0;
    for (int axis = 0; axis < 3; axis++) {
        enters = fmaxf(enters, fminf(a[axis], b[axis]));
        reach = fminf(reach, fmaxf(a[axis], b[axis]));
    }
    return enters <= reach;
}

/* The nearest ball within `*reach` of a ray that starts outside them all, or NULL. It shortens the reach to that. */
static inline const ball *nearest(const node *root, vec from, vec direction, float *reach) {
    const node *waiting[32] = {root};
    const ball *found = NULL;
    vec slopes = 1 / direction;
    for (int count = 1; count;) {
        const node *at = waiting[--count];
        if (!meets_box(at, from, slopes, *reach)) continue;
        if (at->left) {
            waiting[count++] = at->right;
            waiting[count++] = at->left;
            continue;
        }
        vec offset = at->ball.centre - from;
        float along = dot(offset, direction);
        float depth = along * along - dot(offset, offset) + at->ball.radius * at->ball.radius;
        float distance = depth > 0 ? along - sqrtf(depth) : -1;
        if (distance > 0 && distance < *reach) *reach = distance, found = &at->ball;
    }
    return found;
}

#endif
