/* Times two executors of a nam against each other on its real work, and lets the faster one do nearly all of it. Both
 * give the same bits. Each thread holds its own contest, which lasts from one dispatch to the next. */
#ifndef NAM_RUNTIME_CPU_CONTEST_H
#define NAM_RUNTIME_CPU_CONTEST_H

#include <stdbool.h>
#include <stdint.h>

/* It starts as zeros, with the compiler's favourite in the lead. */
typedef struct {
    bool is_upset; /* the favourite is not in the lead */
    enum { CONTEST_LEADING, CONTEST_TIMING_LEADER, CONTEST_TIMING_CHALLENGER } phase;
    double unit_seconds; /* of the leader, when it last ran */
    double ratio;        /* a moving average of the challenger's time over the leader's; 0 before the first trial */
    double due;          /* the seconds that the leader is still to run before the next trial */
} Contest;

typedef struct {
    bool is_favourites;
    uint64_t units;
} Turn;

/* Who runs next, and how many of the units that are left. */
Turn contest_next_turn(const Contest *contest, uint64_t units_left);

void contest_record(Contest *contest, Turn turn, double seconds);

#endif
