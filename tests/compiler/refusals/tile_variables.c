#include <nam.h>

NAM void initialised(const nam_space *s, int *out) {
    NAM_TILE int counts[4] = {1, 2}; // error: E0011
    *out = counts[s->x % 4];
}

NAM void of_no_fixed_size(const nam_space *s, int *out) {
    NAM_TILE int counts[s->tile_size_x]; // error: E0011
    counts[s->cell_x] = 1;
    *out = counts[0];
}

NAM void assigned(const nam_space *s, int *out) {
    NAM_TILE int count;
    count = 1;
    *out = count;
}
