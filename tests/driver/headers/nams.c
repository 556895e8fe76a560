/* The marks are on the prototypes alone. */
#include "nams.h"

#include <stdatomic.h>

void shift(const nam_space *s, point *p, point by) {
    p->x += by.x;
    p->y += by.y;
}

void sum(const nam_space *s, nam_slice(int) in, _Atomic int *total) { atomic_fetch_add(total, in.ptr[s->x]); }

void reverse(const nam_space *s, int *x, int tile[4]) {
    tile[s->cell_x] = *x;
    nam_sync(s);
    *x = tile[3 - s->cell_x];
}

void clear(const nam_space *s, nam_slice_mut(int) out) { out.ptr[s->x] = 0; }

void idle(const nam_space *s) {}
