/* The functions that come from libclc, under their C names. The build links in just what this file calls. */
#include "real.h"

#define UNARY(name, mangled)                               \
    real clc_##name(real) __asm__(mangled PICK("f", "d")); \
    real F(name)(real x) { return clc_##name(x); }
#define BINARY(name, mangled)                                      \
    real clc_##name(real, real) __asm__(mangled PICK("ff", "dd")); \
    real F(name)(real x, real y) { return clc_##name(x, y); }

UNARY(acos, "_Z4acos")
UNARY(acosh, "_Z5acosh")
UNARY(asin, "_Z4asin")
UNARY(asinh, "_Z5asinh")
UNARY(atan, "_Z4atan")
UNARY(atanh, "_Z5atanh")
UNARY(cbrt, "_Z4cbrt")
UNARY(cos, "_Z3cos")
UNARY(cosh, "_Z4cosh")
UNARY(erf, "_Z3erf")
UNARY(erfc, "_Z4erfc")
UNARY(exp, "_Z3exp")
UNARY(exp2, "_Z4exp2")
UNARY(exp10, "_Z5exp10")
UNARY(expm1, "_Z5expm1")
UNARY(lgamma, "_Z6lgamma")
UNARY(log, "_Z3log")
UNARY(log10, "_Z5log10")
UNARY(log1p, "_Z5log1p")
UNARY(log2, "_Z4log2")
UNARY(sin, "_Z3sin")
UNARY(sinh, "_Z4sinh")
UNARY(tan, "_Z3tan")
UNARY(tanh, "_Z4tanh")
UNARY(tgamma, "_Z6tgamma")
BINARY(atan2, "_Z5atan2")
BINARY(pow, "_Z3pow")
BINARY(hypot, "_Z5hypot")
