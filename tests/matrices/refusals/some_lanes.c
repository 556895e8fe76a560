#include <nam/matrix.h>

NAM void fills(const nam_space *s, nam_slice_mut(float) out) {
    nam_fragment_c(float) sums = {0};
    if (s->x % 2) nam_fragment_store(s, &sums, out.ptr, NAM_FRAGMENT_SIDE); // error: E0009
}
