/* A trial is one problem in one peer's memory, ready to run. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "peer.h"
#include "workload.h"

typedef struct {
    peer *peer;
    launcher *launch;
    const problem *task;
    job work;
} trial;

/* Uploads the inputs, poisons the rest and runs once. Even a trial that fails to begin must be ended. */
bool trial_begin(trial *self, peer *who, launcher *launch, const problem *task);
void trial_end(trial *self);

bool trial_run(const trial *self);

/* Whether the outputs agree, as the workload's tolerances ask. Says on stderr where they do not. */
bool trial_agrees(const trial *self, const trial *reference, const workload *load);

#endif
