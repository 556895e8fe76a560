/* In a trial, the leader and then the challenger each run a few neighbouring units. The further the challenger lags,
 * the rarer the trials, so that they cost under 1% of the time. They never end, since the data may change. */
#include "contest.h"

#include <math.h>

/* Long enough to outweigh the clock, and cold caches. */
static const double TURN_SECONDS = 20e-6;

/* The leader runs this many turns' worth before the first trial, and later this many times what a trial has lost. */
static const double FIRST_WAIT = 16, WAIT = 128, LEAST_LOSS = 1.0 / 64;

/* A thread that is preempted in a trial must not decide the contest. */
static const double FIRST_RATIO = 1.2, LARGEST_RATIO = 4, WEIGHT = 0.25, WINNING_RATIO = 0.95;

static uint64_t units_in(const Contest *contest, double seconds, uint64_t most) {
    double units = ceil(seconds / contest->unit_seconds);
    return units >= (double)most ? most : units >= 1 ? (uint64_t)units : 1;
}

Turn contest_next_turn(const Contest *contest, uint64_t units_left) {
    double seconds = contest->phase == CONTEST_LEADING ? contest->due : TURN_SECONDS;
    return (Turn){contest->is_upset == (contest->phase == CONTEST_TIMING_CHALLENGER),
                  units_in(contest, seconds, units_left)};
}

static void end_trial(Contest *contest, double unit_seconds, double seconds) {
    contest->ratio += WEIGHT * (fmin(unit_seconds / contest->unit_seconds, LARGEST_RATIO) - contest->ratio);
    double loss = seconds * (1 - contest->unit_seconds / unit_seconds);
    contest->due = WAIT * fmax(loss, LEAST_LOSS * seconds);
    contest->phase = CONTEST_LEADING;
    if (contest->ratio >= WINNING_RATIO) return;
    contest->is_upset = !contest->is_upset;
    contest->ratio = 1 / contest->ratio;
    contest->unit_seconds = unit_seconds;
}

void contest_record(Contest *contest, Turn turn, double seconds) {
    if (!(seconds > 0)) return;
    double unit_seconds = seconds / (double)turn.units;
    if (contest->phase == CONTEST_TIMING_CHALLENGER) return end_trial(contest, unit_seconds, seconds);
    if (!contest->ratio) contest->ratio = FIRST_RATIO, contest->due = FIRST_WAIT * fmax(TURN_SECONDS, unit_seconds);
    contest->unit_seconds = unit_seconds;
    if (contest->phase == CONTEST_TIMING_LEADER || (contest->due -= seconds) <= 0) contest->phase++;
}
