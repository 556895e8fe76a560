/* errno, and the integer arithmetic of <stdlib.h> and <inttypes.h>. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

int *__errno_location(void) {
    static _Thread_local int number;
    return &number;
}

#define ARITHMETIC(type, prefix)                        \
    type prefix##abs(type x) { return x < 0 ? -x : x; } \
    prefix##div_t prefix##div(type a, type b) { return (prefix##div_t){.quot = a / b, .rem = a % b}; }

ARITHMETIC(int, )
ARITHMETIC(long, l)
ARITHMETIC(long long, ll)
ARITHMETIC(intmax_t, imax)
