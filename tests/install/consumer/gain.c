/* SIGN, OFFSET and the include path come from the build system. */
#include "gain.h"

#include <factor.h>

NAM void gain(const nam_space *space, int *value) { *value = *value * FACTOR * SIGN + OFFSET; }
