#include <nam.h>

NAM void some_cells_vote(const nam_space *s, int *cell) {
    if (*cell > 0) *cell = nam_any(s, *cell == 1); // error: E0009
}

NAM void a_vote_differs_between_subgroups(const nam_space *s, int flag) {
    if (nam_any(s, flag)) nam_sync(s); // error: E0009
}
