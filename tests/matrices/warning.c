/* Matrix units cannot hold an array of fragments whose index is known only at run time. */
#include <nam/matrix.h>

NAM void chooses(const nam_space *s, nam_slice_mut(float) out, uint32_t which) {
    nam_fragment_c(float) sums[4];
    for (int i = 0; i < 4; i++) nam_fragment_fill(s, &sums[i], (float)i);
    nam_fragment_store(s, &sums[which], out.ptr, NAM_FRAGMENT_SIDE);
}
