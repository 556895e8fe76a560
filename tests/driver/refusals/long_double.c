#include <nam.h>

typedef struct {
    long double parts[2];
} wide;

NAM void precise(const nam_space *s,
                 long double value,               // error: E0004
                 long double *cell,               // error: E0004
                 wide member,                     // error: E0004
                 _Complex long double z,          // error: E0004
                 NAM_TILE long double tile[4]) {} // error: E0004
