#include <nam.h>

typedef struct opaque opaque;
NAM_TYPE(opaque);
typedef struct {
    union {
        int number;
        const float *table;
    } either[2];
} tagged;
typedef struct {
    int (*compare)(int, int);
} with_callback;
typedef struct {
    nam_vec(float) all;
} with_vector;
typedef struct {
    void *raw;
    opaque *handle;
} fine;
typedef struct {
    float x, y;
} point;

NAM void pointers(
    const nam_space *s,
    tagged t,                // error: E0011
    nam_vec(float) v,        // error: E0011
    with_vector w,           // error: E0011
    with_callback c,
    NAM_PER_TILE void (*callback)(void),  // error: E0011
    int decayed(int),
    void *raw,               // error: E0011
    const opaque *unknown,   // error: E0011
    nam_slice(opaque) many,  // error: E0011
    _Atomic short *narrow,   // error: E0011
    _Atomic point *compound, // error: E0011
    _Atomic int by_value,    // error: E0011
    struct { int x; } local, // error: E0011
    fine f, tagged *stored) {}
// note: `t.either[0]` of nam `pointers` has a pointer in a union
// note: `w.all` of nam `pointers` is a whole nam_vec
// note: points at an atomic `short`
