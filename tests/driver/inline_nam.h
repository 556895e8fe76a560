/* A nam that two files define. */
#include <nam.h>

NAM inline void increment(const nam_space *s, int *x) { *x += 1; }

void record_increment(nam_flow *flow, nam_vec(int) v);
