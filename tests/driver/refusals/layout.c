#include <nam.h>

#ifdef __NAM_DEVICE__
#define EITHER(host, device) device
#else
#define EITHER(host, device) host
#endif

typedef EITHER(double, float) real;
typedef EITHER(int, float) word;
typedef float matrix[16] __attribute__((aligned(EITHER(32, 16))));
typedef struct {
    EITHER(int a; int b;, int b; int a;)
} swapped;
typedef struct {
    unsigned low : EITHER(3, 4);
} bits;
typedef struct node {
    struct node *next;
    const real *weights;
} node;
typedef union {
    _Alignas(16) float lanes[4];
    EITHER(float simd __attribute__((vector_size(16)));, )
} same_bytes;

NAM void differs(const nam_space *s,
                 real value,    // error: E0011
                 word *kind,    // error: E0011
                 matrix *m,     // error: E0011
                 swapped order, // error: E0011
                 bits b,        // error: E0011
                 const node *n, // error: E0011
                 same_bytes fine, EITHER(long, long long) fine_too) {}
// note: the size of `value` is 8 on the host and 4 on the device
// note: the alignment of `m[0]` is 32 on the host and 16 on the device
// note: the offset of `order.a` is 0 on the host and 4 on the device
// note: the size of `n[0].weights[0]`

NAM void padded(const nam_space *s, int w, const float m[2][w + EITHER(3, 0)]) {} // error: E0011
// note: the length of `m[0]` is `w + 3` on the host and `w + 0` on the device

#ifndef __NAM_DEVICE__
NAM void absent(const nam_space *s) {} // error: E0011
#endif
