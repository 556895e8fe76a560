/* The command line that the programs `bench` and `suite` share. */
#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

#include "roster.h"

typedef struct {
    const char *name;
    const char *modules; /* the folder of its peers */
    bool with_lavapipe;
    int (*run)(const roster *peers, scale size, char *const *patterns); /* returns the exit status */
} command;

/* Opens the peers, runs the command and returns the exit status. `arguments` ends with NULL. */
int run_command(const command *self, char *const *arguments);

/* Whether there is no pattern or one that matches, in which case it announces the name on stderr. */
bool wanted(const char *name, char *const *patterns);

#endif
