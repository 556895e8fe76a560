/* The measurements. Each takes the peers in turn, several times over, and gives each peer's median. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "roster.h"

typedef struct {
    const char *name;
    char size[32];
    double seconds[MAX_PEERS]; /* by place in the roster; 0 for a peer that did not take part */
    double tolerance;          /* as a workload's; negative if there are no results to compare */
    double fused_tolerance;
    bool held_out;
    bool failed; /* something could not run, or a result was wrong */
} result;

typedef enum { UPLOAD, DOWNLOAD } direction;

/* Checks every peer against direct calls (on a tiny problem, in place of one that fills a GPU), then times them, and
 * checks Nam against the others. A processor's times vary most, so there the rounds go on for `budget` seconds. */
result measure_workload(const roster *peers, const workload *load, scale size, double budget);

/* From or to ordinary host memory. */
result measure_transfer(const roster *peers, direction way, scale size);

/* The life of a process that opens the peer and runs one dispatch: this program, with START_OPTION [MODULE]. */
result measure_start_up(const roster *peers);

#define START_OPTION "--start"

#endif
