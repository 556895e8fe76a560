// flags: --no-source
#include <nam.h>
#include <stdio.h>
#include <stdlib.h>

float elsewhere(float x);
extern const float table_elsewhere[];

static float inner(float x) { return elsewhere(x); } // error: E0001
static float outer(float x) { return inner(x) + 1; } // note: `inner` is called from `outer`

NAM void undefined(const nam_space *s, float *out) { *out = outer(*out); } // note: `outer` is called from `undefined`

NAM void opens(const nam_space *s, int *out) { *out = fopen("data", "r") != NULL; } // error: E0001

NAM void draws(const nam_space *s, int *out) {
    *out = rand(); // error: E0001
} // note: use rand_r

static int twice(int x) { return 2 * x; }

NAM void miscalls(const nam_space *s, int *out) {
    *out = ((int (*)(double))twice)(*out); // error: E0001
} // note: the types of this call do not match the definition of `twice`

NAM void looks_up(const nam_space *s, float *out) { *out = table_elsewhere[s->x & 3]; } // error: E0007

/* What cannot be reached is no error. */
static float *buffer_or_other(float *buffer) { return buffer ? buffer : (float *)getenv("A"); }

NAM void has_buffer(const nam_space *s, float *out) {
    float local = 3;
    *out = *buffer_or_other(&local);
}
