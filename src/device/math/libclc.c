/* The functions that come from libclc, under their C names. The build links in just what is called. */
#include "real.h"

#define UNARY(name, length)                                           \
    real clc_##name(real) __asm__("_Z" #length #name PICK("f", "d")); \
    real F(name)(real x) { return clc_##name(x); }

UNARY(acos, 4)
UNARY(acosh, 5)
UNARY(asinh, 5)
UNARY(atanh, 5)
UNARY(cbrt, 4)
UNARY(log1p, 5)

/* libclc 22 drops the sign of a double zero. */
real clc_asin(real) __asm__("_Z4asin" PICK("f", "d"));
real F(asin)(real x) { return COPYSIGN(clc_asin(x), x); }

real clc_hypot(real, real) __asm__("_Z5hypot" PICK("ff", "dd"));
real F(hypot)(real x, real y) { return clc_hypot(x, y); }
