#include <assert.h>
#include <nam.h>
#include <stdatomic.h>
#include <stdlib.h>

NAM void early_return(const nam_space *s, float *out) {
    if (!nam_in_bounds(s)) return;
    nam_sync(s); // error: E0009
} // note: if (nam_in_bounds(s))

NAM void own_element(const nam_space *s, const int *n) {
    for (int i = 0; i < *n; i++) nam_sync(s); // error: E0009
}

static void meet(const nam_space *s) { nam_sync(s); } // error: E0009

NAM void through_helper(const nam_space *s) {
    if (nam_is_tile_leader(s)) meet(s); // note: `meet` is called from `through_helper`
}

NAM void merged_flag(const nam_space *s) {
    int flag = 0;
    if (s->cell_y > 2) flag = 1;
    if (flag) nam_sync(s); // error: E0009
}

NAM void loop_result(const nam_space *s) {
    size_t steps = 0;
    while (steps * steps < s->x) steps++;
    if (steps > 3) nam_sync(s); // error: E0009
}

NAM void local_array(const nam_space *s, int which) {
    int flags[4] = {0};
    flags[s->x & 3] = 1;
    if (flags[which]) nam_sync(s); // error: E0009
}

NAM void ticket(const nam_space *s, _Atomic int *next) {
    if (atomic_fetch_add(next, 1) > 3) nam_sync(s); // error: E0009
}

NAM void uniform_conditions(const nam_space *s, nam_slice(int) counts, int n, int *out, NAM_TILE int t[8]) {
    int sizes[3] = {n, 2 * n, (int)s->size_x};
    assert(*out >= 0);
    if (s->tile_x > nam_tile_count(s) / 2) return;
    for (int i = 0; i < counts.ptr[s->tile_x] + sizes[n % 3]; i++) {
        if (s->cell_x < 8) t[s->cell_x] = i;
        nam_sync(s);
        if (t[0] > 5) break;
        if (*out) continue;
        ++*out;
    }
    if (nam_uniform(*out)) nam_sync(s);
}

NAM void tile_from_the_position(const nam_space *s, int n) {
    int y = (int)s->y, cell_y = (int)s->cell_y;
    if (s->x - s->cell_x >= 1000 || y - cell_y >= n) return;
    for (size_t k = 0; k <= s->z / s->tile_size_z; k++) nam_sync(s);
}

NAM void mixed_axes(const nam_space *s) {
    if (s->x - s->cell_y) nam_sync(s);      // error: E0009
    if (s->y / s->tile_size_x) nam_sync(s); // error: E0009
}

NAM void host_call_in_dead_code(const nam_space *s, int n) {
    int rounds = 4;
    if (n > 9 && n * 2 < 5) rounds = rand();
    for (int i = 0; i < rounds; i++) nam_sync(s);
}
