/* Two nams, so that the one that is launched is not the first in the object's table. */
#include "parts.h"

NAM void first(const nam_space *s, int *cell) { *cell = (int)s->x; }
NAM void second(const nam_space *s, int *cell) { *cell += (int)s->x; }
