#include <nam.h>

NAM void no_pointer(const nam_space *s, NAM_PER_TILE float total) {} // error: E0011

NAM void atomic(const nam_space *s, NAM_PER_TILE _Atomic int *total) {} // error: E0011
