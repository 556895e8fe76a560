/* The race detector against a comparison of every pair of accesses, on seeded random scripts. */
#include "planted.h"

enum { ROUNDS = 3, STEPS = 2, BYTES = 32, SCRIPTS = 1500 };

typedef struct {
    uint8_t bytes; /* 0 for no access */
    uint8_t offset;
    bool writes, is_atomic, in_tile;
} step;

typedef struct {
    step at[ROUNDS][STEPS];
} script;
NAM_TYPE(script);

static NAM void follow(const nam_space *s, const script *mine, nam_slice_mut(uint8_t) all,
                       NAM_TILE int tile[BYTES / 4]) {
    for (int round = 0; round < ROUNDS; round++) {
        for (const step *next = mine->at[round]; next < mine->at[round] + STEPS; next++) {
            uint8_t *place = (next->in_tile ? (uint8_t *)tile : all.ptr) + next->offset, copy[BYTES];
            if (next->is_atomic && next->writes)
                __atomic_fetch_add((int *)place, 1, __ATOMIC_RELAXED);
            else if (next->is_atomic)
                (void)__atomic_load_n((int *)place, __ATOMIC_RELAXED);
            else if (next->writes)
                memset(place, round, next->bytes);
            else
                memcpy(copy, place, next->bytes);
        }
        nam_sync(s);
    }
}

static step random_step(rng *r) {
    if (rng_below(r, 6)) return (step){0};
    step made = {.writes = !rng_below(r, 8), .is_atomic = !rng_below(r, 3), .in_tile = rng_below(r, 2)};
    made.bytes = made.is_atomic ? 4 : (uint8_t)(1 << rng_below(r, 5));
    made.offset = (uint8_t)rng_below(r, BYTES - made.bytes + 1u);
    if (made.is_atomic || rng_below(r, 4)) made.offset -= made.offset % made.bytes;
    return made;
}

static bool conflict(step a, step b) {
    bool overlap = a.bytes && b.bytes && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
    return overlap && a.in_tile == b.in_tile && (a.writes || b.writes) && !(a.is_atomic && b.is_atomic);
}

static bool cells_race(const script *a, const script *b, bool share_tile) {
    for (int i = 0; i < ROUNDS * STEPS; i++) {
        for (int j = 0; j < ROUNDS * STEPS; j++) {
            step first = a->at[i / STEPS][i % STEPS], second = b->at[j / STEPS][j % STEPS];
            bool are_unordered = share_tile ? i / STEPS == j / STEPS : !first.in_tile;
            if (are_unordered && conflict(first, second)) return true;
        }
    }
    return false;
}

static bool has_race(const script scripts[CELLS]) {
    for (int a = 0; a < CELLS; a++)
        for (int b = 0; b < a; b++)
            if (cells_race(&scripts[a], &scripts[b], a / TILE == b / TILE)) return true;
    return false;
}

static void finds_exactly_the_races(void **state) {
    if (!finds_races()) skip();
    nam_vec(script) given = nam_vec_new(test_device, script, CELLS);
    nam_vec(uint8_t) all = nam_vec_new(test_device, uint8_t, BYTES);
    rng r = {4003};
    int racy = 0;
    for (int trial = 0; trial < SCRIPTS; trial++) {
        script scripts[CELLS];
        for (int i = 0; i < CELLS * ROUNDS * STEPS; i++)
            scripts[i / (ROUNDS * STEPS)].at[i / STEPS % ROUNDS][i % STEPS] = random_step(&r);
        assert_ok(nam_write(given, scripts));
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run_unchecked(flow, follow, nam_tiled(nam_gpu_x(CELLS), TILE), given.cells, all.slice_mut, NAM_TILE_MEM);
        assert_ok(nam_flow_end(flow));
        assert_int_equal(nam_wait(test_device), has_race(scripts) ? NAM_ERROR_DATA_RACE : NAM_OK);
        racy += has_race(scripts);
    }
    assert_in_range(racy, SCRIPTS / 4, 3 * SCRIPTS / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_exactly_the_races)};
    return RUN_DEVICE_TESTS(tests);
}
