#include <nam.h>

NAM void some_cells_vote(const nam_space *s, int *cell) {
    if (*cell > 0) *cell = nam_any(s, *cell == 1); // error: E0009
}

NAM void a_vote_differs_between_subgroups(const nam_space *s, int flag) {
    if (nam_any(s, flag)) nam_sync(s); // error: E0009
}

NAM void a_barrier_needs_every_subgroup(const nam_space *s) {
    if (nam_subgroup_index(s) == 0) nam_sync(s); // error: E0009
}

NAM void a_subgroup_may_be_wider(const nam_space *s, int *cell) {
    if (s->cell_x < 32) *cell = nam_any(s, *cell); // error: E0009
}

NAM void one_cell_too_many(const nam_space *s, int *cell) {
    if (s->cell_x <= nam_subgroup_size(s)) *cell = nam_any(s, *cell); // error: E0009
}

NAM void rows_start_between_subgroups(const nam_space *s, int *cell) {
    if ((s->x + 1) / nam_subgroup_size(s) == 3) *cell = nam_any(s, *cell); // error: E0009
}

NAM void the_space_may_end_in_a_subgroup(const nam_space *s, int *cell) {
    if (s->x < s->size_x) *cell = nam_any(s, *cell); // error: E0009
}

NAM void lanes_name_different_lanes(const nam_space *s, int *cell) {
    if (nam_shuffle(s, *cell, nam_lane(s) ^ 1)) *cell = nam_any(s, *cell); // error: E0009
}

NAM void a_scan_differs_between_lanes(const nam_space *s, int *cell) {
    if (nam_subgroup_inclusive_scan(s, NAM_SUM, *cell)) *cell = nam_any(s, *cell); // error: E0009
}

NAM void lanes_leave_the_loop_apart(const nam_space *s, int *cell, uint32_t count) {
    for (uint32_t i = nam_lane(s); i < count; i += nam_subgroup_size(s)) *cell += nam_any(s, i); // error: E0009
}
