/* The parts of the program of releases.sh, each of which may come from another release. */
#include <nam.h>

enum { CELLS = 4 };

/* Makes one call of each kind. Returns their status if all have the same, and otherwise -1. */
int make_calls(nam_device *device, nam_vec(int) cells);

NAM void first(const nam_space *s, int *cell);
NAM void second(const nam_space *s, int *cell);
