/* The contest between two executors, with made-up times. */
#include "runtime/cpu/contest.h"
#include "harness.h"

enum { PIECE = 50, UNITS = 200000 };

/* Returns the time taken, over that of the faster executor alone. Every `hiccups` turns, the thread is preempted. */
static double overhead(Contest *contest, double favourite, double other, unsigned hiccups) {
    double total = 0;
    for (uint64_t done = 0, turns = 1; done < UNITS; turns++) {
        Turn turn = contest_next_turn(contest, PIECE - done % PIECE);
        assert_in_range(turn.units, 1, PIECE - done % PIECE);
        double seconds = (double)turn.units * (turn.is_favourites ? favourite : other);
        contest_record(contest, turn, seconds + (hiccups && turns % hiccups == 0 ? 4e-3 : 0));
        total += seconds;
        done += turn.units;
    }
    return total / (UNITS * (favourite < other ? favourite : other));
}

static void a_good_favourite_pays_little(void **state) {
    assert_true(overhead(&(Contest){0}, 1e-6, 15e-6, 0) < 1.015);
    assert_true(overhead(&(Contest){0}, 1e-3, 1.3e-3, 0) < 1.015);
}

static void a_poor_favourite_is_overtaken(void **state) {
    assert_true(overhead(&(Contest){0}, 2e-6, 1e-6, 0) < 1.02);
    assert_true(overhead(&(Contest){0}, 1.2e-4, 1e-4, 0) < 1.02);
}

static void the_lead_follows_the_data(void **state) {
    Contest contest = {0};
    overhead(&contest, 3e-5, 1e-5, 0);
    assert_true(overhead(&contest, 1e-5, 3e-5, 0) < 1.05);
}

static void preemption_decides_nothing(void **state) { assert_true(overhead(&(Contest){0}, 1e-5, 3e-5, 7) < 1.03); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_good_favourite_pays_little), cmocka_unit_test(a_poor_favourite_is_overtaken),
        cmocka_unit_test(the_lead_follows_the_data), cmocka_unit_test(preemption_decides_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
