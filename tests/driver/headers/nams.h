/* Nams that C and C++ both launch. */
#include <nam.h>

typedef struct {
    float x, y;
} point;
NAM_TYPE(point);

typedef float pair[2];
NAM_TYPE(pair);

typedef float real;
NAM_TYPE_ALIAS(real, float);

#ifdef __cplusplus
extern "C" {
#endif

NAM void shift(const nam_space *s, point *p, point by);
NAM void sum(const nam_space *s, nam_slice(int) in, nam_atomic(int) *total);
NAM void reverse(const nam_space *s, int *x, NAM_TILE int tile[4]);
NAM void clear(const nam_space *s, nam_slice_mut(int) out);
NAM void idle(const nam_space *s);

#ifdef __cplusplus
}
#endif
