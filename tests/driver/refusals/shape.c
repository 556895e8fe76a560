#include <nam.h>

NAM int result(const nam_space *s) { return 0; } // error: E0011
// note: nam `result` returns a value
NAM void nothing(void) {}                     // error: E0011
NAM void no_space(float *x) {}                // error: E0011
NAM void writable(nam_space *s) {}            // error: E0011
NAM void copied(nam_space s) {}               // error: E0011
NAM void variadic(const nam_space *s, ...) {} // error: E0011
// note: is variadic
// clang-format off
NAM void old_style(s, x) const nam_space *s; float x; {} // error: E0011
// clang-format on

NAM int only_declared(float x);
typedef const nam_space *place;
NAM void fine(const place restrict s) {}
